package pulls

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"time"

	"rein/gate"
	"rein/gate/forge/api"
	"rein/internal/state"
	"rein/notes"
)

// recently is how far back a first sync looks for pull requests that have been merged or closed.
const recently = 14 * 24 * time.Hour

// A memory is what the last sync knew. It spares requests about pull requests that have not
// changed. Without it, a sync reads them all again, and comes to the same records.
type memory struct {
	// Whose changes with the remote, the witness's key and the list of people. Each may give old reviews a new meaning.
	Whose   string         `json:"whose"`
	Settled time.Time      `json:"settled"`
	Pulls   map[int]*known `json:"pulls"` // those that are open, or still to be read
	Merged  []merge        `json:"merged"`
	// Trees holds, for each pull request, those with witnessed records in the notes tree Records.
	Trees   map[int][]gate.ID `json:"trees"`
	Records gate.ID           `json:"records"`

	stored []byte
}

// known is one pull request, as it was last seen.
type known struct {
	api.Pull
	IsRead  bool    `json:"read"` // its reviews are witnessed
	Skipped []Event `json:"skipped,omitempty"`
	// Standing is the verdict that the facts named by Judged gave, and Posted what the forge shows for Head.
	Judged   string      `json:"judged,omitempty"`
	Standing standing    `json:"standing"`
	Posted   *api.Status `json:"posted,omitempty"`
}

type merge struct {
	Number int       `json:"number"`
	Head   gate.ID   `json:"head"`
	At     time.Time `json:"at"`
}

func recall(file, whose string) *memory {
	var m memory
	data, _ := os.ReadFile(file)
	err := json.Unmarshal(data, &m)
	isSound := err == nil && m.Pulls != nil && m.Trees != nil
	for _, k := range m.Pulls {
		isSound = isSound && k != nil
	}
	if !isSound || m.Whose != whose {
		return &memory{Whose: whose, Pulls: map[int]*known{}, Trees: map[int][]gate.ID{}}
	}
	m.stored = data
	return &m
}

func (m *memory) save(file string) error {
	data, err := json.Marshal(m)
	if err != nil || bytes.Equal(data, m.stored) {
		return err
	}
	return state.Write(file, data, 0o600)
}

// note takes in a pull request whose reviews may have changed.
func (m *memory) note(pull api.Pull) {
	k := m.Pulls[pull.Number]
	if k == nil || k.Head != pull.Head {
		k = &known{}
	}
	k.Pull, k.IsRead, m.Pulls[pull.Number] = pull, false, k
	isStale := func(old merge) bool { return old.Number == pull.Number || pull.Updated.Sub(old.At) > 2*recently }
	if pull.State == api.Merged {
		m.Merged = append(slices.DeleteFunc(m.Merged, isStale), merge{pull.Number, pull.Head, pull.MergedAt})
	}
}

// index finds the witnessed records that are new since the last look.
func (m *memory) index(store *notes.Store) error {
	added, records, err := store.Since(m.Records)
	if err != nil {
		return err
	}
	for _, e := range added {
		if e.State == notes.Valid && e.IsWitnessed() && !slices.Contains(m.Trees[e.Click.Pull], e.Tree) {
			m.Trees[e.Click.Pull] = append(m.Trees[e.Click.Pull], e.Tree)
		}
	}
	m.Records = records
	return nil
}

// where lists some of the pull requests, by their numbers.
func (m *memory) where(keep func(*known) bool) (some []*known) {
	for _, k := range m.Pulls {
		if keep(k) {
			some = append(some, k)
		}
	}
	slices.SortFunc(some, func(a, b *known) int { return a.Number - b.Number })
	return some
}
