package asked

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"rein/internal/disk"
	"rein/internal/git"
	"rein/internal/state"
	"rein/project"
)

const (
	maxAge  = 30 * 24 * time.Hour
	maxSize = 1 << 20
)

type kind string

const (
	prompted  kind = "prompt"
	edited    kind = "edit"
	started   kind = "start"
	stopped   kind = "stop"
	committed kind = "commit"
)

// An event is one line of the log.
type event struct {
	Kind     kind      `json:"kind"`
	Time     time.Time `json:"time"`
	Session  string    `json:"session,omitempty"`
	WorkTree string    `json:"in"`

	Agent   string          `json:"agent,omitempty"`
	Text    string          `json:"text,omitempty"`
	Files   []string        `json:"files,omitempty"`
	Changed project.Changes `json:"changed,omitempty"`
	// IsPartial is set where the files are not all listed.
	IsPartial bool    `json:"partial,omitzero"`
	Commit    *commit `json:"commit,omitempty"`
}

type commit struct {
	Authorship string `json:"authorship"`
	Branch     string `json:"branch"`
	Parent     git.ID `json:"parent"`
	Tree       git.ID `json:"tree"`
	// Replaces holds the authorships of the commits that a reset took away before it.
	Replaces []string `json:"replaces,omitempty"`
}

// digest is a short stand-in for a name that is only ever compared.
func digest(name string) string {
	if name == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:6])
}

// A log is the path of one user's events, which all of a repository's worktrees share.
type log string

func logOf(stateDir string) log {
	return log(filepath.Join(stateDir, fmt.Sprintf("asked-%d.v1.jsonl", os.Getuid())))
}

func (l log) exists() bool { return disk.Exists(string(l)) }

// continueWith adds an event that means nothing without an earlier prompt.
func (l log) continueWith(e *event) error {
	if !l.exists() {
		return nil
	}
	return l.add(e)
}

func (l log) add(e *event) error {
	line, err := json.Marshal(e, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	// The folder may be shared with other users of the repository, and the file is not.
	if err := os.MkdirAll(filepath.Dir(string(l)), 0o777); err != nil {
		return err
	}
	unlock, err := state.LockWithin(string(l)+".lock", 0o600, time.Second)
	if err != nil {
		return err
	}
	defer unlock()
	if err := state.Append(string(l), append(line, '\n'), 0o600); err != nil || !l.isOverdue(e.Time) {
		return err
	}
	return l.trim(e.Time)
}

// isOverdue allows a day's grace, so that the log is not rewritten for every event that expires.
func (l log) isOverdue(now time.Time) bool {
	f, err := os.Open(string(l))
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	if info, err := f.Stat(); err != nil || info.Size() > maxSize {
		return err == nil
	}
	line, _ := bufio.NewReader(f).ReadBytes('\n')
	return parse(line, now.Add(-24*time.Hour)) == nil
}

// trim drops what has expired, and the oldest of the rest until there is room to grow.
func (l log) trim(now time.Time) error {
	data, err := os.ReadFile(string(l))
	if err != nil {
		return err
	}
	for line := range bytes.Lines(data) {
		if len(data) <= maxSize*3/4 && parse(line, now) != nil {
			break
		}
		data = data[len(line):]
	}
	return state.Write(string(l), data, 0o600)
}

func (l log) read(now time.Time) (events []*event, err error) {
	data, err := os.ReadFile(string(l))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for line := range bytes.Lines(data) {
		if e := parse(line, now); e != nil {
			events = append(events, e)
		}
	}
	return events, err
}

// parse returns nil for a line that is damaged or has expired.
func parse(line []byte, now time.Time) *event {
	var e event
	if json.Unmarshal(line, &e) != nil || now.Sub(e.Time) > maxAge || (e.Kind == committed && e.Commit == nil) {
		return nil
	}
	return &e
}
