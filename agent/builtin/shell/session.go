package shell

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// A session is a bash, with no terminal, and all that it starts.
type session struct {
	pid      int
	leader   *os.Process
	input    *os.File
	lifeline *os.File // closing it kills the session; nil if detached
	exited   chan struct{}
	exit     int // set before exited is closed
}

type launch struct {
	script, dir     string
	env             []string
	output, reports *os.File // either may be nil
	detach          bool
}

func startSession(l launch) (*session, error) {
	s := &session{exited: make(chan struct{})}
	stdin, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = stdin.Close() }()
	s.input = input
	var watched *os.File
	if !l.detach {
		if watched, s.lifeline, err = os.Pipe(); err != nil {
			_ = input.Close()
			return nil, err
		}
		defer func() { _ = watched.Close() }()
		l.script = watchScript + l.script
	}
	cmd := exec.Command("bash", "--noprofile", "--norc", "-c", oneLine(l.script), "bash")
	cmd.Dir, cmd.Env, cmd.Stdin = l.dir, l.env, stdin
	// The nil entries close what rein itself inherited, up to descriptor 10, which loopScript needs free.
	cmd.ExtraFiles = []*os.File{watched, l.reports, 7: nil}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if l.output != nil {
		cmd.Stdout, cmd.Stderr = l.output, l.output
	}
	if err := cmd.Start(); err != nil {
		_ = input.Close()
		s.release()
		return nil, err
	}
	s.pid, s.leader = cmd.Process.Pid, cmd.Process
	go func() {
		defer close(s.exited)
		_ = cmd.Wait()
		s.exit = cmd.ProcessState.ExitCode()
		if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			s.exit = 128 + int(status.Signal())
		}
	}()
	return s, nil
}

// send writes fields to the script. It fails only if bash has ended, which exited tells.
func (s *session) send(fields ...string) {
	_, _ = s.input.WriteString(strings.Join(fields, "\x00") + "\x00")
}

// release has the watcher kill what is left of the session, and itself.
func (s *session) release() { _ = s.lifeline.Close() }

func (s *session) ended() bool {
	select {
	case <-s.exited:
		return true
	default:
		return false
	}
}
