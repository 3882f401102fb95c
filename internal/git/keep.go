package git

import (
	"fmt"
	"slices"
	"strings"
)

// Keep saves objects from garbage collection until their entries in the ref's reflog
// expire. The ref itself ends on an empty commit, so even `git push --mirror` sends
// none of them. It cannot end on a tree: git 2.39 then prints errors in every gc.
func (r *Repo) Keep(ref string, objects ...ID) error {
	end, err := r.storeEmptyCommit()
	if err != nil {
		return err
	}
	var script strings.Builder
	for _, id := range append(slices.Clip(objects), end) {
		script.WriteString("start\nupdate " + ref + " " + string(id) + "\ncommit\n")
	}
	return r.write("update-ref", "--create-reflog", "--stdin").With(identity...).Input([]byte(script.String())).Run()
}

// EmptyCommit is the commit on which Keep leaves its ref.
func (r *Repo) EmptyCommit() ID {
	text := r.emptyCommitText()
	return r.idOf(fmt.Appendf(nil, "commit %d\x00%s", len(text), text))
}

func (r *Repo) emptyCommitText() []byte {
	const who = "rein <rein@localhost> 1 +0000"
	return fmt.Appendf(nil, "tree %s\nauthor %s\ncommitter %[2]s\n\nThis ref's reflog keeps reviewed trees\n", r.EmptyTree, who)
}

func (r *Repo) storeEmptyCommit() (ID, error) {
	id := r.EmptyCommit()
	if has, err := r.Has(id); has || err != nil {
		return id, err
	}
	// Git reads the empty tree without storing it, but fsck wants it stored.
	if err := r.write("hash-object", "-w", "-t", "tree", "--stdin").Run(); err != nil {
		return "", err
	}
	return id, r.write("hash-object", "-w", "-t", "commit", "--stdin").Input(r.emptyCommitText()).Run()
}
