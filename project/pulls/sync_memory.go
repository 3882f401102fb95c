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
	// IsPosting is stored while a round changes statuses. If that round is killed, the forge may show anything.
	IsPosting bool `json:"posting,omitempty"`

	file   string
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
	// Verdicts counts the records on Head's tree. After a new one, or a review, a sync elsewhere may have changed the status.
	Verdicts int `json:"verdicts,omitempty"`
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
		return &memory{Whose: whose, Pulls: map[int]*known{}, Trees: map[int][]gate.ID{}, file: file}
	}
	if m.IsPosting {
		for _, k := range m.Pulls {
			k.Posted = nil
		}
	}
	m.file, m.stored, m.IsPosting = file, data, false
	return &m
}

func (m *memory) save() error {
	data, err := json.Marshal(m)
	if err != nil || bytes.Equal(data, m.stored) {
		return err
	}
	m.stored = data
	return state.Write(m.file, data, 0o600)
}

// startPosting comes before a status is changed. On a full disk it forgets everything, as the status must still be set.
func (m *memory) startPosting() {
	if m.IsPosting {
		return
	}
	m.IsPosting = true
	if m.save() != nil {
		m.stored = nil
		_ = os.Remove(m.file)
	}
}

// note takes in a pull request whose reviews may have changed.
func (m *memory) note(pull api.Pull) {
	k := m.Pulls[pull.Number]
	if k == nil || k.Head != pull.Head {
		k = &known{}
	}
	k.Pull, k.IsRead, k.Posted = pull, false, nil
	m.Pulls[pull.Number] = k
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
