package risk

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A session's file holds a line for each call, which is empty for one of no note. Past
// maxSize it is cut to its latest steps, and the older ones that put a secret in a file.
const (
	maxSize     = 64 << 10
	keptSize    = maxSize / 2
	keptSteps   = 400
	keptSecrets = 50
	lifetime    = 14 * 24 * time.Hour
)

// A Memory is one session's steps. Any number of processes may use it at once. It holds
// paths and hosts, and no command's text.
type Memory struct{ file string }

// MemoryOf returns the memory of a session, in a folder that no agent can write.
func MemoryOf(dir, session string) Memory {
	return Memory{filepath.Join(dir, fmt.Sprintf("%.12x.jsonl", sha256.Sum256([]byte(session))))}
}

// Steps returns what the session has done, oldest first.
func (m Memory) Steps() []Step {
	f, err := os.Open(m.file)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	_ = syscall.Flock(int(f.Fd()), syscall.LOCK_SH)
	data, _ := io.ReadAll(f)
	return parse(data)
}

// Awaits reports whether a call may have been put to a person. It is quicker than Steps.
func (m Memory) Awaits(call string) bool {
	data, _ := os.ReadFile(m.file)
	return bytes.Contains(data, []byte(call))
}

// parse keeps no more of a run of empty steps than any window could hold.
func parse(data []byte) (steps []Step) {
	empty := 0
	for line := range bytes.Lines(data) {
		var s Step
		if empty++; len(line) > 1 && json.Unmarshal(line, &s) == nil {
			empty = 0
		}
		if empty <= packWindow+1 {
			steps = append(steps, s)
		}
	}
	return steps
}

func (s Step) line() []byte {
	if s.IsZero() && s.Denied+s.Asked+s.Cleared == "" {
		return []byte("\n")
	}
	data, _ := json.Marshal(s, jsontext.AllowInvalidUTF8(true))
	return append(data, '\n')
}

// Add remembers a step.
func (m Memory) Add(s Step) error {
	f, err := os.OpenFile(m.file, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		m.forgetOld()
		if err = os.MkdirAll(filepath.Dir(m.file), 0o700); err == nil {
			f, err = os.OpenFile(m.file, os.O_RDWR|os.O_CREATE, 0o600)
		}
	}
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	size, err := f.Seek(0, io.SeekEnd)
	if err == nil {
		_, err = f.Write(s.line())
	}
	if err != nil || size < maxSize {
		return err
	}
	data, err := io.ReadAll(io.NewSectionReader(f, 0, 1<<30))
	if err != nil {
		return err
	}
	// Cut short by a kill, this repeats old steps, which only makes the guard warier.
	data = shorten(parse(data))
	_, err = f.WriteAt(data, 0)
	return errors.Join(err, f.Truncate(int64(len(data))))
}

func shorten(steps []Step) (data []byte) {
	tainting := map[int]bool{}
	for _, chain := range follow(steps) {
		for _, i := range chain {
			tainting[i] = true
		}
	}
	secrets := 0
	for i := len(steps) - 1; i >= 0 && len(data) < maxSize*3/4; i-- {
		recent := len(steps)-i <= keptSteps && len(data) < keptSize
		if !recent && tainting[i] {
			secrets++
		}
		if recent || tainting[i] && secrets <= keptSecrets {
			data = append(steps[i].line(), data...)
		}
	}
	return data
}

func (m Memory) forgetOld() {
	entries, _ := os.ReadDir(filepath.Dir(m.file))
	for _, e := range entries {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > lifetime {
			_ = os.Remove(filepath.Join(filepath.Dir(m.file), e.Name()))
		}
	}
}
