//go:build integration && linux

package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

const ownMountsMarker = "REIN_TEST_MOUNTS"

// TestFullDisk runs each writer with no room, then a page more each time until it
// succeeds, so that each of its writes fails in turn. After each try there is room again.
func TestFullDisk(t *testing.T) {
	if os.Getenv(ownMountsMarker) == "" {
		rerunWithOwnMounts(t)
		return
	}
	long := strings.Repeat("word ", 700)
	criteria := fmt.Sprintf("--criterion '%s' --criterion '%[1]s.' --criterion 'The last :: false'", long)
	for _, c := range []struct{ name, before, write, stored, after string }{
		{name: "approve", write: "rein review approve -m kept", stored: "rein review list | grep kept",
			after: "rein review approve; git commit -qm Change"},
		{name: "commit", before: "rein dod new Task --criterion 'It works :: true'; rein review approve",
			write: "CLAUDECODE=1 git commit -qm Change", stored: "git log -1 | grep Rein-DoD; git notes --ref=rein/evidence show HEAD^{tree} | grep link",
			after: "git diff --cached --quiet || git commit -qm Change; git push -q"},
		{name: "unreviewed commit", write: "git commit -qm Change 2>&1 | grep review-missing", stored: "true",
			after: "test $(git rev-list --count HEAD) = 1; rein trail incidents"},
		{name: "sync", before: "git clone -q ../server.git ../other; rein -C ../other review approve HEAD -m theirs; rein review approve -m ours",
			write: "rein sync", stored: "git -C ../server.git grep ours refs/notes/rein/reviews; git grep theirs refs/notes/rein/reviews",
			after: "rein sync; git -C ../server.git grep ours refs/notes/rein/reviews; git -C ../server.git grep theirs refs/notes/rein/reviews"},
		{name: "comment", write: "rein review comment file:1 -m kept", stored: "rein review comments | grep kept",
			after: "rein review comment file:1 -m next; rein review comments | grep next"},
		{name: "rein commit", before: "rein dod new Task --criterion 'It works :: true'; echo more >>file",
			write: "CLAUDECODE=1 rein commit -am Change", stored: "git show HEAD:file | grep more; rein dod list | grep finished",
			after: "grep more file; git diff --quiet HEAD || rein commit -am Change; git push -q; rein verify HEAD^..HEAD"},
		{name: "rejected rein commit", before: "rein review reject -m No",
			write: "rein commit -m Change 2>&1 | grep review-rejected", stored: "true", after: "test $(git rev-list --count HEAD) = 1"},
		{name: "trail add", write: "rein trail add kept", stored: "rein trail rotate; grep -r kept .rein/trail/inbox",
			after: "rein trail add next; grep -r next .rein/trail/inbox"},
		{name: "dod new", write: "rein dod new Task " + criteria, stored: "rein dod show | grep 'The last'",
			after: `rein dod new Next --criterion 'The last :: true'; test -z "$(grep -L 'The last' .rein/trail/dod/*.md)"`},
		{name: "ask", write: "rein ask kept", stored: "rein agent sessions | grep kept",
			after: "rein ask next; rein ask --continue again; rein agent sessions; rein token-report || test $? = 1"},
		{name: "ask again", before: "rein ask first", write: "head -c 6000 /dev/urandom | base64 | rein ask --continue", stored: "true",
			after: "rein ask --continue again; rein agent sessions | grep first"},
		{name: "ship", before: "printf '# Change: one\n- [ ] T1 Write it\n  - Verification: `test -e T1.txt`\n' >../tasks.md",
			write: "rein ship ../tasks.md --no-wait", stored: "git show ship/one:T1.txt",
			after: "rein ship ../tasks.md --no-wait || { rein answer one retry; rein ship one --no-wait; }; git show ship/one:T1.txt; rein verify main..ship/one"},
		{name: "snapshot", before: "seq 9000 >mine",
			write:  "{ " + toolCall("s", "make") + "; rm mine; " + afterCall("make") + "; } | { ! grep snapshot-failed; }",
			stored: "rein undo mine --yes; seq 9000 | cmp - mine",
			after:  "rein undo mine --yes || true; test ! -e mine || seq 9000 | cmp - mine; rm -f mine"},
		{name: "undo", before: "seq 9000 >mine; " + toolCall("s", "make") + "; seq 5000 >mine; " + afterCall("make"),
			write: "rein undo --yes", stored: "seq 9000 | cmp - mine",
			after: "seq 5000 | cmp -s - mine || seq 9000 | cmp - mine; rein undo --step 1 --yes; seq 9000 | cmp - mine; rm mine"},
		{name: "guard", before: "for i in 1 2; do " + toolCall("s", "terraform destroy "+long[:1200]) + "; done",
			write:  toolCall("s", "terraform destroy -lock "+long) + ` | grep -o '"deny".*'`,
			stored: "true",
			after:  toolCall("s", "terraform destroy next") + "; rein guard log --json | grep 'destroy next'; test -z \"$(rein guard log 2>&1 >/dev/null)\""},
	} {
		t.Run(c.name, func(t *testing.T) {
			w, _ := newWorkplace(t).withModel(t)
			w.Sh(c.before)
			w.squeeze(t, w.running(c.write), c.stored, c.after)
		})
	}
	t.Run("witness", func(t *testing.T) {
		p := newWitnessPost(t, newWorkplace(t))
		p.click(true)
		p.Sh(p.sync("watch"))
		p.click(false)
		const withdrawn = "rein -C ../forge.git verify main..topic 2>&1 | grep review-withdrawn"
		p.squeeze(t, p.running(p.sync("watch")), withdrawn, p.sync("watch")+"; "+withdrawn+"; git -C ../watch fsck")
	})
	for name, fields := range pageWrites {
		t.Run("page "+name, func(t *testing.T) {
			w := newWorkplace(t)
			w.Sh("rein review comment file:1 -m First; rein review reject -m First; mkdir .git/rein/marks")
			const stored = "{ " + storedByPages + " || true; } | grep "
			w.squeeze(t, func() func() ([]byte, error) {
				s := serveReview(t, w.Folder)
				body := fmt.Sprintf(`{"version":%q,`+fields+"}", s.ask("view", "{}").Version, "kept")
				return func() ([]byte, error) {
					status, answer := s.post(name, body)
					_, _ = s.cmd.Process.Signal(unix.SIGTERM), s.cmd.Wait()
					if status != http.StatusOK {
						return []byte(answer), errors.New(http.StatusText(status))
					}
					return []byte(answer), nil
				}
			}, stored+"kept", stored+"First; test -z \"$(rein review brief 2>&1 | grep damaged)\"")
		})
	}
}

