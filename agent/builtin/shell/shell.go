// Package shell is the agent's bash tool: one bash that keeps its folder,
// variables and functions from call to call.
//
// Bash reports its state after every command. When a command ends bash, or has
// to be stopped, the next call starts another from the last report. Errexit,
// nounset and xtrace last only for the call that sets them.
package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// MaxCommand is the size of the longest command, in bytes.
	MaxCommand = 1 << 20
	// MaxLog is how many bytes of one command's output are kept in a file.
	MaxLog = 64 << 20

	defaultMaxOutput = 16000
)

var errClosed = errors.New("the shell is closed")

// Options configure a Shell.
type Options struct {
	Dir       string
	Env       []string        // used as given, apart from settings that keep programs from prompting
	Logs      string          // folder for long output and the logs of jobs, made on demand
	MaxOutput int             // bytes of output returned per call
	Secrets   func() []string // replaced with [redacted] in returned, live and spilt output
}

// A Shell runs commands one at a time. It is safe for concurrent use.
type Shell struct {
	opts    Options
	dir     atomic.Pointer[string]
	closing context.Context
	close   context.CancelFunc
	late    sync.WaitGroup // readers of output that outlasts its call

	mu       sync.Mutex
	bash     *bash      // nil until needed
	state    state      // as last reported
	sessions []*session // everything that Close must end
}

// New returns a shell. Bash starts with the first command.
func New(opts Options) *Shell {
	if opts.MaxOutput <= 0 {
		opts.MaxOutput = defaultMaxOutput
	}
	s := &Shell{opts: opts}
	s.closing, s.close = context.WithCancel(context.Background())
	if abs, err := filepath.Abs(opts.Dir); err == nil {
		opts.Dir = abs
	}
	s.dir.Store(&opts.Dir)
	return s
}

// Dir returns the folder in which the next command will run.
func (s *Shell) Dir() string { return *s.dir.Load() }

// Run runs a command until it ends, the timeout (if positive) passes or ctx is
// cancelled. It passes cleaned output to live, if not nil, line by line and
// never after it returns. An error means that the command did not run.
func (s *Shell) Run(ctx context.Context, command string, timeout time.Duration, live func(chunk string)) (Result, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.admit(command); err != nil {
		return Result{}, err
	}
	if ctx.Err() != nil {
		return Result{Interrupted: true, Exit: -1}, nil
	}
	if err := s.revive(); err != nil {
		return Result{}, err
	}
	earlier, err := pids()
	if err != nil {
		return Result{}, fmt.Errorf("list processes: %w", err)
	}
	kept := &capture{max: s.opts.MaxOutput, logs: s.opts.Logs}
	out, err := openOutput(s.filter(func(text []byte) {
		kept.write(text)
		if live != nil {
			live(string(text))
		}
	}))
	if err != nil {
		return Result{}, fmt.Errorf("make a pipe for the command's output: %w", err)
	}
	var expired <-chan time.Time
	if timeout > 0 {
		timer := time.NewTimer(timeout)
		defer timer.Stop()
		expired = timer.C
	}

	var r Result
	b := s.bash
	go b.send(s.Dir(), out.path, command)
	select {
	case rep, ok := <-b.reports:
		s.remember(rep)
		r.Exit = rep.exit
		r.Restarted = !ok || rep.last
	case <-expired:
		r.TimedOut = true
	case <-ctx.Done():
		r.Interrupted = true
	case <-s.closing.Done():
		r.Interrupted = true
	}
	if r.Restarted {
		// The report pipe also closes at an exec, whose program is still to run.
		select {
		case <-b.exited:
			r.Exit = b.exit
		case <-expired:
			r.TimedOut = true
		case <-ctx.Done():
			r.Interrupted = true
		case <-s.closing.Done():
			r.Interrupted = true
		}
	}
	if r.TimedOut || r.Interrupted {
		b.stopCommand(earlier, out.path)
		r.Exit, r.Restarted = -1, true
	}
	if r.Restarted {
		s.retire()
	}
	if out.finish() {
		r.Late = s.logRest(out, "late")
	}
	r.Output, r.Spill = kept.finish()
	if s.leaveDeletedDir() {
		r.MovedTo = s.Dir()
	}
	return r, nil
}

