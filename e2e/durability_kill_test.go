package e2e

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"rein/internal/testenv"
	"rein/internal/testenv/model"
	"rein/internal/testenv/script"
)

var kills = flag.Int("kills", 6, "how many rounds the tests of killed pages, commenters, witnesses and commits play")

// A killer ends commands at random moments of their usual life.
type killer struct {
	t        *testing.T
	random   *rand.Rand
	lifetime time.Duration
}

// newKiller takes the usual life from one whole run.
func newKiller(t *testing.T, sample *exec.Cmd) killer {
	start := time.Now()
	if out, err := sample.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", sample.Args, err, out)
	}
	return killer{t, rand.New(rand.NewPCG(1, 2)), time.Since(start)}
}

// run reports whether the command finished. Half the kills take its children too.
func (k killer) run(cmd *exec.Cmd) (acknowledged bool) {
	k.t.Helper()
	var said strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &said, &said, &syscall.SysProcAttr{Setpgid: true}
	// Every descendant inherits this pipe, so it ends with the last of them.
	ended, alive, err := os.Pipe()
	cmd.ExtraFiles = []*os.File{alive}
	if err := errors.Join(err, cmd.Start(), alive.Close()); err != nil {
		k.t.Fatal(err)
	}
	defer func() { _, _ = io.Copy(io.Discard, ended); _ = ended.Close() }()
	target := cmd.Process.Pid * (1 - 2*k.random.IntN(2))
	kill := time.AfterFunc(time.Duration(k.random.Int64N(int64(k.lifetime*5/4))), func() { _ = syscall.Kill(target, syscall.SIGKILL) })
	err = cmd.Wait()
	if kill.Stop(); err != nil && cmd.ProcessState.Exited() {
		k.t.Fatalf("%v failed after an earlier kill: %v\n%s", cmd.Args, err, &said)
	}
	return err == nil
}

// prints runs a script, whose output must be exactly that.
func (w workplace) prints(t *testing.T, script, want string) {
	t.Helper()
	if got := w.Sh(script); got != want {
		t.Errorf("%s\nprints:\n%s\nwant:\n%s", script, got, want)
	}
}

// withModel gives the user a scripted model, and a reviewer and a worker that are commands.
func (w workplace) withModel(t *testing.T) (workplace, *model.Server) {
	server := model.Start()
	t.Cleanup(server.Close)
	server.Play(func(model.Request) model.Reply { return model.Say("Noted.") })
	w.Env = append(w.Env, "DEEPSEEK_API_KEY="+script.Key)
	w.Write("../home/ann/.config/rein/config.toml", fmt.Sprintf(`[agent]
base_url = %q
[reviewer]
command = 'echo "{\"verdict\":\"approve\"}"'
[worker]
command = 'echo {task} >{task}.txt'
`, server.URL))
	return w, server
}

func TestKilledSyncsLoseNothing(t *testing.T) {
	testenv.Heavy(t)
	w := newWorkplace(t)
	w.Sh("git clone -q ../server.git ../other; rein review approve -m sample")
	k := newKiller(t, w.command(".", "sync"))
	const rounds = 8
	for i := range rounds {
		w.Sh(fmt.Sprintf("rein review approve -m here%d; rein -C ../other review approve HEAD -m there%[1]d", i))
		if k.run(w.command(".", "sync")) && w.reasons("../server.git")[fmt.Sprint("here", i)] != 1 {
			t.Errorf("sync %d finished, and its record is not on the server", i)
		}
		// A kill of the group takes this server too, which a real one would outlive.
		w.Sh("find ../server.git -name '*.lock' -delete")
	}
	w.Sh("rein -C ../other sync; rein sync; git commit -qm Change; git push -q; git fsck --strict")
	for _, dir := range []string{".", "../server.git"} {
		stored := w.reasons(dir)
		for i := range rounds {
			if stored[fmt.Sprint("here", i)] != 1 || stored[fmt.Sprint("there", i)] != 1 {
				t.Fatalf("%s has %v", dir, stored)
			}
		}
	}
}

func TestKilledInitAndUninstallCanBeRepeated(t *testing.T) {
	testenv.Heavy(t)
	w := newWorkplace(t)
	const theirs = `echo 'touch .git/ran' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit; echo '{"model": "mine"}' >.claude/settings.json`
	fresh := func(i int) workplace {
		dir := fmt.Sprint("../new", i)
		w.Sh("git init -q --template= " + dir + "; cd " + dir + "; mkdir .git/hooks .claude; " + theirs + "; git add .; git commit -qnm First")
		return workplace{w.In(dir), w.rein}
	}
	sample := fresh(-1)
	setUp, takeDown := newKiller(t, sample.command(".", "init")), newKiller(t, sample.command(".", "uninstall"))
	for i := range 10 {
		p := fresh(i)
		setUp.run(p.command(".", "init"))
		p.prints(t, `rein init >/dev/null; git commit -qm 'Add rein'; ls .git/ran; git ls-files .rein; grep -c '"PreToolUse"' .claude/settings.json
			echo x >x; git add x; git commit -qm Unreviewed 2>&1 | grep -o review-missing`,
			".git/ran\n.rein/allowed_signers\n.rein/config.toml\n1\nreview-missing")
		takeDown.run(p.command(".", "uninstall"))
		p.prints(t, `rein uninstall >/dev/null; git commit -qm Unreviewed; ls .git/hooks; cat .git/hooks/pre-commit .claude/settings.json`,
			"pre-commit\ntouch .git/ran\n"+`{"model": "mine"}`)
	}
}

