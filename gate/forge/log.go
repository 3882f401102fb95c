package forge

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"

	"rein/gate"
	"rein/internal/text"
)

// Inert keeps text from forming a workflow command, wherever in a line of the
// log it stands. Runners obey "::" after leading space, and "##[" anywhere.
// Characters outside ASCII separate nothing, since a runner may skip them.
func Inert(s string) string {
	var b strings.Builder
	var last rune
	for _, r := range text.Safe(s) {
		if r == ':' && last == 0 || r == '[' && last == '#' {
			b.WriteByte('\\')
		}
		if b.WriteRune(r); r <= '~' && (r != ' ' || last != 0) {
			last = r
		}
	}
	return b.String()
}

// InertJSON does the same for encoded JSON, without changing its value.
func InertJSON(data []byte) []byte { return bytes.ReplaceAll(data, []byte("#"), []byte(`\u0023`)) }

// InertVerdict returns a copy of the verdict that can be printed to the log.
func InertVerdict(v gate.Verdict) gate.Verdict {
	v.Problems, v.Commits = slices.Clone(v.Problems), slices.Clone(v.Commits)
	for i, p := range v.Problems {
		v.Problems[i] = inertProblem(p)
	}
	for i, f := range v.Commits {
		f.Subject, f.Author, f.Reviewers = Inert(f.Subject), Inert(f.Author), slices.Clone(f.Reviewers)
		for k, r := range f.Reviewers {
			f.Reviewers[k].Email = Inert(r.Email)
		}
		v.Commits[i] = f
	}
	return v
}

func inertProblem(p gate.Problem) gate.Problem {
	p.Summary, p.Details, p.Fixes, p.Files = Inert(p.Summary), slices.Clone(p.Details), slices.Clone(p.Fixes), slices.Clone(p.Files)
	for i, d := range p.Details {
		p.Details[i] = gate.Detail{Label: Inert(d.Label), Text: Inert(d.Text)}
	}
	for i, f := range p.Fixes {
		p.Fixes[i] = gate.Fix{Label: Inert(f.Label), Command: Inert(f.Command)}
	}
	for i, file := range p.Files {
		p.Files[i] = Inert(file)
	}
	return p
}

// InertError returns an error of the same kind that can be printed to the log.
func InertError(err error) error {
	if p, ok := errors.AsType[*gate.Problem](err); ok {
		return new(inertProblem(*p))
	}
	return inertError{err}
}

type inertError struct{ error }

func (e inertError) Error() string { return Inert(e.error.Error()) }
func (e inertError) Unwrap() error { return e.error }

// An Annotation is a message that the forge shows on the pull request.
type Annotation struct {
	Warning bool // an error otherwise
	Title   string
	File    string // may be empty
	Line    int    // may be 0
	Lines   []string
}

// String returns the workflow command, which is one line.
func (a Annotation) String() string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	command := "::error"
	if a.Warning {
		command = "::warning"
	}
	command += " title=" + property.Replace(Inert(a.Title))
	// A name that had to be escaped would point at no file.
	if a.File != "" && a.File == Inert(a.File) {
		command += ",file=" + property.Replace(a.File)
		if a.Line > 0 {
			command += ",line=" + strconv.Itoa(a.Line)
		}
	}
	lines := make([]string, len(a.Lines))
	for i, line := range a.Lines {
		lines[i] = Inert(clip(line))
	}
	return command + "::" + data.Replace(strings.Join(lines, "\n"))
}

// clip keeps an endless subject from using up what a forge is willing to show.
func clip(line string) string {
	const limit = 1000
	if len(line) <= limit {
		return line
	}
	return strings.ToValidUTF8(line[:limit], "") + "…"
}
