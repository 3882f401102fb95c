package scan

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rein/agent/client"
	"rein/internal/config"
	"rein/internal/disk"
	"rein/internal/document"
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
	Check   client.Check `json:"check"`
	File    string       `json:"file"`
	Setting string       `json:"setting,omitempty"`
	Digest  string       `json:"digest"`
	Role    client.Role  `json:"role,omitempty"`
}

type watched struct {
	mark
	setting *document.Value
}

func (a *audit) Watch(c client.Check, r client.Role, settings []*document.Value) {
	for _, s := range settings {
		// A client may write empty lists beside the first rule that it saves.
		if s.Kind < document.List || len(s.Items) > 0 {
			a.watched = append(a.watched, watched{mark{c, a.fileOf(s).shown, masked(s.Label()), digest(canonical(s)), r}, s})
		}
	}
}

// canonical is a value without its layout, the order of its members, or its keys.
func canonical(s *document.Value) string {
	if s.Kind < document.List {
		return strconv.Quote(withoutKeys(s))
	}
	parts := make([]string, len(s.Items))
	for i, item := range s.Items {
		parts[i] = strconv.Quote(item.Name) + canonical(item)
	}
	if s.Kind == document.Object {
		slices.Sort(parts)
	}
	return "(" + strings.Join(parts, ",") + ")"
}

// BaselineFile names the user's own baseline for the scope, in a folder.
func (s Scope) BaselineFile(dir string) string {
	return filepath.Join(dir, digest(s.Top+"\x00"+s.Home)+".json")
}

// Baseline accepts all that the report holds, but for files that could not be parsed.
func (r *Report) Baseline() Baseline {
	b := Baseline{Version: baselineVersion, Accepted: []mark{}}
	for _, f := range r.Findings {
		if f.Check != client.Unparseable {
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
	if _, err := document.JSON(string(data)); err != nil {
		bad, _ := errors.AsType[*document.SyntaxError](err)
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
		unread[f.File] = unread[f.File] || f.Check == client.Unparseable
		return f.Check != client.Unparseable && use(f.id)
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
		if w.setting.Name == "" {
			change = "has a new entry"
		} else if gone[place(w.mark)] > 0 {
			change = "has changed"
		}
		gone[place(w.mark)]--
		r.flag(w.Check, w.setting, change+" since the baseline", remedy)
	}
	for _, m := range b.Accepted {
		isInScope := r.scope.Home != "" || !isUsers(m.File)
		if describe(m.Check).ID != "" && m.Role == client.Limit && gone[place(m)] > 0 && !unread[m.File] && isInScope {
			gone[place(m)]--
			r.add(m.Check, m.File, 1, m.Setting+" was removed since the baseline", remedy)
		}
	}
	r.sort()
}
