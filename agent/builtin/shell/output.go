package shell

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// maxPipe is the most that a pipe can hold.
const maxPipe = 1 << 20

// An output is the named pipe that one command writes to. Each command has its
// own, so that what one leaves running cannot write into another's result.
type output struct {
	path   string
	fd     int
	reader *os.File // owns fd
	filter *filter
	paused chan struct{}
	buf    [16 << 10]byte
}

func openOutput(f *filter) (*output, error) {
	path, err := filepath.Abs(filepath.Join(os.TempDir(), "rein-"+rand.Text()))
	if err != nil {
		return nil, err
	}
	if err := unix.Mkfifo(path, 0o600); err != nil {
		return nil, &os.PathError{Op: "mkfifo", Path: path, Err: err}
	}
	o := &output{path: path, filter: f, paused: make(chan struct{})}
	if o.fd, err = unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0); err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	o.reader = os.NewFile(uintptr(o.fd), path)
	conn, err := o.reader.SyscallConn()
	if err != nil {
		return nil, errors.Join(err, o.reader.Close(), os.Remove(path))
	}
	go func() {
		defer close(o.paused)
		// The pipe reads as ended until bash opens it, so only interrupt ends this loop.
		for conn.Read(func(uintptr) bool { n, _ := o.take(); return n > 0 }) == nil {
			continue
		}
	}()
	return o, nil
}

// take passes on some of what the pipe holds, without waiting.
func (o *output) take() (int, error) {
	n, err := unix.Read(o.fd, o.buf[:])
	if n > 0 {
		_, _ = o.filter.Write(o.buf[:n])
	}
	return n, err
}

func (o *output) interrupt() { _ = o.reader.SetReadDeadline(time.Now()) }

// finish takes what the pipe holds, without waiting for more. It reports
// whether a process can still write, in which case the caller must follow.
func (o *output) finish() (open bool) {
	o.interrupt()
	<-o.paused
	_ = os.Remove(o.path)
	defer o.filter.flush()
	for total := 0; total <= maxPipe; {
		n, err := o.take()
		if n == 0 {
			_ = o.reader.Close()
			return false
		}
		if err != nil {
			break
		}
		total += n
	}
	_ = o.reader.SetReadDeadline(time.Time{})
	return true
}

// follow reads until the pipe ends or is interrupted.
func (o *output) follow(f *filter) {
	_, _ = io.Copy(f, o.reader)
	f.flush()
	_ = o.reader.Close()
}
