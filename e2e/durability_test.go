package e2e

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"rein/internal/testenv"
)

// A workplace is a project with rein on its PATH, and a server that runs rein's hook.
type workplace struct {
	testenv.Folder
	rein string
}

func newWorkplace(t *testing.T) workplace {
	t.Parallel()
	rein, err := exec.LookPath("rein")
	if err != nil {
		t.Fatal(err)
	}
	w := workplace{testenv.NewRepo(t), rein}
	if w.Env, err = testenv.Env(filepath.Dir(w.Dir), "ann", filepath.Dir(rein)); err != nil {
		t.Fatal(err)
	}
	w.Sh(`rein init; git commit -qm 'Add rein'; git init -q --bare ../server.git; rein -C ../server.git init
		git remote add origin ../server.git; git push -qu origin main; echo change >file; git add file`)
	return w
}

func (w workplace) command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(w.rein, args...)
	cmd.Dir, cmd.Env = w.In(dir).Dir, w.Env
	return cmd
}

// reasons returns how often each reason is stored in a repository, as git reads it.
func (w workplace) reasons(dir string) map[string]int {
	counts := map[string]int{}
	for _, rest := range strings.Split(w.In(dir).Git("grep", "-h", "reason", "refs/notes/rein/reviews"), `"reason":"`)[1:] {
		reason, _, _ := strings.Cut(rest, `"`)
		counts[reason]++
	}
	return counts
}

func atOnce(t *testing.T, n int, command func(i int) *exec.Cmd) {
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() {
			if out, err := command(i).CombinedOutput(); err != nil {
				t.Errorf("process %d: %v\n%s", i, err, out)
			}
		})
	}
	all.Wait()
}

func TestParallelApprovalsAreAllKept(t *testing.T) {
	w := newWorkplace(t)
	writers := testenv.Size(10, 50)
	atOnce(t, writers, func(i int) *exec.Cmd { return w.command(".", "review", "approve", "-m", fmt.Sprint("writer ", i)) })
	stored := w.reasons(".")
	for i := range writers {
		if n := stored[fmt.Sprint("writer ", i)]; n != 1 {
			t.Errorf("approval %d is stored %d times", i, n)
		}
	}
}

func TestClonesSyncingAtOnceConverge(t *testing.T) {
	w := newWorkplace(t)
	clones := testenv.Size(3, 5)
	dir := func(i int) string { return fmt.Sprint("../clone", i) }
	for i := range clones {
		w.Sh(fmt.Sprintf("git clone -q ../server.git %s; cd %[1]s; echo %d >file; git add file; rein review approve -m clone%d", dir(i), i%2, i))
	}
	// The first round delivers every record, and the second collects them.
	for range 2 {
		atOnce(t, clones, func(i int) *exec.Cmd { return w.command(dir(i), "sync") })
	}
	tip := w.In("../server.git").Git("rev-parse", "refs/notes/rein/reviews")
	stored := w.reasons("../server.git")
	for i := range clones {
		if got := w.In(dir(i)).Git("rev-parse", "refs/notes/rein/reviews"); got != tip || stored[fmt.Sprint("clone", i)] != 1 {
			t.Errorf("clone %d is at %s; the server is at %s with %v", i, got, tip, stored)
		}
	}
}

func TestKilledWritersLoseNothingAcknowledged(t *testing.T) {
	testenv.Heavy(t)
	w := newWorkplace(t)
	start := time.Now()
	w.Sh("rein review approve -m first")
	lifetime := time.Since(start)
	random := rand.New(rand.NewPCG(1, 2))
	acknowledged := []string{"first", "last"}
	for i := range 25 {
		var out bytes.Buffer
		reason := fmt.Sprint("writer ", i)
		cmd := w.command(".", "review", "approve", "-m", reason)
		cmd.Stdout, cmd.SysProcAttr = &out, &syscall.SysProcAttr{Setpgid: true}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(random.Int64N(int64(lifetime * 3 / 2))))
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() > 0 {
			t.Errorf("%s failed after an earlier kill", reason)
		}
		if strings.Contains(out.String(), "Approved") {
			acknowledged = append(acknowledged, reason)
		}
	}
	w.Sh("rein review approve -m last; git commit -qm Change; git push -q; git fsck --strict")
	stored := w.reasons("../server.git")
	for _, reason := range acknowledged {
		if stored[reason] != 1 {
			t.Errorf("%s is stored %d times", reason, stored[reason])
		}
	}
}

func TestLocksOfAKilledGitDoNotBlock(t *testing.T) {
	w := newWorkplace(t)
	w.Sh(`git update-ref -d refs/rein/remotes/origin/reviews; mkdir -p .git/refs/rein/remotes/origin
		touch .git/refs/rein/remotes/origin/reviews.lock .git/refs/notes/rein/reviews.lock .git/refs/rein/kept.lock
		rein sync; rein review approve -m after; rein sync`)
	if stored := w.reasons("../server.git"); stored["after"] != 1 {
		t.Errorf("the server has %v", stored)
	}
}

func TestReadOnlyRepositoryVerifiesAndRefusesWrites(t *testing.T) {
	w := newWorkplace(t)
	rein := "rein"
	if os.Getuid() == 0 {
		// Root obeys file modes only without this capability.
		rein = "setpriv --bounding-set=-dac_override --inh-caps=-dac_override rein"
		if err := exec.Command("sh", "-c", rein+" --help").Run(); err != nil {
			t.Skipf("root cannot be made to obey file modes: %v", err)
		}
	}
	t.Cleanup(func() { w.Sh("chmod -R u+w .git") })
	// A replay needs the index and a merge, and its records are not sent yet.
	w.Sh(`seq 30 >file; git add file; rein review approve; git commit -qm Add; git push -q
		git switch -qc topic; seq 31 >file; rein review approve; git commit -qam Topic
		git switch -q main; seq 0 30 >file; rein review approve; git commit -qam Main
		git rebase -q main topic; rm -rf .git/rein; chmod -R a-w .git`)
	if out := w.Sh(rein + " verify main..topic"); !strings.Contains(out, "verified") {
		t.Error(out)
	}
	for _, writable := range []string{"", "chmod u+w .git; "} {
		out := w.Sh(writable + rein + " review approve HEAD -m lost 2>&1 || echo exit $?")
		if !strings.HasSuffix(out, "exit 126") || !strings.Contains(strings.ToLower(out), "permission") {
			t.Error(out)
		}
	}
}
