package verify

import (
	"maps"
	"slices"

	"rein/gate/policy"
	"rein/internal/git/object"
)

// A taint is the unreviewed changes to one file that are still in a tree.
type taint struct {
	clean   object.Version // the last version that approvals led to
	commits []ID
}

// Unvouched returns the commits of a past that keep a tree from being covered: changes that
// it holds, and that no approval of it or of an earlier tree accounts for. The tree is the
// commit's, or builds on it. A tag or a protected branch may start only where there is none.
func (v *Verifier) Unvouched(result Result, commit, tree ID) ([]Finding, error) {
	open, err := v.unvouched(result, commit, tree)
	if err != nil || !slices.ContainsFunc(open, func(f Finding) bool { return f.Inside }) {
		return open, err
	}
	// A commit inside a merged branch may have an approval of its own, which nothing has looked for yet.
	thorough := *v
	thorough.searchesSides = true
	if result, err = thorough.Decide(); err != nil {
		return nil, err
	}
	return v.unvouched(result, commit, tree)
}

func (v *Verifier) unvouched(result Result, commit, tree ID) ([]Finding, error) {
	// Each commit shares its parent's map until it changes something.
	taints := map[ID]map[string]taint{}
	for _, f := range result.Findings {
		before := f.Parents
		if f.Since != nil {
			before = f.Since
		}
		taints[f.ID] = v.inherit(taints, before)
		if len(taints[f.ID]) > 0 || isTainting(f) {
			var err error
			if taints[f.ID], err = v.retaint(taints[f.ID], f); err != nil {
				return nil, err
			}
		}
		if f.ID == commit {
			break
		}
	}
	open := map[ID]bool{}
	for path, t := range taints[commit] {
		version, err := v.history.Version(tree, path)
		if err != nil {
			return nil, err
		}
		for _, id := range t.commits {
			open[id] = open[id] || version != t.clean
		}
	}
	const maxReverts = 32
	var findings []Finding
	for _, f := range result.Findings {
		if open[f.ID] && len(findings) < maxReverts {
			undone, err := v.isUndone(f.Commit, tree)
			if err != nil {
				return nil, err
			}
			open[f.ID] = !undone
		}
		if open[f.ID] {
			findings = append(findings, f)
		}
	}
	return findings, nil
}

// isUndone reports whether reverting a commit would leave a tree as it is.
func (v *Verifier) isUndone(c *Commit, tree ID) (bool, error) {
	own, err := v.Own(c)
	if err != nil {
		return false, err
	}
	merged, err := v.history.Merge(object.ThreeWay{Base: own.To, Ours: tree, Theirs: own.From})
	return merged.Clean && merged.Tree == tree, err
}

// inherit joins the parents' taints. One that a parent has had and got rid of does not come back with
// another parent, such as a branch that started in the middle of a range which was then approved.
func (v *Verifier) inherit(taints map[ID]map[string]taint, parents []ID) map[string]taint {
	if len(parents) == 1 {
		return taints[parents[0]]
	}
	all := map[string]taint{}
	for _, parent := range parents {
		for path, t := range taints[parent] {
			isSettled := func(commit ID) bool {
				return slices.ContainsFunc(parents, func(other ID) bool {
					return !slices.Contains(taints[other][path].commits, commit) && v.holds(other, v.byID[commit])
				})
			}
			commits := slices.Concat(all[path].commits, slices.DeleteFunc(slices.Clone(t.commits), isSettled))
			if len(commits) > 0 {
				all[path] = taint{t.clean, slices.Compact(slices.Sorted(slices.Values(commits)))}
			}
		}
	}
	return all
}

// isTainting leaves out what landed while the policy only reported.
func isTainting(f Finding) bool {
	return (f.Inside || f.State == Unreviewed || f.State == Rejected) && f.Rules != nil && f.Rules.Enforce
}

func (v *Verifier) retaint(inherited map[string]taint, f Finding) (map[string]taint, error) {
	own, err := v.Own(f.Commit)
	if err != nil {
		return nil, err
	}
	files, err := v.history.Diff(own.From, own.To)
	if err != nil {
		return nil, err
	}
	taints := maps.Clone(inherited)
	if taints == nil {
		taints = map[string]taint{}
	}
	byAdmin := v.isRootOfTrust(f, files)
	for _, file := range files {
		if !isTainting(f) || byAdmin {
			break
		}
		t, known := taints[file.Path]
		if !known {
			t.clean = file.Old
		}
		taints[file.Path] = taint{t.clean, append(slices.Clip(t.commits), f.ID)}
	}
	if len(f.Parents) > 1 || f.Since != nil {
		// What a parent has undone, or a range around, shows in no change of this commit's.
		for path := range taints {
			version, err := v.history.Version(f.Tree, path)
			if err != nil {
				return nil, err
			}
			files = append(slices.Clip(files), File{Path: path, New: version})
		}
	}
	for _, file := range files {
		if t, known := taints[file.Path]; known && t.clean == file.New {
			delete(taints, file.Path)
		}
	}
	return taints, nil
}

// isRootOfTrust reports whether an unreviewed commit is one that the server's admin has to
// land, and on which all later verdicts rest: it adds the policy or, after a lost key,
// only changes the list, to keys that the branch still trusts.
func (v *Verifier) isRootOfTrust(f Finding, files []File) bool {
	if f.State != Unreviewed {
		return false
	}
	if settings, ok := Find(files, policy.PolicyFile); ok && isAdded(settings) && f.ID == v.whole.first().ID {
		return true
	}
	if len(files) != 1 || files[0].Path != policy.SignersFile {
		return false
	}
	// Where the rules cannot be read, the commit stays unreviewed.
	then, _ := v.history.Rules(f.ID)
	now, _ := v.history.Rules(v.tip().ID)
	return then != nil && now != nil && !slices.ContainsFunc(then.Signers, func(s policy.Signer) bool {
		return f.Rules.Holder(s.Key) == nil && now.Holder(s.Key) == nil
	})
}
