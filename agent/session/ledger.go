package session

import (
	"path/filepath"

	"rein/gate/guard/ledger"
	"rein/internal/identity"
)

// Ledger returns the user's ledger, which lies where the guard protects it.
func Ledger() (ledger.Ledger, error) {
	dir, err := identity.Dir()
	return ledger.Ledger{Dir: filepath.Join(dir, "guard")}, err
}
