package enforce

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"rein/gate"
	"rein/gate/guard"
	"rein/gate/guard/browser"
	"rein/internal/disk"
	"rein/project/identity"
)

const (
	signInLife  = 12 * time.Hour
	maxSnapshot = 64 << 20
)

// SignIns returns the user's vault, which lies where the guard stops reads and writes.
func SignIns() (browser.Vault, error) {
	dir, err := identity.Dir()
	return browser.Vault{Dir: filepath.Join(dir, "sign-ins")}, err
}

func (s Session) browsers() (browser.Memory, error) {
	l, err := Ledger()
	return browser.Memory{Dir: filepath.Join(l.Dir, "browser"), Session: s.Agent + " " + s.ID}, err
}

// ruleOnPage is rule, with what a browser's call adds: its challenge, and its sign-in.
func (s Session) ruleOnPage(g guard.Guard, call guard.Call, v guard.Verdict) (guard.Verdict, Ruling) {
	c, ok := browser.Parse(call.Tool, call.Input)
	if !ok {
		return v, s.rule(call, v)
	}
	if memory, err := s.browsers(); err == nil {
		v = raise(g, v, memory.Challenge(c, time.Now()))
	}
	if v.Rule != "" {
		call.Input = c.Concealed()
	}
	r := s.rule(call, v)
	if r.Words == "" && c.Destination() != "" {
		if vault, _, on := keptSignIns(); on {
			// A vault that cannot be opened leaves the browser signed out, and stops nothing.
			items, _ := vault.Items(time.Now())
			r.Input = c.With(items)
		}
	}
	return v, r
}

// WithChallenge adds what a browser's call says by itself, outside any session, to its verdict.
func WithChallenge(g guard.Guard, call guard.Call, v guard.Verdict) guard.Verdict {
	if c, ok := browser.Parse(call.Tool, call.Input); ok {
		return raise(g, v, c.Challenge())
	}
	return v
}

func raise(g guard.Guard, v guard.Verdict, found browser.Challenge) guard.Verdict {
	if raised := g.Verdict(guard.BrowserChallenge, string(found)); found != "" && (v.Rule == "" || raised.Action.Above(v.Action)) {
		return raised
	}
	return v
}

func keptSignIns() (vault browser.Vault, life time.Duration, on bool) {
	settings, err := identity.ReadSettings()
	vault, _ = SignIns()
	return vault, cmp.Or(time.Duration(settings.Browser.Expiry), signInLife), err == nil && settings.Browser.KeepSignIns
}

// AfterTool takes the result of a tool that has succeeded, as JSON or plain text. It returns
// a notice once a browser shows a page that is for a person. Other tools cost it nothing.
func (s Session) AfterTool(tool, input, result string) (notice string) {
	c, ok := browser.Parse(tool, input)
	if !ok {
		return ""
	}
	memory, err := s.browsers()
	if err != nil {
		return ""
	}
	now, view := time.Now(), c.View(result)
	if view.File != "" {
		view = c.View(result, s.snapshot(view.File))
	}
	var notices []string
	if isNew, _ := memory.Note(c, view, now); isNew && s.Guard().Settings.Action(guard.BrowserChallenge) != gate.Allow {
		notices = append(notices, "rein: the page shows "+string(view.Challenge)+", which is for a person ("+guard.BrowserChallenge.ID+"). "+
			"Do not answer it or work round it. Ask the user to complete it in the browser, then take a snapshot to go on.")
	}
	if vault, life, on := keptSignIns(); on {
		origin, err := memory.Origin(c, view, now)
		if cmp.Or(err, vault.Keep(c.SignIns(result, origin), life, now)) != nil {
			notices = append(notices, "rein: the sign-in could not be kept. See: rein guard sign-ins")
		}
	}
	return strings.Join(notices, "\n")
}

// snapshot reads the file that a result links to, or returns "".
func (s Session) snapshot(file string) string {
	if !filepath.IsAbs(file) {
		// The server's path starts where the client did, which the agent may have left.
		file = filepath.Join(cmp.Or(s.StartDir, s.Dir), file)
	}
	return disk.Start(file, maxSnapshot)
}