// A diskWriter gets ready while there is room, and returns what then writes without.
type diskWriter func() (write func() (said []byte, err error))

func (w workplace) running(script string) diskWriter {
	return func() func() ([]byte, error) { return w.shell(".", script).CombinedOutput }
}

// squeeze tries a writer with ever more room. The script stored must pass once it has succeeded, and after in any case.
func (w workplace) squeeze(t *testing.T, writer diskWriter, stored, after string) {
	root := filepath.Dir(w.Dir)
	w.Sh("cp -a .. " + root + ".start")
	t.Cleanup(func() { _ = os.RemoveAll(root + ".start") })
	for pages, successes := 0, 0; successes < 3; pages += 1 + pages/8 {
		must(t, unix.Mount("tmpfs", root, "tmpfs", 0, "size=32m"))
		w.In("..").Sh("cp -a " + root + ".start/. .")
		write := writer()
		leaveRoom(t, root, pages)
		out, err := write()
		must(t, unix.Mount("", root, "", unix.MS_REMOUNT, "size=32m"))
		check := after + `; test -z "$(git status --short | grep -v file)"
			test -z "$(find .git/refs .git/index.lock -name '*.lock' 2>/dev/null)"; git fsck`
		if err == nil {
			successes, check = successes+1, stored+"; "+check
		}
		said, failure := w.shell(".", "set -x; "+check).CombinedOutput()
		if failure != nil || pages > 500 || strings.Contains(string(out), "goroutine ") {
			t.Errorf("with room for %d pages: %v\n%.600s\nthen: %v\n%s", pages, err, out, failure, said[max(0, len(said)-1200):])
			successes = 3
		}
		must(t, unix.Unmount(root, unix.MNT_DETACH))
	}
}

// leaveRoom shrinks a tmpfs to what it holds and so many pages.
func leaveRoom(t *testing.T, dir string, pages int) {
	var fs unix.Statfs_t
	must(t, unix.Statfs(dir, &fs))
	must(t, unix.Mount("", dir, "", unix.MS_REMOUNT, fmt.Sprint("nr_blocks=", fs.Blocks-fs.Bfree+uint64(pages))))
}

// rerunWithOwnMounts runs the test in a copy of this process whose mounts no other sees.
func rerunWithOwnMounts(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	args := []string{"--mount"}
	if os.Geteuid() != 0 {
		args = append(args, "--map-root-user")
	}
	cmd := exec.Command("unshare", append(args, self, "-test.v", "-test.timeout=9m", "-test.run=^"+t.Name()+"$/"+chosenSubtests())...)
	cmd.Env = []string{ownMountsMarker + "=1", "PATH=" + os.Getenv("PATH")}
	cmd.SysProcAttr = &unix.SysProcAttr{Pdeathsig: unix.SIGKILL}
	out, err := cmd.CombinedOutput()
	t.Logf("\n%s", out)
	must(t, err)
	has(t, string(out), "--- PASS: "+t.Name()+"/")
}
