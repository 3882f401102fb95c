package shell

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A capture keeps the head and tail of some text, and all of it in a log once it is too long.
type capture struct {
	max        int
	logs       string
	head, tail []byte
	total      int64
	spill      *log
}

func (c *capture) write(text []byte) {
	c.total += int64(len(text))
	if c.spill == nil && c.total > int64(c.max) {
		c.spill = newLog(c.logs, "output")
		c.spill.write(c.head)
	}
	if c.spill != nil {
		c.spill.write(text)
	}
	c.head = append(c.head, text[:min(len(text), c.max-len(c.head))]...)
	c.tail = append(c.tail, text...)
	if len(c.tail) > 2*c.max {
		c.tail = append(c.tail[:0], c.tail[len(c.tail)-c.max:]...)
	}
}

func (c *capture) finish() (text, spill string) {
	if c.spill == nil {
		return string(c.head), ""
	}
	c.spill.close()
	gap := fmt.Sprintf("\n[... the middle of %d bytes is left out ...]\n", c.total)
	if c.spill.err != nil {
		gap += fmt.Sprintf("[it could not be saved: %v]\n", c.spill.err)
	}
	half := max(0, c.max-len(gap)) / 2
	return strings.ToValidUTF8(string(c.head[:half])+gap+string(c.tail[len(c.tail)-half:]), ""), c.spill.path
}

// A log is a file of at most MaxLog bytes. Its failure does not stop the command.
type log struct {
	file *os.File
	path string
	size int
	err  error
}

func newLog(dir, kind string) *log {
	file, err := createLog(dir, kind)
	if err != nil {
		return &log{err: err}
	}
	return &log{file: file, path: file.Name()}
}

func (l *log) write(text []byte) {
	if l.err != nil || l.size > MaxLog {
		return
	}
	room := MaxLog - l.size
	if l.size += len(text); l.size > MaxLog {
		text = fmt.Appendf(text[:room:room], "\n[this log stops at %d MiB]\n", MaxLog>>20)
	}
	_, l.err = l.file.Write(text)
}

func (l *log) close() {
	if err := l.file.Close(); l.err == nil {
		l.err = err
	}
}

func createLog(dir, kind string) (*os.File, error) {
	if dir == "" {
		dir = os.TempDir()
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(dir, kind+time.Now().Format("-20060102-150405-")+"*.log")
}
