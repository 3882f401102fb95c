package queue

import (
	"encoding/json"
	"os"
	"path/filepath"

	fastjson "github.com/go-json-experiment/json"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/state"
)

// A memory keeps, between runs, the answers that take git long to find. Losing it costs only time.
type memory struct {
	repo    *git.Repo
	known   map[string]facts
	changed bool
}

// facts are about one branch's commits, on one base.
type facts struct {
	Size *git.LineTotal `json:"size,omitempty"`
	// LandedOn is a tip of the target that has the branch's work.
	LandedOn gate.ID `json:"landed_on,omitempty"`
	// Searched is the tip up to which the target's history was searched for the branch's landing.
	Searched   gate.ID `json:"searched,omitempty"`
	SearchedAt int64   `json:"searched_at,omitempty"` // when that commit was made
	Found      bool    `json:"found,omitempty"`
}

func memoryFile(repo *git.Repo) string { return filepath.Join(repo.StateDir(), "queue.v1.json") }

func recall(repo *git.Repo) *memory {
	m := &memory{repo: repo}
	data, _ := os.ReadFile(memoryFile(repo))
	if fastjson.Unmarshal(data, &m.known) != nil || m.known == nil {
		m.known = map[string]facts{}
	}
	return m
}

func keyOf(b *branch) string { return string(b.base.ID + " " + b.tip().ID) }

func (m *memory) of(b *branch) facts { return m.known[keyOf(b)] }

func (m *memory) update(b *branch, change func(*facts)) {
	f := m.of(b)
	change(&f)
	m.known[keyOf(b)], m.changed = f, true
}

func (m *memory) hasLanded(b *branch) bool { return m.of(b).LandedOn == b.target.ref.ID }

func (m *memory) setLanded(b *branch) { m.update(b, func(f *facts) { f.LandedOn = b.target.ref.ID }) }

func (m *memory) setSearched(b *branch, tipTime int64, found bool) {
	m.update(b, func(f *facts) { f.Searched, f.SearchedAt, f.Found = b.target.ref.ID, tipTime, found })
	if found {
		m.setLanded(b)
	}
}

// measure fills in the branches' sizes.
func (m *memory) measure(branches []*branch) error {
	var unmeasured []*branch
	var pairs [][2]gate.ID
	for _, b := range branches {
		if size := m.of(b).Size; size != nil {
			b.size = *size
		} else {
			unmeasured, pairs = append(unmeasured, b), append(pairs, [2]gate.ID{b.base.Tree, b.tip().Tree})
		}
	}
	sizes, err := m.repo.LineTotals(pairs)
	for i, size := range sizes {
		unmeasured[i].size = size
		m.update(unmeasured[i], func(f *facts) { f.Size = &size })
	}
	return err
}

// save keeps what is known of the branches, and forgets the rest.
func (m *memory) save(branches []*branch) {
	if !m.changed {
		return
	}
	kept := make(map[string]facts, len(branches))
	for _, b := range branches {
		kept[keyOf(b)] = m.of(b)
	}
	if data, err := json.Marshal(kept); err == nil {
		_ = state.Write(memoryFile(m.repo), data, 0o600)
	}
}
