package review

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

const maxOutput = 64 << 20

// An ending is how a reviewer's process went.
type ending struct {
	stdout, stderr []byte
	failure        error // it did not start, or did not exit with 0
}

// A listener collects output, and puts off the alarm whenever there is some.
type listener struct {
	capped
	heard func(full bool)
}

func (l *listener) Write(p []byte) (int, error) {
	n, err := l.capped.Write(p)
	l.heard(l.full)
	return n, err
}

// watch returns a context that ends when a reviewer takes too long, or is not heard from.
func (r *Runner) watch(ctx context.Context) (_ context.Context, heard func(), stop context.CancelCauseFunc) {
	stall, total := time.Duration(r.Settings.Stall), time.Duration(r.Settings.Timeout)
	ctx, stop = context.WithCancelCause(ctx)
	alarm := time.AfterFunc(stall, func() { stop(fmt.Errorf("it stalled: no output for %v (reviewer.stall)", stall)) })
	limit := time.AfterFunc(total, func() { stop(fmt.Errorf("it was not done in %v (reviewer.timeout)", total)) })
	context.AfterFunc(ctx, func() { alarm.Stop(); limit.Stop() })
	return ctx, func() { alarm.Reset(stall) }, stop
}

// run gives a program the prompt, and leaves none of its processes behind. An
// error means that it had to be stopped.
func (r *Runner) run(ctx context.Context, dir string, args []string, prompt *os.File) (ending, error) {
	ctx, alive, stop := r.watch(ctx)
	defer stop(nil)
	heard := func(full bool) {
		if alive(); full {
			stop(errors.New("it printed more than the limit of 64 MiB"))
		}
	}
	stdout, stderr := listener{capped{limit: maxOutput}, heard}, listener{capped{limit: maxOutput}, heard}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, r.environment(dir)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = prompt, &stdout, &stderr
	// In a session of its own it has no terminal, so a prompt fails rather than waits.
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, 2*time.Second
	// Clients start commands in groups of their own, and need the chance to end them.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	err := cmd.Run()
	if cmd.Process != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return ending{stdout.data, stderr.data, err}, context.Cause(ctx)
}

// explain words a failure with the program's own last words.
func (e ending) explain(said string) error {
	if said == "" {
		all := strings.TrimSpace(string(e.stderr))
		said = all[strings.LastIndexByte(all, '\n')+1:]
	}
	if e.failure == nil {
		return errors.New(strings.TrimSuffix("it did not finish: "+said, ": "))
	}
	return errors.New(strings.TrimSuffix(e.failure.Error()+": "+said, ": "))
}
