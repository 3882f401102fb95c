package e2e

import (
	"os/exec"
	"strings"
	"testing"
	"time"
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

func (p pane) press(keys ...string) { p.tmux(append([]string{"send-keys"}, keys...)...) }

func (p pane) paste(words string) { p.tmux("set-buffer", words, ";", "paste-buffer", "-p") }

// await waits until the screen holds the words, and its last line is a prompt that starts so.
func (p pane) await(words, prompt string) {
	p.t.Helper()
	p.until(words+" … "+prompt, func(screen string) bool {
		return strings.Contains(screen, words) && strings.HasPrefix(screen[strings.LastIndex(screen, "\n")+1:], prompt)
	})
}

func (p pane) until(wanted string, shows func(screen string) bool) (screen string) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if screen = strings.TrimSpace(p.tmux("capture-pane", "-p")); shows(screen) {
			return screen
		}
	}
	p.t.Fatalf("no %q on the screen:\n%s", wanted, screen)
	return ""
}
