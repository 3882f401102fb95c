package guard

import (
	"cmp"
	"slices"
	"strings"
)

func (g gitCall) branch() {
	forced := g.flags.has("-f --force")
	if !g.flags.has("-D -d --delete") || g.flags.has("-r --remotes") {
		return
	}
	for _, v := range g.operands {
		ref := "refs/heads/" + v.text
		switch {
		case !forced && !g.flags.has("-D"):
			// Git itself refuses unless the commits are merged, if only to the branch's upstream.
			if g.work != nil {
				g.work.dropped = append(g.work.dropped, ref)
			}
		case !v.known() || isMainBranch(v.text) || g.work == nil || g.work.drop(ref):
			g.flag(dropBranch, g.show(v.text)).fill("BRANCH", v.text)
		}
	}
}

func isMainBranch(name string) bool {
	return matchesOne("main master trunk develop development production prod staging stable release release/* release-*", strings.TrimPrefix(name, "refs/heads/"))
}

func (g gitCall) remote() string { return cmp.Or(command{args: g.operands}.word(0), "origin") }

// push stops a rewrite of shared history. A lease on a branch of one's own is the
// careful way to update it, and passes.
func (g gitCall) push() {
	remote := g.remote()
	if g.flags.has("-n --dry-run") || g.isThrowawayRemote(remote) {
		return
	}
	force, lease := g.flags.has("-f --force"), g.flags.has("--force-with-lease")
	refspecs := g.operands[min(1, len(g.operands)):]
	if g.flags.has("--mirror --prune") || force || (lease && g.flags.has("--all")) {
		g.flag(forcePush, "").because("others may have built on it", 10)
	}
	if len(refspecs) == 0 {
		refspecs = []value{{text: "HEAD"}}
	}
	for _, v := range refspecs {
		if commit, branch, named := strings.Cut(strings.TrimPrefix(v.text, "+"), ":"); named {
			g.save("refs/remotes/"+remote+"/"+strings.TrimPrefix(branch, "refs/heads/"), commit)
		}
	}
	for _, v := range refspecs {
		spec, forced := strings.CutPrefix(v.text, "+")
		target := spec[strings.LastIndex(spec, ":")+1:]
		if target == "HEAD" && (lease || forced) && g.work != nil && g.work.open() != nil {
			target, _ = g.work.repo.SymbolicRef("HEAD")
		}
		deletes := strings.HasPrefix(spec, ":") || g.flags.has("-d --delete")
		switch {
		case strings.Contains(target, "notes/") && (forced || force || deletes):
			g.flag(editRecords, "")
		case deletes:
			g.deleteRemoteRef(g.work, remote, target)
		case forced, lease && isMainBranch(target):
			g.flag(forcePush, g.show(target)).because("others may have built on it", 10)
		}
	}
}

// deleteRemoteRef judges a branch by what this clone has fetched of it.
func (s *scope) deleteRemoteRef(w *work, remote, name string) {
	s.noteLoss("the remote branch "+name, lossElsewhere)
	branch := strings.TrimPrefix(strings.TrimPrefix(name, "refs/"), "heads/")
	if strings.ContainsAny(remote, ":/"+unknown) {
		remote = "origin"
	}
	switch {
	case matchesOne("tags/* v0* v1* v2* v3*", branch):
		s.flag(deleteRemote, s.show(name)).backUp(strings.TrimPrefix(branch, "tags/"), branch)
	case isMainBranch(branch) || strings.Contains(name, unknown):
		s.flag(deleteRemote, s.show(name)).backUp(branch, remote+"/"+branch)
	case w != nil && w.drop("refs/remotes/"+remote+"/"+branch):
		s.flag(deleteRemote, s.show(name)).because("its commits are on no other branch", 15).backUp(branch, remote+"/"+branch)
	}
}

// deleteThroughForge follows the deletion of a ref through GitHub's or GitLab's API.
func (s *scope) deleteThroughForge(c command) {
	if !oneOf("gh glab curl", c.name) || !strings.EqualFold(joined(c.values("-X --request --method")).text, "DELETE") {
		return
	}
	for _, arg := range c.args {
		for _, marker := range []string{"/git/refs/", "/repository/branches/"} {
			if _, name, ok := strings.Cut(arg.text, marker); ok {
				s.deleteRemoteRef(s.workAt(s.real(s.dir)), "origin", strings.ReplaceAll(name, "%2F", "/"))
			}
		}
	}
}

// changedRefs lists the refs that a plumbing command changes, and those of them that it deletes.
func (g gitCall) changedRefs() (changed, deleted []string) {
	words := command{args: g.operands}
	switch {
	case g.name == "update-ref" && g.flags.has("--stdin"):
		for _, line := range g.lines(g.stdin) {
			fields := append(strings.Fields(line.text), "", "")
			changed = append(changed, fields[1])
			if fields[0] == "delete" {
				deleted = append(deleted, fields[1])
			}
		}
	case oneOf("update-ref symbolic-ref", g.name):
		changed = []string{words.word(0), words.word(1)}
		if g.name == "update-ref" && (g.flags.has("-d") || isNullID(words.word(1))) {
			deleted = changed[:1]
		}
	case g.name == "refs" && oneOf("create update delete rename", words.word(0)):
		changed = []string{words.word(1), words.word(2)}
		if words.word(0) == "delete" || isNullID(words.word(2)) {
			deleted = changed[:1]
		}
	}
	return changed, deleted
}

func isNullID(word string) bool { return len(word) >= 40 && strings.Trim(word, "0") == "" }

func (g gitCall) changesRefs() {
	changed, deleted := g.changedRefs()
	if slices.ContainsFunc(changed, func(ref string) bool { return matchesOne("*notes/rein* refs/rein/*", ref) }) {
		g.flag(editRecords, "")
	}
	unlisted := g.name == "update-ref" && g.flags.has("--stdin") && !g.loaded(g.stdin).known()
	if unlisted || slices.Contains(deleted, unknown) {
		g.flag(rewriteHistory, "it changes refs that cannot be told in advance")
	}
	for _, ref := range deleted {
		if ref == "refs/stash" {
			g.flag(dropStash, "")
		} else if matchesOne("HEAD refs/heads/*", ref) {
			g.flag(rewriteHistory, "")
		}
	}
}

func (g gitCall) writesNotes() {
	namesRecords := slices.ContainsFunc(g.args, func(v value) bool {
		return matchesOne("rein/* --ref=rein/* *notes/rein* refs/rein/*", v.text) && !strings.Contains(v.text, " ")
	})
	inRecords := namesRecords || strings.Contains(g.exported["GIT_NOTES_REF"]+g.exported["git core.notesref"], "rein/")
	verb := command{args: g.operands}.word(0)
	edits := g.name == "notes" && verb != "" && !oneOf("show list get-ref", verb)
	overwrites := oneOf("fetch pull", g.name) && slices.ContainsFunc(g.operands, func(v value) bool {
		return strings.Contains(v.text, ":refs/notes/rein/") && (strings.HasPrefix(v.text, "+") || g.flags.has("-f --force"))
	})
	if overwrites || (edits && inRecords) {
		g.flag(editRecords, "")
	}
}
