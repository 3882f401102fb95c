package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"rein/internal/testenv"
)

func TestKilledCommitsCanBeRepeated(t *testing.T) {
	testenv.Heavy(t)
	w, _ := newWorkplace(t).withModel(t)
	k := newKiller(t, w.command(".", "commit", "-m", "Add the file"))
	for i := range *kills {
		w.Sh(fmt.Sprintf("echo %d >file; echo staged %[1]d >other; git add other; echo work %[1]d >other", i))
		before, staged := w.Git("rev-parse", "HEAD"), w.Git("write-tree")
		acknowledged := k.run(w.command(".", "commit", "-am", "Change the file"))
		// git's own locks are the user's to remove, as after any git commit that is killed.
		w.Sh("rm -f .git/index.lock .git/HEAD.lock .git/refs/heads/main.lock")
		if w.Git("rev-parse", "HEAD") == before {
			if acknowledged || w.Git("write-tree") != staged {
				t.Fatalf("round %d made no commit, and was acknowledged or changed the index", i)
			}
			w.Sh("rein commit -am 'Change the file'")
		}
		want := fmt.Sprintf("%s\n%d\nwork %[2]d\nwork %[2]d", before, i)
		w.prints(t, "git rev-parse HEAD^; git show HEAD:file HEAD:other; cat other", want)
	}
	w.Sh("rein verify origin/main..main; git fsck --strict")
}

// The one that is acknowledged is the only one made, and it has its own message.
func TestCommitsAtOnceAreMadeOnce(t *testing.T) {
	w, _ := newWorkplace(t).withModel(t)
	said := make([]string, 3)
	var all sync.WaitGroup
	for i := range said {
		all.Go(func() {
			if w.command(".", "commit", "-m", fmt.Sprint("Commit ", i)).Run() == nil {
				said[i] = fmt.Sprint("Commit ", i)
			}
		})
	}
	all.Wait()
	w.prints(t, "git log --format=%s origin/main..main", strings.Join(said, ""))
	w.prints(t, "rein commit -m Last >/dev/null 2>&1 || true; git show HEAD:file; rein verify HEAD^..HEAD >/dev/null", "change")
}
