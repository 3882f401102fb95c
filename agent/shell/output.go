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
	writer int      // keeps the pipe from ending before bash has opened it
	filter *filter
	paused chan struct{}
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
	if o.writer, err = unix.Open(path, unix.O_WRONLY|unix.O_CLOEXEC, 0); err != nil {
		return nil, errors.Join(err, o.reader.Close(), os.Remove(path))
	}
	go func() {
		defer close(o.paused)
		_, _ = io.Copy(f, o.reader)
	}()
	return o, nil
}

func (o *output) interrupt() { _ = o.reader.SetReadDeadline(time.Now()) }

// finish takes what the pipe holds, without waiting for more. It reports
// whether a process can still write, in which case the caller must follow.
func (o *output) finish() (open bool) {
	o.interrupt()
	<-o.paused
	_ = os.Remove(o.path)
	_ = unix.Close(o.writer)
	defer o.filter.flush()
	var buf [4096]byte
	for total := 0; total <= maxPipe; {
		n, err := unix.Read(o.fd, buf[:])
		if n == 0 {
			_ = o.reader.Close()
			return false
		}
		if err != nil {
			break
		}
		_, _ = o.filter.Write(buf[:n])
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
