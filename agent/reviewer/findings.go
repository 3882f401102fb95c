package reviewer

import (
	"encoding/json"
	"os"
	"path/filepath"

	"rein/internal/state"
	"rein/notes"
)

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

func (r Report) save(stateDir string, record notes.Signed) error {
	return state.WriteJSON(reportFile(stateDir, &notes.Entry{Line: record.Line}), r, 0o600)
}
