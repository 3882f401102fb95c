package guard

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"rein/gate"
)

// maxPicked is how many of the files that searches and wildcards pick are listed as at risk.
const maxPicked = 20_000

// A stake is a file or a folder whose content the call would remove or replace.
type stake struct {
	path  string
	picks func(root, file string) bool // nil for all of it
}

// risk notes a stake. It does not look at the disk.
func (s *scope) risk(path string, picks func(root, file string) bool) {
	if s.place != here || strings.Contains(path, unknown) {
		return
	}
	if _, inProject := under(s.project, path); inProject || !s.isDisposable(path) {
		s.stakes = append(s.stakes, stake{path, picks})
	}
}

// riskPicked notes the files that a search has picked.
func (s *scope) riskPicked(found *selection) {
	for _, root := range found.roots {
		s.risk(root, found.orAll())
	}
}

// atRisk lists the stakes. To list picked files takes a walk, which only a stopped call pays for.
func (j *judge) atRisk(action gate.Action) []string {
	var whole, picked []string
	j.walked = 0
	for _, stake := range j.stakes {
		switch {
		case stake.picks == nil:
			whole = append(whole, stake.path)
		case action != gate.Allow:
			picked = append(picked, j.picked(stake, maxPicked-len(picked))...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(append(whole, picked...))))
}

// maxWalked bounds the names that one call's walks look at, so that a search from the root ends in time.
const maxWalked = 200_000

func (j *judge) picked(from stake, most int) (files []string) {
	_ = filepath.WalkDir(from.path, func(path string, entry fs.DirEntry, err error) error {
		j.walked++
		_, inProject := under(j.project, path)
		switch {
		case len(files) >= most || j.walked > maxWalked:
			return fs.SkipAll
		case err != nil:
		case entry.IsDir() && !inProject && j.isDisposable(path):
			return fs.SkipDir
		case !entry.IsDir() && from.picks(from.path, path):
			files = append(files, path)
		}
		return nil
	})
	return files
}
