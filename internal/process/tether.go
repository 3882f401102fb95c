package process

import (
	"fmt"
	"os/exec"
	"syscall"
)

// Tether has a process group ended if this process dies before release, even by SIGKILL.
func Tether(group int) (release func()) {
	// Its input ends only when this process does.
	cmd := exec.Command("sh", "-c", `read -r _; kill -TERM -$0 && sleep 2 && kill -KILL -$0`, fmt.Sprint(group))
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	if _, err := cmd.StdinPipe(); err != nil || cmd.Start() != nil {
		return func() {}
	}
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
}
