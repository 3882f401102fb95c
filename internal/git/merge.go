package git

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rein/internal/git/object"
)

// A Merged is the outcome of a merge. Its tree can be read until the Repo is closed.
type Merged = object.Merged

// A ThreeWay names the trees of a merge.
type ThreeWay = object.ThreeWay

// A Join names the commits that a merge commit brings together.
type Join = object.Join

// A merge is one merge of two commits, with the outcome of its latest run.
type merge struct {
	ours, theirs ID
	attributes   ID     // the commit or tree that says which paths get the union driver
	unionRules   string // the lines of an attributes file that give it to them

	Merged
	stages map[string]stages // for each conflicted path
}

// The stages of a conflict are the versions that git could not reconcile.
type stages struct{ base, ours, theirs Version }

// MergeTrees runs three-way merges that no setting can influence, and no
// attribute but those that each one names. All fail if one needs a missing object.
func (r *Repo) MergeTrees(threeWays ...ThreeWay) ([]Merged, error) {
	merges := make([]*merge, len(threeWays))
	var needGit, preferTheirs []*merge
	for i, t := range threeWays {
		if tree := trivialMerge(t); tree != "" {
			merges[i] = &merge{Merged: Merged{Tree: tree, Clean: true}}
			continue
		}
		m, err := r.mergeOf(t)
		if err != nil {
			return nil, err
		}
		merges[i], needGit = m, append(needGit, m)
		if t.PreferTheirs {
			preferTheirs = append(preferTheirs, m)
		}
	}
	if err := r.mergeAll(needGit); err != nil {
		return nil, err
	}
	if err := r.settleForTheirs(conflicted(preferTheirs)); err != nil {
		return nil, err
	}
	return outcomes(merges), nil
}

// trivialMerge returns the result where two of the trees are the same, or else "".
func trivialMerge(t ThreeWay) ID {
	switch {
	case t.Ours == t.Base:
		return t.Theirs
	case t.Theirs == t.Base, t.Theirs == t.Ours:
		return t.Ours
	}
	return ""
}

// mergeOf wraps the trees in commits, since git 2.39 merges nothing else.
func (r *Repo) mergeOf(t ThreeWay) (*merge, error) {
	base, err := r.throwawayCommit(t.Base)
	if err != nil {
		return nil, err
	}
	ours, err := r.throwawayCommit(t.Ours, base)
	if err != nil {
		return nil, err
	}
	theirs, err := r.throwawayCommit(t.Theirs, base)
	return &merge{ours: ours, theirs: theirs, attributes: t.Attributes}, err
}

// Join returns what git alone makes of each set of parents. It merges them in
// order, so each parent past the second takes one more process for the whole batch.
func (r *Repo) Join(joins ...Join) ([]Merged, error) {
	totals := make([]Merged, len(joins))
	soFar := make([]ID, len(joins)) // a commit of the parents that are merged already
	for i, j := range joins {
		if len(j.Parents) < 2 {
			return nil, errors.New("a merge needs at least two parents")
		}
		totals[i].Clean, soFar[i] = true, j.Parents[0]
	}
	for next := 1; ; next++ {
		var merges []*merge
		var owners []int
		for i, j := range joins {
			if next < len(j.Parents) {
				merges = append(merges, &merge{ours: soFar[i], theirs: j.Parents[next], attributes: j.Attributes})
				owners = append(owners, i)
			}
		}
		if len(merges) == 0 {
			return totals, nil
		}
		err := r.mergeAll(merges)
		if err != nil {
			return nil, err
		}
		for n, m := range merges {
			i := owners[n]
			conflicts := slices.Concat(totals[i].Conflicts, m.Conflicts)
			slices.Sort(conflicts)
			totals[i] = Merged{Tree: m.Tree, Clean: totals[i].Clean && m.Clean, Conflicts: slices.Compact(conflicts)}
			if next+1 == len(joins[i].Parents) {
				continue
			}
			if soFar[i], err = r.throwawayCommit(m.Tree, m.ours, m.theirs); err != nil {
				return nil, err
			}
		}
	}
}

