package usage

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"rein/internal/state"
	"rein/internal/text"
	"rein/project"
)

// Version is that of the format of a stored run.
const Version = 1

// MaxName is the most bytes in a run's name.
const MaxName = 255

// ErrNoBaseline is for a project where none is marked.
var ErrNoBaseline = errors.New("no baseline is marked")

// A Run is a report's totals, kept under a name.
type Run struct {
	Version  int       `json:"v"`
	Name     string    `json:"name"`
	Recorded time.Time `json:"recorded"`
	Total    Totals    `json:"total"`
	Models   []Group   `json:"models"`
	Agents   []Group   `json:"agents"`
}

func parseRun(data []byte) (r Run, ok bool) {
	err := json.Unmarshal(text.WithoutBOM(data), &r)
	t := r.Total
	return r, err == nil && r.Version == Version && r.Name != "" && t.Responses > 0 &&
		min(t.Input, t.CacheRead, t.CacheWrite, t.Output, t.PeakContext, t.WallMillis) >= 0
}

// A Ledger is a repository's runs and its baseline, which its worktrees share.
type Ledger struct{ dir string }

// LedgerOf returns a project's ledger.
func LedgerOf(p project.Place) Ledger { return Ledger{filepath.Join(p.StateDir(), "usage")} }

// Record stores what a query finds as a run. Without any usage it stores nothing, and
// returns ErrNoUsage.
func Record(p *project.Project, name string, q Query) error {
	reading, err := Read(p, q)
	if err == nil {
		_, err = LedgerOf(p.Place).Add(name, reading.Report(), time.Now())
	}
	return err
}

func (l Ledger) runsFile() string     { return filepath.Join(l.dir, "runs.jsonl") }
func (l Ledger) baselineFile() string { return filepath.Join(l.dir, "baseline.json") }

func (l Ledger) rows() ([][]byte, error) {
	data, err := os.ReadFile(l.runsFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return slices.DeleteFunc(bytes.Split(data, []byte("\n")), func(row []byte) bool { return len(bytes.TrimSpace(row)) == 0 }), err
}

// Runs returns the runs, the last recorded last, and counts the rows that are
// damaged or from a newer rein.
func (l Ledger) Runs() (runs []Run, damaged int, err error) {
	rows, err := l.rows()
	for _, row := range rows {
		if run, ok := parseRun(row); ok {
			runs = append(runs, run)
		}
	}
	return runs, len(rows) - len(runs), err
}

// Find returns the run of that name or, for "", the last recorded.
func (l Ledger) Find(name string) (Run, error) {
	runs, _, err := l.Runs()
	if err != nil {
		return Run{}, err
	}
	for _, run := range slices.Backward(runs) {
		if name == "" || run.Name == name {
			return run, nil
		}
	}
	if name == "" {
		return Run{}, Error("the ledger has no runs; add one with: rein ledger add NAME")
	}
	return Run{}, noSuchRun(name)
}

func noSuchRun(name string) error {
	return Error(fmt.Sprintf("there is no run %q; see: rein ledger", name))
}

// Add stores a report's totals, in place of any run of that name.
func (l Ledger) Add(name string, r Report, now time.Time) (Run, error) {
	run := Run{Version, name, now.UTC().Truncate(time.Second), r.Total, r.Models, r.Agents}
	if strings.TrimSpace(name) == "" || len(name) > MaxName || !utf8.ValidString(name) {
		return run, Error(fmt.Sprintf("a run needs a name of 1 to %d bytes of text", MaxName))
	}
	if r.Total.Responses == 0 {
		return run, ErrNoUsage
	}
	row, err := json.Marshal(run)
	if err != nil {
		return run, err
	}
	return run, l.replace(name, row)
}

// Remove deletes a run. The baseline is a copy, and stays.
func (l Ledger) Remove(name string) error { return l.replace(name, nil) }

// replace keeps every other row byte for byte, whether or not it can be read.
func (l Ledger) replace(name string, row []byte) error {
	unlock, err := state.Lock(filepath.Join(l.dir, "lock"), 0o600)
	if err != nil {
		return err
	}
	defer unlock()
	rows, err := l.rows()
	if err != nil {
		return err
	}
	before := len(rows)
	rows = slices.DeleteFunc(rows, func(row []byte) bool {
		run, ok := parseRun(row)
		return ok && run.Name == name
	})
	if row != nil {
		rows = append(rows, row)
	} else if len(rows) == before {
		return noSuchRun(name)
	}
	return l.write(l.runsFile(), bytes.Join(rows, []byte("\n")))
}

func (l Ledger) write(file string, data []byte) error {
	return state.Write(file, append(data, '\n'), 0o600)
}

// Mark makes a copy of one of the ledger's runs the baseline.
func (l Ledger) Mark(run Run) error {
	data, err := json.Marshal(run)
	if err != nil {
		return err
	}
	return l.write(l.baselineFile(), data)
}

// Baseline returns the marked run, or ErrNoBaseline.
func (l Ledger) Baseline() (Run, error) {
	data, err := os.ReadFile(l.baselineFile())
	if errors.Is(err, fs.ErrNotExist) {
		return Run{}, ErrNoBaseline
	} else if err != nil {
		return Run{}, err
	}
	run, ok := parseRun(data)
	if !ok {
		return Run{}, fmt.Errorf("the baseline in %s is damaged or from a newer rein; replace it with: rein baseline mark", l.baselineFile())
	}
	return run, nil
}

// Clear removes the baseline, if there is one.
func (l Ledger) Clear() error { return os.RemoveAll(l.baselineFile()) }