// Close ends the shell and every job that is not detached.
func (s *Shell) Close() error {
	s.close()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bash != nil {
		// Bash leaves at the end of its input, running any EXIT trap of the user's.
		_ = s.bash.input.Close()
		select {
		case <-s.bash.exited:
		case <-time.After(grace):
		}
		s.retire()
	}
	endSessions(s.sessions)
	s.sessions = nil
	s.late.Wait()
	return nil
}

func (s *Shell) admit(command string) error {
	switch {
	case s.closing.Err() != nil:
		return errClosed
	case len(command) > MaxCommand:
		return fmt.Errorf("the command is longer than %d MiB; put the text in a file", MaxCommand>>20)
	case strings.ContainsRune(command, 0):
		return errors.New("the command holds a NUL byte, which bash cannot read")
	}
	// The command was written, and judged, for the folder that is gone.
	if gone := s.Dir(); s.leaveDeletedDir() {
		return fmt.Errorf("the command was not run: the folder %s is gone, and the shell is now in %s", gone, s.Dir())
	}
	return nil
}

// leaveDeletedDir moves to the nearest folder that exists, and reports whether it had to.
func (s *Shell) leaveDeletedDir() bool {
	was := s.Dir()
	dir := was
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(dir + "/."); !errors.Is(err, os.ErrNotExist) && !errors.Is(err, unix.ENOTDIR) {
			break
		}
		dir = filepath.Dir(dir)
	}
	s.dir.Store(&dir)
	return dir != was
}

// revive makes sure that a bash is waiting for a command.
func (s *Shell) revive() error {
	if s.bash != nil {
		select {
		case rep := <-s.bash.reports: // only a bash that is ending speaks unasked
			s.remember(rep)
		case <-s.bash.exited:
		default:
			return nil
		}
		s.retire()
	}
	b, err := startBash(s.Dir(), s.environ(), s.state)
	if err != nil {
		s.state = state{}
		return fmt.Errorf("start bash: %w", err)
	}
	s.bash = b
	s.track(b.session)
	return nil
}

// retire takes the last words of a bash that has ended.
func (s *Shell) retire() {
	s.bash.hangUp()
	for rep := range s.bash.reports {
		s.remember(rep)
	}
	s.bash = nil
}

func (s *Shell) remember(rep report) {
	if rep.state != (state{}) {
		s.state = rep.state
	}
	if filepath.IsAbs(rep.dir) {
		s.dir.Store(&rep.dir)
	}
}

// track notes a session for Close, and lets go of those in which nothing runs.
func (s *Shell) track(added *session) {
	s.sessions = append(releaseIdle(s.sessions), added)
}

// environ is the environment of a new bash. It is empty once there is state to
// restore, so that a variable that was unset stays so.
func (s *Shell) environ() []string {
	if s.state != (state{}) {
		return []string{}
	}
	env := slices.DeleteFunc(slices.Clone(s.opts.Env), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return name == "BASH_ENV" || name == "SHELLOPTS" || name == "TMOUT"
	})
	return append(env, "PWD="+s.Dir(), "TERM=dumb", "NO_COLOR=1",
		"PAGER=cat", "GIT_PAGER=cat", "GH_PAGER=cat", "MANPAGER=cat",
		"GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true", "GIT_TERMINAL_PROMPT=0", "GH_PROMPT_DISABLED=1")
}

func (s *Shell) filter(emit func([]byte)) *filter {
	var secrets []string
	if s.opts.Secrets != nil {
		secrets = s.opts.Secrets()
	}
	return newFilter(secrets, emit)
}

// logRest keeps reading what a command left running, so that it neither blocks
// nor writes into a later result. It returns the path of the log.
func (s *Shell) logRest(out *output, kind string) string {
	log := newLog(s.opts.Logs, kind)
	s.late.Go(func() {
		defer context.AfterFunc(s.closing, out.interrupt)()
		out.follow(s.filter(log.write))
		log.close()
	})
	return log.path
}
