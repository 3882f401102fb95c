package checks

import (
	"os"
	"path"
	"path/filepath"

	"rein/gate"
	"rein/gate/checks/lockfile"
	"rein/internal/text"
)

// DependenciesStale is the reason why a run with other packages than the tree's lock file names cannot verify.
const DependenciesStale gate.Code = "dependencies-stale"

// requireLocked takes back a result that was reached with other packages than a clean clone would install.
// It comes after the command, which may install them itself.
func (s *session) requireLocked(r *Result) {
	if r.Outcome == Unaffected {
		return
	}
	m := lockfile.Compare(s.space.dir, r.Dir, r.Run)
	if m == nil {
		return
	}
	r.refuse(CannotVerify, DependenciesStale, r.Name()+" ran with packages that do not match "+text.Shell(m.Lock), "then",
		gate.Detail{Label: "differences", Text: text.Some(m.Differences, 5)})
	r.problem.Files, r.Install = []string{m.Lock}, m.Install
	if dir := path.Dir(m.Lock); dir != "." {
		r.Install = "(cd " + text.Shell("./"+dir) + " && " + m.Install + ")"
	}
	label := "install the locked packages"
	if !s.space.sameInWorkTree(m.Lock) {
		label = "put this in checks.prepare, or run it with that tree checked out"
	}
	r.problem.Fixes = append([]gate.Fix{{Label: label, Command: r.Install}}, r.problem.Fixes...)
}

func (w *workspace) sameInWorkTree(file string) bool {
	here, _ := os.ReadFile(filepath.Join(w.dir, file))
	there, _ := os.ReadFile(filepath.Join(w.workTree, file))
	return string(here) == string(there)
}
