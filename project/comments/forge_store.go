package comments

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rein/gate"
	"rein/gate/forge/api"
	"rein/internal/state"
	"rein/notes"
	"rein/project"
)

// A forgePull is this clone's private copy of the line comments on a pull request.
type forgePull struct {
	Kind    api.Kind  `json:"kind"`
	Updated time.Time `json:"updated"`
	// Tip, Tree and Work say which work the pull request is, as a record would.
	Tip     gate.ID       `json:"commit"`
	Tree    gate.ID       `json:"tree"`
	Work    *notes.Origin `json:"work"`
	Threads []forgeThread `json:"threads,omitempty"`
}

type forgeThread struct {
	// Anchor has no blob where the version that was commented on could not be fetched.
	Anchor     notes.Anchor   `json:"anchor"`
	IsResolved bool           `json:"resolved,omitempty"`
	Comments   []forgeComment `json:"comments"`
}

type forgeComment struct {
	// ID has the form of a record's, and is the same in every clone, so that a signed reply can name it.
	ID   string      `json:"id"`
	By   api.Account `json:"by"`
	Time time.Time   `json:"time"`
	Text string      `json:"text"`
}

func forgeFile(commonDir string) string {
	return filepath.Join(commonDir, "rein", "forge-comments.v1.json")
}

// ForgeStamp changes whenever the copy of the forge's comments does. It runs no git.
func ForgeStamp(commonDir string) string {
	info, err := os.Stat(forgeFile(commonDir))
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.ModTime().UnixNano(), info.Size())
}

// readForge returns nothing of a damaged file, which the next fetch replaces.
func readForge(p *project.Project) (pulls map[int]forgePull) {
	data, _ := os.ReadFile(forgeFile(p.Repo.CommonDir))
	if json.Unmarshal(data, &pulls) != nil || pulls == nil {
		return map[int]forgePull{}
	}
	maps.DeleteFunc(pulls, func(_ int, pull forgePull) bool { return slices.ContainsFunc(pull.Threads, forgeThread.isDamaged) })
	return pulls
}

func (t forgeThread) isDamaged() bool {
	return len(t.Comments) == 0 || len(t.Comments[0].ID) < idLength
}

func editForge(p *project.Project, edit func(map[int]forgePull)) error {
	file := forgeFile(p.Repo.CommonDir)
	unlock, err := state.Lock(file+".lock", 0o600)
	if err != nil {
		return err
	}
	defer unlock()
	pulls := readForge(p)
	edit(pulls)
	data, err := json.Marshal(pulls)
	if old, _ := os.ReadFile(file); err != nil || bytes.Equal(data, old) {
		return err
	}
	return state.Write(file, data, 0o600)
}

// ForgeTimes returns, for each pull request, when it had last been updated as its comments were fetched.
func ForgeTimes(p *project.Project) map[int]time.Time {
	times := map[int]time.Time{}
	for number, pull := range readForge(p) {
		times[number] = pull.Updated
	}
	return times
}

// KeepForgeComments forgets the comments of all other pull requests.
func KeepForgeComments(p *project.Project, keeps func(number int) bool) error {
	return editForge(p, func(pulls map[int]forgePull) {
		maps.DeleteFunc(pulls, func(number int, _ forgePull) bool { return !keeps(number) })
	})
}

// Import replaces the copy of a pull request's line comments. The change is the pull request's.
func Import(p *project.Project, kind api.Kind, remote string, pull api.Pull, c gate.Change, said []api.Comment) error {
	copied := forgePull{Kind: kind, Updated: pull.Updated, Tip: c.Tip, Tree: c.Tree}
	if len(said) > 0 && !c.Empty() {
		work, err := p.Gate.WorkOf(c)
		if err != nil {
			return err
		}
		copied.Work = work.Origin()
		copied.Work.Branch = pull.Source // in a fork's own clone too
		finder := anchorFinder{p, remote, c, readForge(p)[pull.Number].Threads, map[gate.ID]gate.Change{}}
		copied.Threads = finder.threadsOf(kind, pull.Number, said)
	}
	return editForge(p, func(pulls map[int]forgePull) { pulls[pull.Number] = copied })
}

// An anchorFinder ties a forge's comments to the versions of the files that they were made on.
type anchorFinder struct {
	project  *project.Project
	remote   string
	change   gate.Change
	earlier  []forgeThread
	versions map[gate.ID]gate.Change
}

func (f anchorFinder) threadsOf(kind api.Kind, number int, said []api.Comment) (threads []forgeThread) {
	position := map[string]int{}
	for _, c := range said {
		id := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %d %s", kind, number, c.ID)))
		i, ok := position[c.Thread]
		if !ok {
			i, position[c.Thread] = len(threads), len(threads)
			threads = append(threads, forgeThread{Anchor: f.anchor(id, c), IsResolved: c.IsResolved})
		}
		words := strings.TrimSpace(strings.ReplaceAll(c.Body, "\r\n", "\n"))
		threads[i].Comments = append(threads[i].Comments, forgeComment{id, c.By, c.Time, words})
	}
	return threads
}

// anchor keeps one that was found before, since a force push may have taken its version away.
func (f anchorFinder) anchor(id string, c api.Comment) notes.Anchor {
	isFound := func(t forgeThread) bool { return t.Anchor.Blob != "" && t.Comments[0].ID == id }
	if i := slices.IndexFunc(f.earlier, isFound); i >= 0 {
		return f.earlier[i].Anchor
	}
	if version := f.version(c.Commit); !version.Empty() {
		spot := Spot{Path: c.Path, Line: c.Line, EndLine: c.EndLine, Removed: c.IsRemoved}
		if a, err := (Writer{Project: f.project}).anchor(version, spot); err == nil {
			return a
		}
	}
	return notes.Anchor{Path: c.Path, Line: c.Line, EndLine: max(c.Line, c.EndLine), Removed: c.IsRemoved}
}

// version returns the pull request as it was at a commit, or an empty change if the remote no longer has that.
func (f anchorFinder) version(commit gate.ID) gate.Change {
	c, ok := f.versions[commit]
	if ok || !LooksLikeID(string(commit)) {
		return c
	}
	if has, _ := f.project.Repo.Has(commit); has || f.project.Repo.Fetch(f.remote, string(commit)) == nil {
		c, _ = f.project.Gate.Between(f.change.Target(), commit)
	}
	f.versions[commit] = c
	return c
}
