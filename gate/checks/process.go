package checks

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"rein/gate/checks/clean"
	"rein/gate/checks/outcome"
	"rein/internal/process"
)

// An ending is how one command went.
type ending struct {
	outcome.Report
	status      int
	timedOut    bool
	took        time.Duration
	log, digest string
}

// shell runs a command to its end, and leaves none of its processes behind.
//
// If while is not nil it runs beside the command, which is stopped when it
// returns. Its context ends when the command does.
func (s *session) shell(ctx context.Context, dir string, env []string, command string, while func(context.Context)) (ending, error) {
	return s.shellInto(ctx, &outcome.Reader{}, dir, env, command, while)
}

// shellInto is shell with a given reader of the output.
func (s *session) shellInto(
	ctx context.Context, reader *outcome.Reader, dir string, env []string, command string, while func(context.Context),
) (e ending, err error) {
	log, err := newLog(clean.StateDir(s.Repo))
	if err != nil {
		return e, err
	}
	defer log.discard()
	sinks := []io.Writer{log, reader}
	if s.Output != nil {
		sinks = append(sinks, s.Output)
	}
	limited, cancel := context.WithTimeout(ctx, time.Duration(s.Checks.Timeout))
	defer cancel()
	start := time.Now()
	if e.status, err = runGroup(limited, dir, env, command, io.MultiWriter(sinks...), while); err != nil || ctx.Err() != nil {
		return e, errors.Join(err, ctx.Err())
	}
	e.took, e.timedOut = time.Since(start), limited.Err() != nil && e.status < 0
	e.Report = reader.Report(e.status, func(program string) bool { return installed(dir, env, program) })
	e.log, e.digest, err = log.keep()
	return e, err
}

// runGroup returns the exit code, or -1 if it had to stop the command.
func runGroup(ctx context.Context, dir string, env []string, command string, output io.Writer, while func(context.Context)) (int, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer func() { _ = r.Close() }()
	// With -e and pipefail, no part of a list or pipeline can fail unseen. In a
	// session of its own it has no terminal, so a prompt fails rather than waits.
	cmd := exec.Command("bash", "-e", "-o", "pipefail", "-c", command)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = dir, env, w, w, &syscall.SysProcAttr{Setsid: true}
	release, err := process.StartTethered(cmd)
	if _ = w.Close(); err != nil {
		return 0, err
	}
	defer release()
	running, stop := context.WithCancel(ctx)
	defer stop()
	copied := make(chan error, 1)
	go func() {
		_, err := io.Copy(output, r)
		if copied <- err; err != nil {
			stop()
		}
	}()
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
		stop()
	}()
	if while != nil {
		while(running)
		stop()
	}
	<-running.Done()
	status := -1
	select {
	case <-exited:
		if status = cmd.ProcessState.ExitCode(); status < 0 {
			wait, _ := cmd.ProcessState.Sys().(syscall.WaitStatus)
			status = 128 + int(wait.Signal())
		}
	default:
	}
	process.StopGroup(cmd.Process.Pid, func(deadline time.Time) {
		// The output ends when the last process is gone, but a daemon that left the
		// group may hold it open for ever.
		_ = r.SetReadDeadline(deadline)
		err = <-copied
	})
	if <-exited; errors.Is(err, os.ErrDeadlineExceeded) {
		err = nil
	}
	return status, err
}

func installed(dir string, env []string, program string) bool {
	folders := filepath.SplitList(getenv(env, "PATH"))
	if filepath.Base(program) != program {
		folders = []string{""}
	}
	return slices.ContainsFunc(folders, func(folder string) bool {
		file := filepath.Join(folder, program)
		if !filepath.IsAbs(file) {
			file = filepath.Join(dir, file)
		}
		_, err := exec.LookPath(file)
		return err == nil
	})
}
