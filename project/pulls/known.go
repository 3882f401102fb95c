package pulls

import (
	"encoding/json"
	"os"
	"path/filepath"

	"rein/gate"
	"rein/gate/forge/api"
	"rein/internal/state"
	"rein/project"
)

// A Known is a pull request as this clone last saw it.
type Known struct {
	api.Pull
	Kind   api.Kind `json:"kind,omitempty"`
	Remote string   `json:"remote"`
	// IsGuessed is set where no forge has described it, so that its Target is only the default branch.
	IsGuessed bool `json:"guessed,omitempty"`
	// Read is the version that the user was last shown.
	Read reading `json:"read,omitzero"`
}

type reading struct {
	Commit gate.ID `json:"commit"`
	Target string  `json:"target"`
}

func knownFile(p *project.Project) string { return filepath.Join(p.Repo.StateDir(), "pulls.v1.json") }

// Recall returns the pull requests that this clone has seen, by number. It uses no network.
func Recall(p *project.Project) (known map[int]Known) {
	data, _ := os.ReadFile(knownFile(p))
	if json.Unmarshal(data, &known) != nil || known == nil {
		return map[int]Known{}
	}
	return known
}

func editKnown(p *project.Project, edit func(map[int]Known)) error {
	unlock, err := state.Lock(knownFile(p)+".lock", 0o600)
	if err != nil {
		return err
	}
	defer unlock()
	known := Recall(p)
	edit(known)
	return state.WriteJSON(knownFile(p), known, 0o600)
}

// learn stores what is new about a pull request, and keeps what the user has read of it.
func learn(known map[int]Known, k Known) {
	if old := known[k.Number]; old.Remote == k.Remote {
		k.Read = old.Read
	}
	known[k.Number] = k
}
