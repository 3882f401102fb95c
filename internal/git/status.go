package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A Status is the work tree compared with the index and HEAD.
type Status struct {
	Head   ID
	Staged []Change // from HEAD to the index
	// Unstaged leads from the index to the files. Each New is a mode alone, since
	// the files have not been hashed.
	Unstaged  []Change
	Untracked []string // a wholly untracked folder is one entry
	Unmerged  []string
}

// StartStatus asks git what has changed, and returns a function that waits for
// the answer. In a large work tree that is long enough to do other things in.
func (r *Repo) StartStatus() func() (Status, error) {
	wait := sync.OnceValues(r.status)
	go func() { _, _ = wait() }()
	return wait
}

func (r *Repo) status() (Status, error) {
	var s Status
	if r.WorkTree == "" {
		return s, ErrNoWorkTree
	}
	out, err := r.Command("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
		"--untracked-files=normal", "--ignore-submodules=dirty").Output()
	for _, line := range splitNUL(out) {
		switch line[0] {
		case '#':
			if id, ok := strings.CutPrefix(line, "# branch.oid "); ok {
				s.Head, _ = ParseID(id)
			}
		case '?':
			s.Untracked = append(s.Untracked, line[2:])
		case 'u':
			s.Unmerged = append(s.Unmerged, strings.SplitN(line, " ", 11)[10])
		case '1':
			// 1 XY submodule modeHEAD modeIndex modeFile idHEAD idIndex path
			f := strings.SplitN(line, " ", 9)
			indexed := version(f[4], f[7])
			if f[1][0] != '.' {
				s.Staged = append(s.Staged, Change{Path: f[8], Old: version(f[3], f[6]), New: indexed})
			}
			if f[1][1] != '.' {
				s.Unstaged = append(s.Unstaged, Change{Path: f[8], Old: indexed, New: version(f[5], "")})
			}
		}
	}
	if err != nil {
		return s, err
	}
	hidden, err := r.inPlaceOf(s.Unstaged)
	s.Untracked = append(s.Untracked, hidden...)
	return s, err
}

// inPlaceOf lists the folders of new files that have taken the names of deleted
// files. Git's status leaves those out.
func (r *Repo) inPlaceOf(changes []Change) ([]string, error) {
	var folders []string
	for _, c := range changes {
		if c.New != "" {
			continue
		}
		if info, err := os.Lstat(filepath.Join(r.WorkTree, c.Path)); err == nil && info.IsDir() {
			folders = append(folders, c.Path+"/")
		}
	}
	if len(folders) == 0 {
		return nil, nil
	}
	files, err := r.Untracked(nil, folders...)
	return slices.DeleteFunc(folders, func(folder string) bool {
		return !slices.ContainsFunc(files, func(file string) bool { return strings.HasPrefix(file, folder) })
	}), err
}
