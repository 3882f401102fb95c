package scan

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"rein/agent/client"
	"rein/internal/config"
	"rein/internal/disk"
	"rein/internal/text"
)

const baselineVersion = 1

// A Baseline is a set-up that a person has accepted. It holds names and digests, and no value.
type Baseline struct {
	Version  int    `json:"version"`
	Accepted []mark `json:"accepted"`
}

// A mark identifies a finding or a watched setting, on whichever line it is.
type mark struct {
	Check   string `json:"check"`
	File    string `json:"file"`
	Setting string `json:"setting,omitempty"`
	Digest  string `json:"digest"`
	Role    role   `json:"role,omitempty"`
}

// A role says whether taking a setting away can loosen the set-up.
type role string

const (
	grant role = "grant"
	limit role = "limit"
)

type watched struct {
	mark
	check   Check
	setting *setting
}

func (a *audit) watch(c Check, r role, settings []*setting) {
	for _, s := range settings {
		// Claude Code writes empty lists beside the first rule that it saves.
		if s.shape < list || len(s.items) > 0 {
			a.watched = append(a.watched, watched{mark{c.ID, s.file.shown, masked(s.label()), digest(s.canonical()), r}, c, s})
		}
	}
}

// BaselineFile names the user's own baseline for the scope, in a folder.
func (s Scope) BaselineFile(dir string) string {
	return filepath.Join(dir, digest(s.Top+"\x00"+s.Home)+".json")
}

// Baseline accepts all that the report holds, but for files that could not be parsed.
func (r *Report) Baseline() Baseline {
	b := Baseline{Version: baselineVersion, Accepted: []mark{}}
	for _, f := range r.Findings {
		if f.Check != unparseable.ID {
			b.Accepted = append(b.Accepted, f.id)
		}
	}
	for _, w := range r.watched {
		b.Accepted = append(b.Accepted, w.mark)
	}
	slices.SortFunc(b.Accepted, func(a, b mark) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Check, b.Check), cmp.Compare(a.Setting, b.Setting), cmp.Compare(a.Digest, b.Digest))
	})
	return b
}

// ReadBaseline fails with fs.ErrNotExist if there is none.
func ReadBaseline(file string) (b Baseline, err error) {
	data, err := disk.ReadFile(file, maxSize>>20)
	if err != nil {
		return b, err
	}
	data = text.WithoutBOM(data)
	if _, err := client.Parse(string(data)); err != nil {
		bad, _ := errors.AsType[*client.SyntaxError](err)
		return b, &config.Error{File: file, Line: bad.Line, Message: bad.Problem}
	}
	if json.Unmarshal(data, &b) != nil || b.Version != baselineVersion || b.Accepted == nil {
		return b, &config.Error{File: file, Message: fmt.Sprint("it is not a scan's baseline of version ", baselineVersion)}
	}
	return b, nil
}

// Save replaces a baseline, and no other file.
func (b Baseline) Save(file string) error {
	if _, err := ReadBaseline(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; remove it, or name another file", err)
	}
	data, err := json.MarshalIndent(b, "", "  ")
	if err == nil {
		_, err = client.Rewrite(file, func(string) (string, error) { return string(data) + "\n", nil })
	}
	return err
}

// Compare takes the accepted findings out of the report, and adds what has drifted.
func (r *Report) Compare(b Baseline) {
	const remedy = "undo it, or accept it with --save-baseline"
	left := map[mark]int{}
	for _, m := range b.Accepted {
		left[m]++
	}
	use := func(m mark) bool {
		left[m]--
		return left[m] >= 0
	}
	unread := map[string]bool{}
	found := len(r.Findings)
	r.Findings = slices.DeleteFunc(r.Findings, func(f *Finding) bool {
		unread[f.File] = unread[f.File] || f.Check == unparseable.ID
		return f.Check != unparseable.ID && use(f.id)
	})
	r.Accepted = found - len(r.Findings)
	drifted := slices.DeleteFunc(slices.Clone(r.watched), func(w watched) bool { return use(w.mark) })
	gone := map[mark]int{} // by place, without the digest
	place := func(m mark) mark { m.Digest = ""; return m }
	for m, n := range left {
		gone[place(m)] += max(n, 0)
	}
	for _, w := range drifted {
		change := "is new"
		if w.setting.name == "" {
			change = "has a new entry"
		} else if gone[place(w.mark)] > 0 {
			change = "has changed"
		}
		gone[place(w.mark)]--
		r.flag(w.check, w.setting, change+" since the baseline", remedy)
	}
	for _, m := range b.Accepted {
		i := slices.IndexFunc(Checks(), func(c Check) bool { return c.ID == m.Check })
		if i >= 0 && m.Role == limit && gone[place(m)] > 0 && !unread[m.File] && (r.scope.Home != "" || !isUsers(m.File)) {
			gone[place(m)]--
			r.add(Checks()[i], m.File, 1, m.Setting+" was removed since the baseline", remedy)
		}
	}
	r.sort()
}
