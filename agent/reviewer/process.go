package reviewer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"rein/internal/process"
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

func (r *Runner) watch(ctx context.Context) (_ context.Context, heard func(), stop context.CancelCauseFunc) {
	return process.Watch(ctx, time.Duration(r.Settings.Stall), time.Duration(r.Settings.Timeout))
}

// whyStopped returns why a watched context has ended, or nil.
func (r *Runner) whyStopped(ctx context.Context) error {
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, process.ErrStalled):
		return fmt.Errorf("it stalled: no output for %v (reviewer.stall)", time.Duration(r.Settings.Stall))
	case errors.Is(cause, process.ErrTimedOut):
		return fmt.Errorf("it was not done in %v (reviewer.timeout)", time.Duration(r.Settings.Timeout))
	default:
		return cause
	}
}

// run gives a program the prompt, and leaves none of its processes behind. An
// error means that it had to be stopped.
func (r *Runner) run(ctx context.Context, dir string, args, env []string, prompt *os.File) (ending, error) {
	ctx, alive, stop := r.watch(ctx)
	defer stop(nil)
	heard := func(full bool) {
		if alive(); full {
			stop(errors.New("it printed more than the limit of 64 MiB"))
		}
	}
	stdout, stderr := listener{capped{limit: maxOutput}, heard}, listener{capped{limit: maxOutput}, heard}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, append(r.environment(dir), env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = prompt, &stdout, &stderr
	err := process.Run(cmd, nil)
	return ending{stdout.data, stderr.data, err}, r.whyStopped(ctx)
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
