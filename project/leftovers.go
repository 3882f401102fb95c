package project

import (
	"bytes"
	"crypto/sha256"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rein/gate"
	"rein/internal/disk"
	"rein/internal/generated"
	"rein/internal/git"
)

// SessionsDir holds the built-in agent's sessions.
const SessionsDir = gate.Dir + "/sessions"

// Leftovers are what a work tree holds outside git, and nothing could make again.
// A repository inside it is one entry, which ends with a slash.
type Leftovers struct {
	// Work is the untracked files, and the repositories outside generated folders.
	Work []string
	// Ignored is what git ignores, and what is untracked in a folder of generated.Excludes.
	Ignored []string
}

// Leftovers lists what removing the work tree would destroy, apart from changes to
// tracked files. home is another checkout: an ignored file that is the same there is no loss.
func (p *Project) Leftovers(rules gate.Rules, home string) (Leftovers, error) {
	var left Leftovers
	found, err := git.ListUncommitted(p.Top, p.env())
	if err != nil {
		return left, err
	}
	caches := gate.NewPaths(generated.Excludes()...)
	for _, file := range found.Untracked {
		switch {
		case !caches.Match(file) || strings.HasSuffix(file, "/"):
			left.Work = append(left.Work, file)
		case path.Ext(file) != ".pyc" && !isLink(filepath.Join(p.Top, file)):
			left.Ignored = append(left.Ignored, file)
		}
	}
	inGenerated, err := p.inGeneratedFolder(found.Ignored)
	if err != nil {
		return left, err
	}
	trail := p.Trail(rules)
	rebuildable := trail.Rebuildable()
	inDoubt := func(file string) bool { return !disk.Holds(trail.Files.Name, file) && generated.InDoubt(p.Top, file) }
	for _, entry := range found.Ignored {
		// The names of the folders above the entry say nothing: git does not ignore those.
		above, _ := path.Split(strings.TrimSuffix(entry, "/"))
		isGenerated := func(file string) bool {
			if name, ok := strings.CutPrefix(file, trail.Files.Name+"/"); ok {
				return rebuildable(name)
			}
			return inGenerated[entry] || generated.WhenIgnored(strings.TrimPrefix(file, above))
		}
		err := filepath.WalkDir(filepath.Join(p.Top, entry), func(full string, d fs.DirEntry, err error) error {
			file := strings.TrimPrefix(full, p.Top+"/")
			switch {
			case err != nil:
				return err
			case d.IsDir() && disk.Exists(filepath.Join(full, ".git")):
				if isGenerated(file + "/") {
					left.Ignored = append(left.Ignored, file+"/") // an install may have cloned it, or a person
				} else {
					left.Work = append(left.Work, file+"/")
				}
				return fs.SkipDir
			case d.Type().IsRegular() && (!isGenerated(file) || inDoubt(file)) && !p.HasCopy(home, file):
				left.Ignored = append(left.Ignored, file)
			}
			return nil
		})
		if err != nil {
			return left, err
		}
	}
	return left, nil
}

// inGeneratedFolder finds the ignored entries that lie in a generated folder. Git names
// them one by one where it ignores the folder's content and not the folder, as with build/*.
func (p *Project) inGeneratedFolder(entries []string) (map[string]bool, error) {
	// Git ignores all of a folder if it would ignore a file of this name there.
	const anyFile = "/any file"
	entriesOf := map[string][]string{}
	var probes []string
	for _, entry := range entries {
		for dir := path.Dir(path.Clean(entry)); dir != "."; dir = path.Dir(dir) {
			if !generated.WhenIgnored(path.Base(dir) + "/") {
				continue
			}
			if entriesOf[dir+anyFile] == nil {
				probes = append(probes, dir+anyFile)
			}
			entriesOf[dir+anyFile] = append(entriesOf[dir+anyFile], entry)
		}
	}
	if len(probes) == 0 {
		return nil, nil
	}
	notIgnored, err := p.NotIgnored(probes)
	inside := map[string]bool{}
	for _, probe := range probes {
		if !slices.Contains(notIgnored, probe) {
			for _, entry := range entriesOf[probe] {
				inside[entry] = true
			}
		}
	}
	return inside, err
}

func isLink(file string) bool {
	_, err := os.Readlink(file)
	return err == nil
}

// HasCopy reports whether another checkout has the same file, and not a link to it.
func (p Place) HasCopy(checkout, file string) bool {
	theirs := disk.Resolve(filepath.Join(checkout, file))
	if disk.Holds(p.Top, theirs) {
		return false
	}
	sum := digest(theirs)
	return sum != nil && bytes.Equal(sum, digest(filepath.Join(p.Top, file)))
}

// digest is nil for what is not a file that can be read.
func digest(file string) []byte {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := os.Open(file)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	hash := sha256.New()
	if _, err := io.Copy(hash, f); err != nil {
		return nil
	}
	return hash.Sum(nil)
}
