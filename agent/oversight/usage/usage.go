// Package usage counts the tokens that coding agents have spent, from the files
// that the clients and rein's own agent keep, and stores totals to compare.
package usage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"rein/internal/text"
	"rein/internal/tokens"
	"rein/project"
)

// An Error is a request that cannot be met, for a reason that the user can act on.
type Error string

func (e Error) Error() string { return string(e) }

// ErrNoUsage is for a run without a single response.
var ErrNoUsage = errors.New("no token usage was found")

// An Agent is the program that asked a model: Rein, or a client's id, which for a subagent ends in "-subagent".
type Agent string

// Rein is the built-in agent.
const Rein Agent = "rein"

// NoDefinition stands where the definition of done cannot be told.
const NoDefinition = "none"

// A Response is one answer of a model.
type Response struct {
	Time       time.Time
	Model      string // without a date suffix
	Agent      Agent
	Definition string // the name of the definition of done, or NoDefinition
	Usage      tokens.Usage
	Context    int64 // the most that the model read at once

	origin *origin
}

// An origin is where responses were made. Those of a file mostly share one.
type origin struct{ session, dir, branch string }

// A Query chooses responses. The zero value takes all of a project's.
type Query struct {
	// Paths are files and folders to read, in place of those that the agents keep.
	Paths []string
	// All takes every project's sessions, and Under only those that ran in that absolute folder.
	All   bool
	Under string
	// Since is the first instant that counts, and Until the first that does not.
	Since, Until time.Time
	// Definition is a name, a part of only one, or NoDefinition.
	Definition string
}

// A Reading is what a query found.
type Reading struct {
	Responses []Response // the oldest first
	Damaged   []Damage
}

// Damage is the lines of one file that were left out.
type Damage struct {
	File   string `json:"file"`
	Lines  int    `json:"lines"`
	First  int    `json:"first_line"`
	Reason string `json:"reason"` // of the first
}

func (d *Damage) add(line int, reason error) {
	if d.Lines++; d.Lines == 1 {
		d.First, d.Reason = line, text.Cut(reason.Error(), 200)
	}
}

// Read returns each response that the query chooses, once. The project may be nil
// for a query with Paths or All.
func Read(p *project.Project, q Query) (Reading, error) {
	where, err := scopeOf(p)
	if err != nil {
		return Reading{}, err
	}
	found := newTally()
	if err := where.gather(q, found); err != nil {
		return Reading{}, err
	}
	r := found.reading()
	r.Responses = slices.DeleteFunc(r.Responses, func(r Response) bool {
		return r.Time.Before(q.Since) || !q.Until.IsZero() && !r.Time.Before(q.Until)
	})
	if err := attribute(p, where, r.Responses); err != nil {
		return r, err
	}
	if q.Definition != "" {
		r.Responses, err = ofDefinition(r.Responses, q.Definition)
	}
	return r, err
}

func ofDefinition(all []Response, word string) ([]Response, error) {
	var names []string
	for _, r := range all {
		if r.Definition != NoDefinition && strings.Contains(r.Definition, word) && !slices.Contains(names, r.Definition) {
			names = append(names, r.Definition)
		}
	}
	if word != NoDefinition && len(names) > 0 && !slices.Contains(names, word) {
		if len(names) > 1 {
			return nil, Error(fmt.Sprintf("%q could mean %s", word, text.Some(names, 5)))
		}
		word = names[0]
	}
	return slices.DeleteFunc(all, func(r Response) bool { return r.Definition != word }), nil
}

// modelName drops a date, as in -20250514, @20250514 or -2025-05-14.
func modelName(name string) string {
	for _, layout := range []string{"-20060102", "@20060102", "-2006-01-02"} {
		if at := len(name) - len(layout); at > 0 && strings.HasPrefix(name[at+1:], "20") {
			if _, err := time.Parse(layout, name[at:]); err == nil {
				return name[:at]
			}
		}
	}
	return cmp.Or(name, "unknown")
}
