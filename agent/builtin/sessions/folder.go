package sessions

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rein/gate"
	"rein/internal/text"
	"rein/project"
	"rein/project/identity"
)

const (
	suffix      = ".jsonl.zst"
	traceSuffix = ".trace.zst"
)

// An Error is a session that cannot be opened, for a reason that the user can act on.
type Error string

func (e Error) Error() string { return string(e) }

// A Folder holds sessions. No link in Name can lead out of Top.
type Folder struct{ Top, Name string }

// FolderFor returns the folder for work in dir: its project's, or else the user's.
func FolderFor(dir string) (Folder, error) {
	if place, ok := project.Find(dir); ok {
		return Folder{place.Top, gate.Dir + "/sessions"}, nil
	}
	data, err := identity.DataDir()
	return Folder{data, "sessions"}, err
}

// Path returns where a session is stored.
func (f Folder) Path(id string) string { return filepath.Join(f.Top, f.Name, id+suffix) }

// Logs returns the folder for a session's long output.
func (f Folder) Logs(id string) string { return filepath.Join(f.Top, f.Name, id+".logs") }

// NewID returns an id that sorts by time.
func NewID(now time.Time) string {
	return now.UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:6])
}

func (f Folder) open(file string, flag int) (*os.File, error) {
	if flag&os.O_CREATE == 0 {
		root, err := os.OpenRoot(f.Top)
		if err != nil {
			return nil, err
		}
		defer func() { _ = root.Close() }()
		return root.OpenFile(f.Name+"/"+file, flag, 0)
	}
	if err := os.MkdirAll(f.Top, 0o700); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(f.Top)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	if ignore, _ := root.ReadFile(f.Name + "/.gitignore"); string(ignore) != "*\n" {
		if err := errors.Join(root.MkdirAll(filepath.Dir(f.Name), 0o777), root.MkdirAll(f.Name, 0o700), root.WriteFile(f.Name+"/.gitignore", []byte("*\n"), 0o600)); err != nil {
			return nil, err
		}
	}
	return root.OpenFile(f.Name+"/"+file, flag, 0o600)
}

// IDs returns the sessions' ids, oldest first.
func (f Folder) IDs() (ids []string, err error) {
	entries, err := os.ReadDir(filepath.Join(f.Top, f.Name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, e := range entries {
		if id, ok := strings.CutSuffix(e.Name(), suffix); ok && e.Type().IsRegular() {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// Find returns the id that is, starts with or ends with the word.
func (f Folder) Find(word string) (string, error) {
	ids, err := f.IDs()
	if err != nil || slices.Contains(ids, word) {
		return word, err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool {
		return word == "" || !strings.HasPrefix(id, word) && !strings.HasSuffix(id, word)
	})
	switch len(ids) {
	case 0:
		return "", Error(fmt.Sprintf("there is no session %q here; see: rein agent sessions", word))
	case 1:
		return ids[0], nil
	default:
		return "", Error(fmt.Sprintf("%q could mean %s", word, text.Some(ids, 5)))
	}
}

// A Summary is a session in a list.
type Summary struct {
	ID      string    `json:"id"`
	Title   string    `json:"title"`
	Dir     string    `json:"dir"`
	Model   string    `json:"model"` // the one that it started with
	Updated time.Time `json:"updated"`
	File    string    `json:"file"`
}

// List returns the sessions, the last used first. It reads only their headers, and
// leaves out a file that has none.
func (f Folder) List() ([]Summary, error) {
	ids, err := f.IDs()
	all := []Summary{}
	for _, id := range ids {
		if s, ok := f.summary(id); ok {
			all = append(all, s)
		}
	}
	slices.SortFunc(all, func(a, b Summary) int { return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(b.ID, a.ID)) })
	return all, err
}

func (f Folder) summary(id string) (s Summary, ok bool) {
	file, err := f.open(id+suffix, os.O_RDONLY)
	if err != nil {
		return s, false
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	for size := int64(16 << 10); err == nil && !ok && size < 4*info.Size()+64<<10; size *= 4 {
		var start []byte
		if start, err = io.ReadAll(io.NewSectionReader(file, 0, size)); err == nil {
			_, err = Scan(start, func(e Event) bool {
				if ok = e.Header != nil; ok {
					s = Summary{id, e.Header.Title, e.Header.Dir, e.Model, info.ModTime(), f.Path(id)}
				}
				return false
			})
		}
	}
	return s, ok
}
