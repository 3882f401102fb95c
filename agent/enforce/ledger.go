package enforce

import (
	"path/filepath"

	"rein/gate/guard/ledger"
	"rein/gate/guard/queue"
	"rein/internal/process"
	"rein/project/identity"
)

// Ledger returns the user's ledger, which lies where the guard protects it.
func Ledger() (ledger.Ledger, error) {
	dir, err := identity.Dir()
	l := ledger.Ledger{Dir: filepath.Join(dir, "guard")}
	l.Copy = func(e ledger.Entry) error { return export(queue.Of(l), e) }
	return l, err
}

// export queues an entry for the user's collector, if they have one. A mistake in
// their settings does not end an export that has begun.
func export(q queue.Queue, e ledger.Entry) error {
	if settings, err := identity.ReadSettings(); settings.Audit.Endpoint == "" && (err == nil || !q.Exists()) {
		return nil
	}
	due, err := q.Add(e)
	if due {
		_ = process.Detach("guard", "export", "--background")
	}
	return err
}
