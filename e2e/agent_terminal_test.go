package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rein/internal/testenv"
	"rein/internal/testenv/model"
)

// A pane is a real terminal, in tmux.
type pane struct {
	t   *testing.T
	dir string
	env []string
}

func (p pane) tmux(args ...string) string {
	p.t.Helper()
	cmd := exec.Command("tmux", append([]string{"-u", "-S", "../socket"}, args...)...)
	cmd.Dir, cmd.Env = p.dir, p.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("tmux %s: %v: %s", args, err, out)
	}
	return string(out)
}

// await waits until the screen holds the words, and its last line is a prompt that starts so.
func (p pane) await(words, prompt string) {
	p.t.Helper()
	var screen string
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		screen = strings.TrimSpace(p.tmux("capture-pane", "-p"))
		if last := screen[strings.LastIndex(screen, "\n")+1:]; strings.Contains(screen, words) && strings.HasPrefix(last, prompt) {
			return
		}
	}
	p.t.Fatalf("no %q and %q on the screen:\n%s", words, prompt, screen)
}

func TestAgentInATerminal(t *testing.T) {
	t.Parallel()
	needs, root := testenv.Tool(t, "tmux"), t.TempDir()
	bin, _, _ := strings.Cut(os.Getenv("PATH"), string(os.PathListSeparator))
	env, err := testenv.Env(root, "ann", bin)
	script, scriptErr := model.Scenes("bash echo waiting; sleep 600\n" +
		"say Pasted \x1b]0;title\a.\n" +
		"bash echo busy; until test -e ../go; do sleep 0.02; done\nbash git clean -f\nbash git clean -f\nsay Cleaned.")
	p := pane{t, filepath.Join(root, "repo"), append(needs.Apply(env), "LC_ALL=C.UTF-8", "NO_COLOR=1")}
	if err != nil || scriptErr != nil || os.Mkdir(p.dir, 0o700) != nil {
		t.Fatal(err, scriptErr)
	}
	server := model.Start()
	defer server.Close()
	server.Play(script)
	server.Enforce(model.Rules{})
	lastSent := func() string { all := server.Requests(); return all[len(all)-1].Text }
	p.tmux("new-session", "-d", "-x", "120", "-y", "80", "git init -q; echo work >notes.txt; sleep 1.1; rein agent --base-url "+server.URL+"; echo ended with $?; read _")
	defer p.tmux("kill-server")

	// Ctrl-C stops the command and not the session, and the model gets the output so far.
	p.await("/help", "›")
	p.tmux("send-keys", "Wait", "Enter")
	p.await("│ waiting", "")
	p.tmux("send-keys", "C-c")
	p.await("interrupted", "›")

	// A paste is one prompt. What the model says cannot control the terminal.
	const pasted = "def f():\n\treturn '日本'\nf()"
	p.tmux("set-buffer", pasted, ";", "paste-buffer", "-p")
	p.tmux("send-keys", "Enter")
	p.await(`Pasted \x1b]0;title\a.`, "›")
	if sent := lastSent(); !strings.HasSuffix(strings.TrimSpace(sent), pasted) || !strings.Contains(sent, "waiting\n") {
		t.Errorf("the model got:\n%s", sent)
	}

	// The guard's question is put to the person. What they typed before it is no answer, and is not lost.
	p.tmux("send-keys", "Clean", "Enter")
	p.await("│ busy", "")
	p.tmux("send-keys", "y", "Enter", "early", ";", "run-shell", "touch "+root+"/go")
	p.await("files: notes.txt", "Run it?")
	p.tmux("send-keys", "Enter")
	p.await("refused this call", "Run it?")
	if _, err := os.Stat(p.dir + "/notes.txt"); err != nil {
		t.Error(err)
	}
	p.tmux("send-keys", "y", "Enter")
	p.await("Cleaned.\n", "  early")
	p.tmux("send-keys", "C-c")
	p.await("", "›")
	if _, err := os.Stat(p.dir + "/notes.txt"); err == nil {
		t.Error("the approved call did not run")
	}

	if screen := p.tmux("capture-pane", "-p", "-e"); strings.Contains(screen, "\x1b[3") {
		t.Errorf("there is colour despite NO_COLOR:\n%q", screen)
	}
	p.tmux("send-keys", "Up")
	p.await("", "› Clean")
	p.tmux("send-keys", "C-u", "C-d")
	p.await("rein agent --resume", "ended with 0")
}
