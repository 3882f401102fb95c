// Package marks remembers what the user has read of a change, file by file, so that they need not read it again.
//
// A mark stays on this machine, and no verdict depends on it.
package marks

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/state"
	"rein/internal/text"
	"rein/project"
)

const (
	format = 1
	// mostPerFile is how many of a file's marks are kept. Reading it commit by commit makes one for each.
	mostPerFile = 100
)

// A Proof says how rein knows that the user has read something.
type Proof string

// The proofs.
const (
	Marked  Proof = "mark"
	Verdict Proof = "verdict" // they approved or rejected a change that held it
)

// A mark says that the user has read the step from one version of a file to another.
type mark struct {
	From string      `json:"from,omitempty"` // the old path, if the step moves the file
	Old  git.Version `json:"old,omitempty"`
	New  git.Version `json:"new,omitempty"`
	// Relayed is set where it was made in a coding agent's session.
	Relayed bool `json:"relayed,omitempty"`
}

type stored struct {
	V      int    `json:"v"`
	Branch string `json:"branch"`
	// Files holds each path's marks, oldest first. Paths are escaped, since JSON cannot hold every one.
	Files  map[string][]mark `json:"files"`
	Drafts Drafts            `json:"drafts,omitempty"`
}

// A Book holds the marks of one work branch. All of a repository's work trees share it.
type Book struct {
	project      *project.Project
	branch, file string
}

// Of returns the book of the branch that a change belongs to.
func Of(p *project.Project, c gate.Change) (Book, error) {
	work, err := p.Gate.WorkOf(c)
	if err != nil {
		return Book{}, err
	}
	branch := work.Origin().Branch
	name := fmt.Sprintf("%.16x.json", sha256.Sum256([]byte(branch)))
	return Book{p, branch, filepath.Join(p.Repo.StateDir(), "marks", name)}, nil
}

// Add notes that the user has read these differences.
func (b Book) Add(diffs ...git.FileDiff) error {
	isRelayed := b.project.User.Agent() != nil
	return b.edit(func(s stored) {
		files := s.Files
		for _, d := range diffs {
			m, path := mark{text.Safe(d.From), d.Old, d.New, isRelayed}, text.Safe(d.Path)
			isSame := func(old mark) bool { return old.From == m.From && old.Old == m.Old && old.New == m.New }
			others := slices.DeleteFunc(files[path], isSame)
			files[path] = append(others[max(0, len(others)+1-mostPerFile):], m)
		}
	})
}

// Clear forgets every mark of a file.
func (b Book) Clear(path string) error {
	return b.edit(func(s stored) { delete(s.Files, text.Safe(path)) })
}

func (b Book) edit(change func(stored)) error {
	unlock, err := state.Lock(filepath.Join(filepath.Dir(b.file), "lock"), 0o600)
	if err != nil {
		return err
	}
	defer unlock()
	s, err := b.read()
	if err != nil {
		return err
	}
	change(s)
	return state.WriteJSON(b.file, s, 0o600)
}

// read returns no marks with its error, so that a reader can warn and go on.
func (b Book) read() (stored, error) {
	none := stored{format, b.branch, map[string][]mark{}, Drafts{}}
	data, err := os.ReadFile(b.file)
	if errors.Is(err, fs.ErrNotExist) {
		return none, nil
	}
	if err != nil {
		return none, err
	}
	s := stored{Drafts: Drafts{}}
	err = json.Unmarshal(data, &s)
	if s.V > format {
		return none, fmt.Errorf("a newer rein wrote this branch's marks, in %s", b.file)
	}
	if err != nil || s.Files == nil || s.Drafts == nil {
		return none, fmt.Errorf("this branch's marks are damaged; to start afresh, delete %s", b.file)
	}
	return s, nil
}
