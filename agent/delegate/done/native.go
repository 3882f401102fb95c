package done

import (
	"fmt"
	"path/filepath"
	"slices"

	"rein/internal/config"
	"rein/internal/disk"
	"rein/project"
	"rein/trail/plan"
)

// A list is the file that names work in several repositories.
type list struct {
	Repository []struct {
		Path   string `toml:"path"`
		Branch string `toml:"branch"`
		Target string `toml:"target"`
	} `toml:"repository"`
}

func parseList(file string, data []byte) (parts []*Part, err error) {
	var l list
	if err := config.Decode(file, data, &l); err != nil {
		return nil, err
	}
	for i, entry := range l.Repository {
		if entry.Path == "" || entry.Branch == "" {
			return nil, &config.Error{File: file, Message: fmt.Sprintf("repository %d needs a path and a branch", i+1)}
		}
		parts = append(parts, &Part{Top: entry.Path, Branch: entry.Branch, Target: entry.Target})
	}
	if len(parts) == 0 {
		return nil, &config.Error{File: file, Message: "it lists no [[repository]]"}
	}
	return parts, nil
}

// Listed returns the work that a file lists. Its paths start from its own folder.
func Listed(file string) (*Work, error) {
	data, err := config.ReadFile(file)
	if err != nil {
		return nil, Error(err.Error())
	}
	parts, err := parseList(file, data)
	if err != nil {
		return nil, err
	}
	name, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	w := &Work{Name: disk.Resolve(name), Parts: parts}
	var seen [][2]string
	for _, part := range parts {
		if part.Top, err = plan.RepoDir(filepath.Dir(name), part.Top); err != nil {
			return nil, &config.Error{File: file, Message: err.Error()}
		}
		place, ok := project.Find(part.Top)
		if !ok {
			return nil, &config.Error{File: file, Message: part.Top + " is not a git work tree"}
		}
		state := disk.Resolve(place.StateDir())
		if slices.Contains(seen, [2]string{state, part.Branch}) {
			return nil, &config.Error{File: file, Message: "it lists " + part.Branch + " of " + part.Top + " twice"}
		}
		seen = append(seen, [2]string{state, part.Branch})
	}
	w.stateDir = seen[0][0]
	begun, err := unfinished(w.stateDir, w.Name)
	if begun != nil {
		w.keepTips(begun.Parts)
	}
	return w, err
}
