// Package process runs another's program under watch, and leaves none of its
// processes behind.
package process

import (
	"context"
	"errors"
	"os/exec"
	"syscall"
	"time"
)

// The reasons why Watch ends a context.
var (
	ErrStalled  = errors.New("it stalled")
	ErrTimedOut = errors.New("it took too long")
)

// Watch returns a context that ends after total, or once heard has not been called for stall.
func Watch(ctx context.Context, stall, total time.Duration) (_ context.Context, heard func(), stop context.CancelCauseFunc) {
	ctx, stop = context.WithCancelCause(ctx)
	alarm := time.AfterFunc(stall, func() { stop(ErrStalled) })
	limit := time.AfterFunc(total, func() { stop(ErrTimedOut) })
	context.AfterFunc(ctx, func() { alarm.Stop(); limit.Stop() })
	return ctx, func() { alarm.Reset(stall) }, stop
}

// A Listener is a writer that is a function.
type Listener func([]byte)

func (l Listener) Write(p []byte) (int, error) {
	l(p)
	return len(p), nil
}

// Run runs a command that was made with a context. It calls started, if set, with the
// number of its process group.
func Run(cmd *exec.Cmd, started func(group int)) error {
	// In a session of its own it has no terminal, so a prompt fails rather than waits.
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, grace
	// Clients start commands in groups of their own, and need the chance to end them.
	// These are the steps of StopGroup, with Wait in between.
	cmd.Cancel = func() error { return signalGroup(cmd.Process.Pid, syscall.SIGTERM) }
	release, err := StartTethered(cmd)
	if err != nil {
		return err
	}
	defer release()
	if started != nil {
		started(cmd.Process.Pid)
	}
	err = cmd.Wait()
	_ = signalGroup(cmd.Process.Pid, syscall.SIGKILL)
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}