// Whenever a snapshot or an undo is killed, each file can still be had as it was at the start.
func TestKilledSnapshotsAndUndosLoseNothing(t *testing.T) {
	testenv.Heavy(t)
	w := newWorkplace(t)
	const files = "cat work/* | cksum; ls -A work | wc -l"
	w.Sh("mkdir work; for i in $(seq 40); do seq $i 2000 >work/$i; done")
	start := w.Sh(files)
	w.Sh(toolCall("s", "make") + "; echo agent >>work/1")
	k := newKiller(t, w.shell(".", afterCall("make")))
	for i := range 12 {
		command := fmt.Sprint("make ", i)
		w.Sh(toolCall("s", command) + fmt.Sprintf("; for f in work/*[%d]; do echo step %d >>$f; done; rm -f work/%d", i%10, i, 20+i))
		k.run(w.shell(".", afterCall(command)))
		if i%2 == 0 {
			k.run(w.command(".", "undo", "--yes"))
		}
	}
	// What a call did before a kill may count as a person's edit, which only its own step takes back.
	w.Sh(`rein undo --to 1 --yes || true; for f in $(seq -f work/%g 40); do
		first=$(rein undo list -n 100 $f | sed -n 's/^\([0-9][0-9]*\) .*/\1/p' | tail -n 1)
		test -z "$first" || rein undo show $first $f >$f; done`)
	w.prints(t, files, start)
}

func TestUndosBesideEachOtherAndAnAgentLoseNothing(t *testing.T) {
	w := newWorkplace(t)
	w.Sh("for i in 0 1 2 3; do seq $i 99 >mine$i; done")
	const files = "cat mine? | cksum"
	start := w.Sh(files)
	w.Sh(toolCall("s", "make") + "; rm mine?; " + afterCall("make"))
	atOnce(t, 5, func(i int) *exec.Cmd {
		if i == 4 {
			return w.shell(".", toolCall("s", "make more")+"; echo new >new; "+afterCall("make more"))
		}
		return w.command(".", "undo", fmt.Sprint("mine", i), "--step", "1", "--yes")
	})
	w.prints(t, files+"; cat new", start+"\nnew")
}

func TestKilledTrailWritersLoseNothingAcknowledged(t *testing.T) {
	testenv.Heavy(t)
	w := newWorkplace(t)
	k := newKiller(t, w.command(".", "trail", "add", "entry sample."))
	acknowledged := []string{"entry sample."}
	for i := range 15 {
		if title := fmt.Sprintf("entry %d.", i); k.run(w.command(".", "trail", "add", title)) {
			acknowledged = append(acknowledged, title)
		}
		// Each of these old notes is to roll into its week, once.
		w.Write(fmt.Sprintf(".rein/trail/inbox/2020-01-%02d-idea.md", i+1), fmt.Sprintf("idea %d.\n", i))
		acknowledged = append(acknowledged, fmt.Sprintf("idea %d.", i))
		k.run(w.command(".", "trail", []string{"rotate", "index"}[i%2]))
		k.run(w.command(".", "dod", "new", fmt.Sprint("Task ", i), "--criterion", "It works :: true"))
	}
	views := w.Sh("rein trail rotate; cat .rein/trail/*/*.md")
	for _, words := range acknowledged {
		if n := strings.Count(views, words); n != 1 {
			t.Errorf("%q is shown %d times", words, n)
		}
	}
	w.prints(t, "rein dod new Last --criterion 'It works :: true' >/dev/null; grep -L 'run: `true`' .rein/trail/dod/*.md || true; git status --short", "A  file")
}

func TestKilledSessionsKeepWhatWasAnswered(t *testing.T) {
	testenv.Heavy(t)
	w, server := newWorkplace(t).withModel(t)
	k := newKiller(t, w.command(".", "ask", "prompt sample."))
	acknowledged := []string{"prompt sample."}
	for i := range 20 {
		if prompt := fmt.Sprintf("prompt %d.", i); k.run(w.command(".", "ask", "--continue", prompt)) {
			acknowledged = append(acknowledged, prompt)
		}
	}
	w.Sh("rein ask --continue 'prompt last.'")
	var last string
	for _, r := range server.Requests() {
		if strings.Contains(r.Text, "prompt last.") {
			last = r.Text
		}
	}
	for _, prompt := range acknowledged {
		if n := strings.Count(last, prompt); n != 1 {
			t.Errorf("the session holds %q %d times", prompt, n)
		}
	}
	w.prints(t, "git status --short", "A  file")
}
