// Package scan audits the set-up of coding agents: the clients' settings, their MCP servers,
// and the files that hold keys. Each client's description says where those are.
//
// Run reads files, and starts nothing that they name. No result holds a key.
package scan

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"rein/agent/client"
	"rein/agent/client/all"
	"rein/gate/guard"
	"rein/internal/document"
)

// A Scope says what to audit.
type Scope struct {
	Top     string                // the project's folder
	MainTop string                // its main work tree
	Home    string                // "" leaves out the user's own set-up
	Hooked  []*client.Description // those that should run rein's hooks here
}

// A Finding is one thing to put right.
type Finding struct {
	Check    client.Check   `json:"check"`
	Severity guard.Severity `json:"severity"`
	File     string         `json:"file"` // from the project's top, or from ~, or absolute
	Line     int            `json:"line"` // 1 if it concerns the whole file
	Message  string         `json:"message"`
	Remedy   string         `json:"remedy"`

	id     mark
	repair *repair
}

// Fixable reports whether Fix can put it right.
func (f Finding) Fixable() bool { return f.repair != nil }

// A Report is what Run found.
type Report struct {
	Files    []string // those that were looked at
	Findings []*Finding
	Accepted int // findings that a baseline took out

	scope   Scope
	files   map[string]*file // by path
	watched []watched
}

// An audit is the client.Auditor.
type audit struct {
	Report
	err error // the first failure to read
}

// Run audits a scope. It fails only if a file is there and cannot be opened.
func Run(scope Scope) (*Report, error) {
	a := newAudit(scope)
	for _, c := range all.WithAudit() {
		a.client(c)
	}
	if scope.Home != "" {
		a.rein()
	}
	a.sort()
	return &a.Report, a.err
}

func newAudit(scope Scope) *audit {
	return &audit{Report: Report{Files: []string{}, Findings: []*Finding{}, scope: scope, files: map[string]*file{}}}
}

func (r *Report) sort() {
	slices.SortStableFunc(r.Findings, func(a, b *Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Check, b.Check))
	})
}

// shown names a path in the same way on every machine.
func (s Scope) shown(path string) string {
	rel, err := filepath.Rel(s.Top, path)
	if first, _, _ := strings.Cut(rel, "/"); err == nil && s.Top != s.Home && isProjectSettings(first) {
		return rel
	}
	if rel, ok := strings.CutPrefix(path, s.Home+"/"); ok && s.Home != "" {
		return "~/" + rel
	}
	return path
}

func isUsers(shown string) bool { return strings.HasPrefix(shown, "~/") || filepath.IsAbs(shown) }

func (r *Report) add(c client.Check, file string, line int, message, remedy string) *Finding {
	f := &Finding{Check: c, Severity: describe(c).Severity, File: file, Line: max(line, 1), Message: masked(message), Remedy: remedy}
	f.id = mark{Check: c, File: file, Digest: digest(f.Message)}
	r.Findings = append(r.Findings, f)
	return f
}

// flag adds a finding whose message starts with the setting's name.
func (r *Report) flag(c client.Check, s *document.Value, predicate, remedy string) *Finding {
	return r.add(c, r.fileOf(s).shown, s.Line(), s.Label()+" "+predicate, remedy)
}

func digest(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }
