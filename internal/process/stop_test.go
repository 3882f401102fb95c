package process

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

func TestStopGroupAsksFirstAndThenKillsEveryMember(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	cmd := exec.Command("/bin/sh", "-c", `trap '' TERM; sleep 60 & trap 'echo asked' TERM; echo ready; wait; wait`)
	cmd.Stdout, cmd.SysProcAttr = w, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_ = w.Close()
	_ = r.SetReadDeadline(time.Now().Add(30 * time.Second))
	output := bufio.NewReader(r)
	said, _ := output.ReadString('\n')
	StopGroup(cmd.Process.Pid, func(time.Time) { said, _ = output.ReadString('\n') })
	// The output ends only when the sleep is gone too.
	if _, err := io.ReadAll(output); err != nil || said != "asked\n" {
		t.Errorf("the group said %q, and its output ended with %v", said, err)
	}
	_ = cmd.Wait()
}
