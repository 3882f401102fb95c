package process

import (
	"os"
	"os/exec"
	"syscall"
)

// Detach starts rein again with other arguments, and does not wait. The new process
// shares no stream with this one, so whoever waits for this one's output is not held up.
func Detach(args ...string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, args...)
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}
