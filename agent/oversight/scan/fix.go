package scan

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rein/agent/client"
)

// A repair takes bits out of a file's mode, or replaces one value in it.
type repair struct {
	file       *file
	clear      fs.FileMode
	start, end int
	with       string
}

// replacement returns nil where there is no safer value, or its place is not certain.
func (s *setting) replacement(safer string) *repair {
	if safer == "" {
		return nil
	}
	if !s.file.isTOML {
		return &repair{file: s.file, start: s.start, end: s.end, with: safer}
	}
	lines := strings.SplitAfter(s.file.text, "\n")
	number := s.line() - 1
	code, _, _ := strings.Cut(lines[number], "#")
	if strings.Count(code, s.text) != 1 || !strings.Contains(code, s.name) {
		return nil
	}
	start := len(strings.Join(lines[:number], "")) + strings.Index(code, s.text)
	return &repair{file: s.file, start: start, end: start + len(s.text), with: strings.Trim(safer, `"`)}
}

// A Fixed is a finding that was put right.
type Fixed struct {
	*Finding
	Backup string `json:"backup,omitempty"` // none for a change of mode, which the message gives
}

// Fix repairs the fixable findings. A file's old content goes into the folder first.
func (r *Report) Fix(backups string) (done []Fixed, err error) {
	edits := map[*file][]*Finding{}
	var edited []*file
	for _, f := range r.Findings {
		switch p := f.repair; {
		case p == nil:
		case p.clear != 0:
			if err := clearMode(p.file.path, p.clear); err != nil {
				return done, err
			}
			done = append(done, Fixed{Finding: f})
		default:
			if edits[p.file] = append(edits[p.file], f); len(edits[p.file]) == 1 {
				edited = append(edited, p.file)
			}
		}
	}
	for _, f := range edited {
		backup, err := f.edit(edits[f], backups)
		if err != nil {
			return done, fmt.Errorf("%s: %w", f.shown, err)
		}
		for _, finding := range edits[f] {
			done = append(done, Fixed{finding, backup})
		}
	}
	return done, nil
}

func clearMode(path string, bits fs.FileMode) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	return os.Chmod(path, info.Mode()&^bits)
}

func (f *file) edit(findings []*Finding, backups string) (backup string, err error) {
	edited := f.text
	for _, finding := range slices.SortedFunc(slices.Values(findings), func(a, b *Finding) int { return cmp.Compare(b.repair.start, a.repair.start) }) {
		edited = edited[:finding.repair.start] + finding.repair.with + edited[finding.repair.end:]
	}
	_, err = client.Rewrite(f.path, func(old string) (string, error) {
		if old == edited { // through another link to it
			return old, nil
		} else if old != f.text {
			return "", errors.New("it changed during the scan; run this again")
		}
		backup, err = f.backUp(backups)
		return edited, err
	})
	return backup, err
}

func (f *file) backUp(dir string) (string, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	// Some people keep their whole home in git.
	if err := os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600); err != nil {
		return "", err
	}
	backup, err := os.CreateTemp(dir, time.Now().Format("2006-01-02")+"-*-"+filepath.Base(f.path))
	if err != nil {
		return "", err
	}
	_, err = backup.WriteString(f.text)
	return backup.Name(), errors.Join(err, backup.Sync(), backup.Close())
}
