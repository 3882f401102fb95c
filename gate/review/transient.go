package review

import (
	"slices"
	"strings"

	"rein/gate/policy"
	"rein/gate/verify"
	"rein/internal/text"
)

// A Transient is content that one commit of a range brings, and that is gone by its end.
type Transient struct {
	Commit  ID       `json:"commit"`
	Subject string   `json:"subject"`
	Path    string   `json:"path"`
	Lines   []string `json:"lines,omitempty"`
	// Blob is set for a version that is not text.
	Blob ID `json:"blob,omitempty"`
	// Restores is set where the commit takes the file back to an earlier state.
	Restores bool `json:"restores,omitempty"`
}

// Heading says in one line what happened. It is safe for a terminal.
func (t Transient) Heading() string {
	what := "adds " + text.Count(len(t.Lines), "line") + " that the result does not have"
	switch {
	case t.Blob != "":
		what = "holds a version that the result does not have, and that is not text: " + t.Blob.Short()
	case t.Restores:
		what = "undoes what earlier commits did to it"
	}
	return text.Safe(t.Path + " in " + strings.TrimSpace(t.Commit.Short()+" "+t.Subject) + ": " + what)
}

// Added writes the lines as a diff would.
func (t Transient) Added() string {
	var b strings.Builder
	for _, line := range t.Lines {
		b.WriteString("+" + line + "\n")
	}
	return b.String()
}

// OnlyInHistory lists all that a change's commits hold and its difference does not show.
func (d *Desk) OnlyInHistory(c Change) ([]Transient, error) {
	v, s, err := d.verifier(policy.AtMerge, c)
	if err != nil {
		return nil, err
	}
	transients, err := v.Transients(s)
	return describe(transients), err
}

// unseenTransients leaves out those of the commits that the question's records cover,
// and those that an earlier version of the change showed.
func (w drafter) unseenTransients(s verify.Span, covered verify.Coverage, q verify.Question) ([]Transient, error) {
	transients, err := w.Transients(s)
	if err != nil || len(transients) == 0 {
		return nil, err
	}
	transients = slices.DeleteFunc(transients, func(t verify.Transient) bool { return covered.Proofs[t.Commit.ID] != nil })
	old, err := w.earlierVersion(s, q)
	if old != nil {
		transients = slices.DeleteFunc(transients, func(t verify.Transient) bool {
			f, _ := verify.Find(old.Files, t.File.Path)
			return (f.New == t.File.New && f.New != "") || t.IsAmong(old.Shown)
		})
	}
	return describe(transients), err
}

func describe(transients []verify.Transient) []Transient {
	var all []Transient
	named := map[string]bool{}
	for _, t := range transients {
		if t.Restores && named[t.File.Path] {
			continue // that its content is gone has been said
		}
		named[t.File.Path] = true
		described := Transient{Commit: t.Commit.ID, Subject: t.Commit.Subject, Path: t.File.Path, Lines: t.Lines, Restores: t.Restores}
		if t.Opaque {
			described.Blob = t.File.New.ID()
		}
		all = append(all, described)
	}
	return all
}
