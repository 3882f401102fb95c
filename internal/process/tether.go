package process

import (
	"fmt"
	"os/exec"
	"syscall"
)

// StartTethered starts a command that leads a process group, and has the group
// ended if this process dies before release, even by SIGKILL.
func StartTethered(cmd *exec.Cmd) (release func(), err error) {
	// The tether starts first, so that the command is hardly ever without one.
	// Its input ends only when this process does.
	const script = `read -r group || exit; read -r _; kill -TERM -$group && sleep %.0f && kill -KILL -$group`
	tether := exec.Command("/bin/sh", "-c", fmt.Sprintf(script, grace.Seconds()))
	tether.Dir, tether.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	input, err := tether.StdinPipe()
	if err == nil {
		err = tether.Start()
	}
	if err != nil {
		return nil, err
	}
	release = func() {
		_ = tether.Process.Kill()
		_ = tether.Wait()
	}
	if err := cmd.Start(); err != nil {
		release()
		return nil, err
	}
	_, _ = fmt.Fprintln(input, cmd.Process.Pid)
	return release, nil
}
