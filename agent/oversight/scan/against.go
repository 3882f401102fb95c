package scan

import (
	"errors"
	"io/fs"
	"path/filepath"

	"rein/gate"
	"rein/project/identity"
)

// RunAgainst scans, and compares the result with a baseline: the named file, or else the user's
// own if they have one. With save, it first writes that baseline. It returns the file that it used, if any.
func RunAgainst(scope Scope, named string, save bool) (r *Report, file string, err error) {
	if r, err = Run(scope); err != nil {
		return nil, "", err
	}
	file = named
	if file == "" {
		dir, err := identity.Dir()
		if err != nil {
			return nil, "", err
		}
		file = scope.BaselineFile(filepath.Join(dir, "scan"))
	}
	if save {
		if err := r.Baseline().Save(file); err != nil {
			return nil, "", err
		}
	}
	baseline, err := ReadBaseline(file)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && named == "":
		return r, "", nil
	case missing:
		return nil, "", gate.Usagef("there is no baseline in %s; a person makes one with --save-baseline", named)
	case err != nil:
		return nil, "", err
	}
	r.Compare(baseline)
	return r, file, nil
}
