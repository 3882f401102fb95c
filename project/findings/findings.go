// Package findings keeps what a model reviewer wrote about a change.
package findings

import (
	"encoding/json"
	"os"
	"path/filepath"

	"rein/internal/state"
	"rein/notes"
)

// A Finding is one fault that a reviewer saw. Its text is a model's, and may quote code.
type Finding struct {
	Blocking *bool  `json:"blocking"` // never nil in a valid verdict
	Category string `json:"category"`
	Title    string `json:"title"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Expected string `json:"expected"`
	Observed string `json:"observed"`
	Evidence string `json:"evidence"`
}

// Blocks reports whether the finding must be fixed before the change lands.
func (f Finding) Blocks() bool { return f.Blocking != nil && *f.Blocking }

// A Report is the prose that goes with a model's record. It can quote a secret,
// so it stays in this clone.
type Report struct {
	Summary  string    `json:"summary"`
	Findings []Finding `json:"findings"`
	// Whole is set where every part of the change got a verdict.
	Whole bool `json:"whole"`
}

func reportFile(stateDir string, e *notes.Entry) string {
	return filepath.Join(stateDir, "findings", e.ID()+".json")
}

// ReportOf returns a record's report, which is empty if another clone made it.
func ReportOf(stateDir string, e *notes.Entry) Report {
	var r Report
	if e.Model == nil {
		return r
	}
	if data, err := os.ReadFile(reportFile(stateDir, e)); err != nil || json.Unmarshal(data, &r) != nil {
		return Report{}
	}
	return r
}

// Save keeps the report for a record.
func (r Report) Save(stateDir string, record notes.Signed) error {
	return state.WriteJSON(reportFile(stateDir, &notes.Entry{Line: record.Line}), r, 0o600)
}

// Exist reports whether a model has ever reviewed in this clone.
func Exist(stateDir string) bool {
	_, err := os.Stat(filepath.Join(stateDir, "findings"))
	return err == nil
}
