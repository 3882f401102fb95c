package git

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
)

// A Command is one run of git. Put --end-of-options before outside values.
type Command struct {
	cmd    *exec.Cmd
	stderr bytes.Buffer
}

// Command prepares git to run in the repository.
func (r *Repo) Command(args ...string) *Command { return NewCommand(r.dir, r.env, args...) }

// NewCommand prepares git to run in dir, which need not be a repository yet.
func NewCommand(dir string, env []string, args ...string) *Command {
	c := &Command{cmd: exec.Command("git", args...)}
	c.cmd.Dir, c.cmd.Env, c.cmd.Stderr = dir, slices.Clip(env), &c.stderr
	return c
}

// write prepares a change to rein's own refs or files. The user's hooks have no
// say in it, and in its own process group it outlives a signal to rein, so it
// leaves no lock behind.
func (r *Repo) write(args ...string) *Command {
	c := r.Command(append([]string{"-c", "core.hooksPath=/dev/null"}, args...)...)
	c.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return c
}

// With adds environment variables.
func (c *Command) With(env ...string) *Command {
	c.cmd.Env = append(c.cmd.Env, env...)
	return c
}

// Input sets standard input.
func (c *Command) Input(data []byte) *Command {
	c.cmd.Stdin = bytes.NewReader(data)
	return c
}

// Run waits for git and drops its output.
func (c *Command) Run() error { return c.explain(c.cmd.Run()) }

// Stream runs git with the given output, so that it can see a terminal there.
func (c *Command) Stream(stdout, stderr io.Writer) error {
	c.cmd.Stdout, c.cmd.Stderr = stdout, stderr
	return c.Run()
}

// Output returns standard output.
func (c *Command) Output() ([]byte, error) {
	out, err := c.cmd.Output()
	return out, c.explain(err)
}

// Line returns standard output without its final newline.
func (c *Command) Line() (string, error) {
	out, err := c.Output()
	return strings.TrimSuffix(string(out), "\n"), err
}

// ids returns the object ids that git prints.
func (c *Command) ids() ([]ID, error) {
	out, err := c.Output()
	return splitIDs(string(out)), err
}

func splitIDs(s string) []ID {
	var ids []ID
	for f := range strings.FieldsSeq(s) {
		ids = append(ids, ID(f))
	}
	return ids
}

// splitNUL splits the output of -z, in which every field ends with a NUL.
func splitNUL(out []byte) []string {
	f := strings.Split(string(out), "\x00")
	return f[:len(f)-1]
}

// An Error is a run of git that failed.
type Error struct {
	Name   string // the subcommand
	Status int
	Stderr string
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s: exit status %d", e.Name, e.Status)
	}
	return fmt.Sprintf("git %s: %s", e.Name, e.Stderr)
}

func (c *Command) explain(err error) error {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return err
	}
	args := c.cmd.Args[1:]
	for args[0] == "-c" {
		args = args[2:]
	}
	return &Error{Name: args[0], Status: exit.ExitCode(), Stderr: strings.TrimSpace(c.stderr.String())}
}

// saidNo reports git's exit status 1, which many commands use as an answer.
func saidNo(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Status == 1
}

// A pipe is a git process that stays open and answers one request at a time.
type pipe struct {
	mu      sync.Mutex
	command *Command
	in      io.WriteCloser
	out     *bufio.Reader
	closer  io.Closer
	// outdated makes the next request start a new process.
	outdated atomic.Bool
}

// ask sends the request and lets read consume the whole answer. After any error
// the process is ended, since the rest of its output can no longer be trusted.
func (p *pipe) ask(start func() *Command, request []byte, read func(*bufio.Reader) error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.start(start); err != nil {
		return err
	}
	// A failed write shows as a failed read. Only a request that may not fit
	// in the pipe's buffer has to be written while the answer is read.
	if in := p.in; len(request) < 4096 {
		_, _ = in.Write(request)
	} else {
		go func() { _, _ = in.Write(request) }()
	}
	err := read(p.out)
	if err != nil {
		if died := p.end(); died != nil && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)) {
			return died
		}
	}
	return err
}

// warm starts the process ahead of its first request, which reports any failure.
func (p *pipe) warm(start func() *Command) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = p.start(start)
}

func (p *pipe) start(command func() *Command) error {
	if p.outdated.Swap(false) {
		p.release()
	}
	if p.command != nil {
		return nil
	}
	c := command()
	in, err := c.cmd.StdinPipe()
	if err != nil {
		return err
	}
	out, err := c.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := c.cmd.Start(); err != nil {
		return err
	}
	p.command, p.in, p.closer, p.out = c, in, out, bufio.NewReaderSize(out, 64<<10)
	return nil
}

func (p *pipe) end() error {
	c := p.command
	if c == nil {
		return nil
	}
	p.command = nil
	_ = p.in.Close()
	_ = p.closer.Close()
	return c.explain(c.cmd.Wait())
}

func (p *pipe) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.release()
}

// release does not wait for the process, which has nothing left to do but exit.
func (p *pipe) release() {
	if c := p.command; c != nil {
		p.command = nil
		_ = p.in.Close()
		go func() { _ = c.cmd.Wait() }()
	}
}