// MergePairs is Join for pairs of commits, with no attributes.
func (r *Repo) MergePairs(pairs [][2]ID) ([]Merged, error) {
	joins := make([]Join, len(pairs))
	for i := range pairs {
		joins[i].Parents = pairs[i][:]
	}
	return r.Join(joins...)
}

func (r *Repo) mergeAll(merges []*merge) error {
	if err := r.runMerges(merges, ""); err != nil {
		return err
	}
	return r.retryWithUnion(conflicted(merges))
}

func conflicted(merges []*merge) []*merge {
	return slices.DeleteFunc(slices.Clone(merges), func(m *merge) bool { return m.Clean })
}

func outcomes(merges []*merge) []Merged {
	all := make([]Merged, len(merges))
	for i, m := range merges {
		all[i] = m.Merged
	}
	return all
}

// runMerges sets the outcome of each merge, all in one process. The rules are
// the only attributes that git sees.
func (r *Repo) runMerges(merges []*merge, rules string) error {
	if len(merges) == 0 {
		return nil
	}
	if err := r.openScratch(); err != nil {
		return err
	}
	var input bytes.Buffer
	for _, m := range merges {
		fmt.Fprintf(&input, "%s %s\n", m.ours, m.theirs)
	}
	args := []string{"merge-tree", "--stdin", "-z", "--no-messages", "--allow-unrelated-histories"}
	if rules != "" {
		file, err := r.scratchFile(rules)
		if err != nil {
			return err
		}
		args = append([]string{"-c", "core.attributesFile=" + file}, args...)
	}
	out, err := r.scratch.command(args...).Input(input.Bytes()).Output()
	if err != nil && r.isPartial() {
		// Only the real repository can fetch the blobs that a partial clone lacks.
		_ = r.reader(append([]string{"-c", "merge.renames=true"}, args...)...).Input(input.Bytes()).Run()
		out, err = r.scratch.command(args...).Input(input.Bytes()).Output()
	}
	if err != nil {
		return err
	}
	fields := splitNUL(out)
	for _, m := range merges {
		end := slices.Index(fields, "")
		if end < 2 {
			return errors.New("git merge-tree: its output ends early")
		}
		m.setOutcome(fields[:end])
		fields = fields[end+1:]
	}
	return nil
}

// setOutcome reads a status, a tree, and then "MODE ID STAGE\tPATH" for each stage of each conflict.
func (m *merge) setOutcome(fields []string) {
	m.Merged = Merged{Tree: ID(fields[1]), Clean: fields[0] == "1"}
	m.stages = map[string]stages{}
	for _, field := range fields[2:] {
		entry, path, _ := strings.Cut(field, "\t")
		s, seen := m.stages[path]
		if !seen {
			m.Conflicts = append(m.Conflicts, path)
		}
		if base, ok := strings.CutSuffix(entry, " 1"); ok {
			s.base = Version(base)
		} else if ours, ok := strings.CutSuffix(entry, " 2"); ok {
			s.ours = Version(ours)
		} else {
			s.theirs = Version(strings.TrimSuffix(entry, " 3"))
		}
		m.stages[path] = s
	}
}

// throwawayCommit is the same for the same arguments on every machine, because
// its id shows up in conflict markers.
func (r *Repo) throwawayCommit(tree ID, parents ...ID) (ID, error) {
	if !r.isID(tree) {
		return "", fmt.Errorf("%q is not the id of a tree", tree)
	}
	text := "tree " + string(tree) + "\n"
	for _, p := range parents {
		text += "parent " + string(p) + "\n"
	}
	text += "author rein <rein@localhost> 1 +0000\ncommitter rein <rein@localhost> 1 +0000\n\n"
	return r.store("commit", []byte(text))
}
