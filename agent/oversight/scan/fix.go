package scan

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"rein/agent/client"
	"rein/internal/document"
)

// A repair takes bits out of a file's mode, or replaces one value in it.
type repair struct {
	file  *file
	clear fs.FileMode
	edit  *document.Edit
}

// replacement returns nil where there is no safer value, or its place is not certain.
func (r *Report) replacement(s *document.Value, safer string) *repair {
	if edit := s.Replace(safer); safer != "" && edit != nil {
		return &repair{file: r.fileOf(s), edit: edit}
	}
	return nil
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
	var edits []*document.Edit
	for _, finding := range findings {
		edits = append(edits, finding.repair.edit)
	}
	edited := document.Apply(f.text, edits)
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
