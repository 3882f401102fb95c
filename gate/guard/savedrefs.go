package guard

import (
	"cmp"
	"slices"
	"strings"
)

// A savedRef is a ref that an earlier command of the call has pointed at a commit.
type savedRef struct {
	name, commit string
	// needed is set once another ref has gone whose commits only this one holds.
	needed bool
}

// drop notes that the call deletes a ref, and reports whether its commits are then on no other.
func (w *work) drop(ref string) (lost bool) {
	w.dropped = append(w.dropped, ref)
	return w.orphans(ref)
}

func (w *work) orphans(ref string) bool {
	if w.open() == nil || slices.ContainsFunc(w.saved, func(s savedRef) bool { return s.name == ref && s.needed }) {
		return true
	}
	if !w.repo.IsOnlyCopy(ref, w.dropped) {
		return false
	}
	for i, saved := range w.saved {
		if saved.name != ref && !slices.Contains(w.dropped, saved.name) && w.holds(saved.commit, ref) {
			w.saved[i].needed = true
			return false
		}
	}
	return true
}

// holds reports whether a commit's history has all of a ref's.
func (w *work) holds(commit, ref string) bool {
	if w.open() == nil {
		return false
	}
	tip, _ := w.repo.Resolve(commit)
	old, _ := w.repo.Resolve(ref)
	if tip == "" || old == "" {
		return false
	}
	held, _ := w.repo.IsAncestor(old, tip)
	return held
}

// save notes that the call points a ref at a commit. It asks git nothing.
func (g gitCall) save(ref, commit string) {
	if g.work != nil && commit != "" && !strings.Contains(commit, unknown) && len(g.work.saved) < maxSavedRefs {
		g.work.saved = append(g.work.saved, savedRef{name: ref, commit: commit})
	}
}

const maxSavedRefs = 50

// head names the commit that will be checked out when this command runs.
func (g gitCall) head() string {
	if len(g.work.visited) == 0 {
		return "HEAD"
	}
	return g.work.visited[len(g.work.visited)-1]
}

// pointsRef returns the ref that the command makes or moves, and where to. With forced, it may be there already.
func (g gitCall) pointsRef() (ref, commit string, forced bool) {
	const heads = "refs/heads/"
	words := command{args: g.operands}
	force := g.flags.has("-f --force")
	switch g.name {
	case "checkout", "switch":
		if names := g.values("-b -B -c -C --create --force-create"); len(names) > 0 {
			return heads + names[0].text, words.word(0), g.flags.has("-B -C --force-create")
		}
	case "branch":
		if g.flags.has("-m -M -c -C --move --copy") && len(g.operands) > 0 {
			last := len(g.operands) - 1
			return heads + words.word(last), words.word(last - 1), force || g.flags.has("-M -C")
		}
		if len(g.operands) > 0 && g.hasOnly("-f --force -t --track --no-track -q --quiet") {
			return heads + words.word(0), words.word(1), force
		}
	case "tag":
		if len(g.operands) > 0 && g.hasOnly("-a -s -m -f --annotate --message") {
			return "refs/tags/" + words.word(0), words.word(1), false
		}
	case "update-ref", "refs":
		changed, deleted := g.changedRefs()
		if len(changed) == 2 && len(deleted) == 0 && strings.HasPrefix(changed[0], heads) && words.word(0) != "rename" && !g.flags.has("--stdin") {
			return changed[0], changed[1], true
		}
	}
	return "", "", false
}

func (g gitCall) hasOnly(flags string) bool {
	return !slices.ContainsFunc(g.flags.args, func(v value) bool { return !oneOf(flags, v.text) })
}

// movesRef stops a branch from being moved off commits that are on no other, and notes the commits that a command saves.
func (g gitCall) movesRef() {
	if g.work == nil {
		return
	}
	if g.name == "merge" && !g.flags.has("--squash --no-commit --abort") {
		for _, commit := range g.operands {
			g.save("HEAD", commit.text)
		}
	}
	ref, commit, forced := g.pointsRef()
	if ref == "" || strings.Contains(ref+commit, unknown) {
		return
	}
	if commit = cmp.Or(commit, "HEAD"); commit == "HEAD" {
		commit = g.head()
	}
	if forced && g.afford(100*pathCost) && !g.work.holds(commit, ref) {
		if g.work.orphans(ref) {
			branch := strings.TrimPrefix(ref, "refs/heads/")
			g.flag(dropBranch, "it moves "+branch+" off them").backUp(branch, branch)
		}
		g.work.dropped = append(g.work.dropped, ref)
	}
	g.save(ref, commit)
}
