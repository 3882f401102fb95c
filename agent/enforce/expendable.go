package enforce

import (
	"path/filepath"
	"slices"

	"rein/gate"
	"rein/internal/disk"
	"rein/project"
)

// expendableFiles returns a test of whether a file is one of a trail's that rein can write again,
// in whichever work tree. It opens a repository only when asked about a file in its trail.
func expendableFiles() func(path string) bool {
	trails := map[project.Place]*trailFolder{}
	return func(path string) bool {
		place, ok := project.Find(filepath.Dir(path))
		if !ok {
			return false
		}
		if trails[place] == nil {
			trails[place] = trailFolderOf(place)
		}
		return trails[place].isExpendable(path)
	}
}

type trailFolder struct {
	place      project.Place
	policy     gate.Policy
	dir        string // "" where there is no policy
	isListed   bool
	expendable []string
}

func trailFolderOf(place project.Place) *trailFolder {
	policy, err := place.Policy()
	if policy == nil || err != nil {
		return &trailFolder{}
	}
	return &trailFolder{place: place, policy: *policy, dir: filepath.Join(place.Top, string(policy.Trail.Dir))}
}

func (t *trailFolder) isExpendable(path string) bool {
	if t.dir == "" || !disk.Holds(t.dir, path) {
		return false
	}
	if !t.isListed {
		t.isListed = true
		if p, err := t.place.Open(); err == nil {
			t.expendable = p.Trail(gate.Rules{Policy: t.policy}).Expendable()
			p.Close()
		}
	}
	name, _ := filepath.Rel(t.dir, path)
	return slices.Contains(t.expendable, name)
}
