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
	"slices"
	"strings"
	"time"

	"rein/internal/state"
)

// A session's file holds a line for each call, which is empty for one of no note. On
// passing keptSize, and past maxSize, it is cut to its latest steps, and the older ones
// that put a secret in a file.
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
	return Memory{filepath.Join(dir, fmt.Sprintf("%.12x.steps", sha256.Sum256([]byte(session))))}
}

// Steps returns what the session has done, oldest first.
func (m Memory) Steps() []*Step {
	f, err := os.Open(m.file)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	_ = state.LockOpenToRead(f)
	steps, _ := read(f)
	return steps
}

// Awaits reports whether a call may have been put to a person. It is quicker than Steps.
func (m Memory) Awaits(call string) bool {
	data, _ := os.ReadFile(m.file)
	return bytes.Contains(data, []byte(call))
}

// parse keeps no more of a run of empty steps than any window could hold.
func parse(data string) []*Step {
	steps, nothing, empty := make([]*Step, 0, strings.Count(data, "\n")), &Step{}, 0
	for line := range strings.Lines(data) {
		if s := parseLine(line); s != nil {
			steps, empty = append(steps, s), 0
		} else if empty++; empty <= packWindow+1 {
			steps = append(steps, nothing)
		}
	}
	return steps
}

// read returns the steps in a file that the caller has locked.
func read(f *os.File) ([]*Step, error) {
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	_, err = f.ReadAt(data, 0)
	return parse(string(data)), err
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
	if err := state.LockOpen(f); err != nil {
		return err
	}
	line := s.line()
	size, err := f.Seek(0, io.SeekEnd)
	if err == nil {
		_, err = f.Write(line)
	}
	if passing := size < keptSize && size+int64(len(line)) >= keptSize; err != nil || !passing && size < maxSize {
		return err
	}
	steps, err := read(f)
	if err != nil {
		return err
	}
	// Cut short by a kill, this repeats old steps, which only makes the guard warier.
	data := shorten(steps)
	_, err = f.WriteAt(data, 0)
	return errors.Join(err, f.Truncate(int64(len(data))))
}

func shorten(steps []*Step) []byte {
	tainting := map[int]bool{}
	for _, chain := range follow(steps) {
		for _, i := range chain {
			tainting[i] = true
		}
	}
	var kept [][]byte
	size, secrets := 0, 0
	for i := len(steps) - 1; i >= 0 && size < maxSize*3/4; i-- {
		recent := len(steps)-i <= keptSteps && size < keptSize
		if !recent && tainting[i] {
			secrets++
		}
		if recent || tainting[i] && secrets <= keptSecrets {
			line := steps[i].line()
			kept, size = append(kept, line), size+len(line)
		}
	}
	slices.Reverse(kept)
	return bytes.Join(kept, nil)
}

func (m Memory) forgetOld() {
	entries, _ := os.ReadDir(filepath.Dir(m.file))
	for _, e := range entries {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > lifetime {
			_ = os.Remove(filepath.Join(filepath.Dir(m.file), e.Name()))
		}
	}
}
