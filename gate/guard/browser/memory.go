package browser

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"rein/internal/state"
)

// HoldTime is how long a challenge stands after a result last showed it.
const HoldTime = 10 * time.Minute

// A Memory is what one session's browsers show. It has a file for each tab with a
// challenge, so that parallel calls need no lock.
type Memory struct{ Dir, Session string }

type hold struct {
	Challenge Challenge `json:"challenge"`
	Page      string    `json:"page"`
	Tab       string    `json:"tab"`
	Until     time.Time `json:"until"`

	file string
}

func digest(text string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(text))) }

func (m Memory) folder(c Call) string { return filepath.Join(m.Dir, digest(m.Session+"\n"+c.server)) }

// holds returns those that may be on the call's tab.
func (m Memory) holds(c Call, now time.Time) (all []hold) {
	entries, _ := os.ReadDir(m.folder(c))
	for _, e := range entries {
		h := hold{file: filepath.Join(m.folder(c), e.Name())}
		data, _ := os.ReadFile(h.file)
		if json.Unmarshal(data, &h) == nil && now.Before(h.Until) && (h.Tab == c.tab() || h.Tab == "" || c.tab() == "") {
			all = append(all, h)
		}
	}
	return all
}

// Challenge returns the challenge that a call would work on, by its own words or by the page that it acts on.
func (m Memory) Challenge(c Call, now time.Time) Challenge {
	if !c.acts() {
		return ""
	}
	if holds := m.holds(c, now); len(holds) > 0 {
		return holds[0].Challenge
	}
	return c.Challenge()
}

// Note takes in what a call has shown, and reports whether that is a new challenge.
func (m Memory) Note(c Call, v View, now time.Time) (isNew bool, err error) {
	holds := m.holds(c, now)
	if v.Challenge == "" {
		for _, h := range holds {
			if v.whole || c.leavesPage(h.Page) || v.page != "" && h.Page != "" && v.page != h.Page && !c.says("tabs") {
				err = cmp.Or(err, os.Remove(h.file))
			}
		}
		return false, err
	}
	h := hold{Challenge: v.Challenge, Page: cmp.Or(v.page, pageOf(c.address())), Tab: c.tab(), Until: now.Add(HoldTime)}
	if len(holds) > 0 {
		h.Page = cmp.Or(h.Page, holds[0].Page)
	}
	data, _ := json.Marshal(h)
	m.forgetOld(now)
	return len(holds) == 0 || holds[0].Challenge != h.Challenge, state.Write(filepath.Join(m.folder(c), digest(h.Tab)), data, 0o600)
}

// Origin returns where the browser was last seen to be, or "", given its latest call.
func (m Memory) Origin(c Call, v View, now time.Time) (string, error) {
	file := filepath.Join(m.folder(c), "origin")
	known, _ := os.ReadFile(file)
	if origin := originOf(v.page); origin != string(known) && (origin != "" || c.leavesPage("")) {
		m.forgetOld(now)
		return origin, state.Write(file, []byte(origin), 0o600)
	}
	return string(known), nil
}

func (m Memory) forgetOld(now time.Time) {
	entries, _ := os.ReadDir(m.Dir)
	for _, e := range entries {
		if info, err := e.Info(); err == nil && now.Sub(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(m.Dir, e.Name()))
		}
	}
}
