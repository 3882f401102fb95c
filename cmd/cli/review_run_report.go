package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rein/agent/reviewer"
	"rein/gate"
	"rein/gate/checks"
	"rein/internal/git"
	"rein/internal/text"
	"rein/notes"
)

// A modelRun is the answer of rein review run.
type modelRun struct {
	OK       bool               `json:"ok"`
	Verdict  notes.Kind         `json:"verdict,omitempty"` // none where a check failed
	Cached   bool               `json:"cached"`            // the records had the answer
	Change   *gate.Change       `json:"change,omitempty"`
	Plan     string             `json:"plan,omitempty"`
	Checks   []checks.Result    `json:"checks,omitempty"`
	Reviews  []reviewer.Outcome `json:"reviews,omitempty"`
	Problems []gate.Problem     `json:"problems,omitempty"`
}

func (r *modelRun) standsRejected(stateDir string, e *notes.Entry) {
	p := gate.Problem{Code: gate.ReviewRejected, Summary: e.By + " rejected this change, and no model can overrule a person",
		Fixes: []gate.Fix{{Label: "see the records", Command: "rein review list " + r.Change.Name}}}
	switch {
	case e.State == notes.Damaged:
		p.Code, p.Summary = gate.RecordDamaged, "a damaged record may be a rejection of this change, so it needs a person's approval"
	case e.Model != nil:
		p.Summary = "a model rejected this same change; fix it and stage the fix, or ask a person to overrule that"
		r.Reviews = []reviewer.Outcome{{Verdict: notes.Reject, Model: *e.Model, Report: reviewer.ReportOf(stateDir, e)}}
	case e.Reason != "":
		p.Details = []gate.Detail{{Label: "reason", Text: e.Reason}}
	}
	r.Verdict, r.Cached, r.Problems = notes.Reject, true, []gate.Problem{p}
}

func (s *session) printModelRun(r modelRun) error {
	var answer error
	if r.OK = r.Verdict == notes.Approve; !r.OK {
		answer = errNo
	}
	if s.json {
		return errors.Join(answer, s.printJSON(r))
	}
	what := "the plan " + r.Plan
	if r.Change != nil {
		what = describe(*r.Change)
	}
	for _, o := range r.Reviews {
		s.printOutcome(what, o)
	}
	for _, p := range r.Problems {
		s.printProblem("not reviewed", p)
	}
	switch {
	case r.Plan != "":
		s.say("A plan's review is not recorded, and approves no code.")
	case r.OK && r.Cached:
		s.say("Nothing is new in " + what + ": it is approved already.")
	case r.Verdict == notes.Reject && !r.Cached:
		s.say("Fix the blocking findings, then ask for a review of the new change.")
	case r.OK && r.Change.Source == gate.Unstaged:
		files, err := s.repo.Diff(r.Change.Base, r.Change.Tree)
		if !s.project.Private && slices.ContainsFunc(files, func(f git.Change) bool { return f.Old == "" }) {
			s.say("Stage all of it with: git add --all")
		}
		return err
	}
	return answer
}

func (s *session) printOutcome(what string, o reviewer.Outcome) {
	if o.Commit != "" {
		what = "commit " + o.Commit.Short()
	}
	how := []string{"by " + modelName(o.Model)}
	if o.Model.Depth != "" {
		how = append(how, o.Model.Depth+" review")
	}
	if o.Sensitive {
		how = append(how, "security pass")
	}
	if o.Narrowed {
		how = append(how, "only what was new")
	}
	if o.Parts > 1 {
		how = append(how, text.Count(o.Parts, "part"))
	}
	s.say(map[notes.Kind]string{notes.Approve: "Approved ", notes.Reject: "Rejected "}[o.Verdict] + what + " (" + strings.Join(how, ", ") + ")")
	s.printFindings(o.Report)
}

func modelName(m notes.Model) string { return strings.TrimSpace(m.Reviewer + " " + m.Name) }

func (s *session) printFindings(r reviewer.Report) {
	if r.Summary != "" {
		s.say("  summary: " + r.Summary)
	}
	for _, f := range r.Findings {
		weight := "note"
		if f.Blocks() {
			weight = "blocking"
		}
		place := ""
		if f.File != "" {
			place = fmt.Sprintf("%s:%d: ", f.File, f.Line)
		}
		s.say(fmt.Sprintf("  %s: %s%s (%s)", weight, place, cmp.Or(f.Title, f.Observed), f.Category))
		t := table{{"expected:", f.Expected}, {"observed:", f.Observed}, {"evidence:", f.Evidence}}
		slices.DeleteFunc(t, func(row []string) bool { return row[1] == "" }).print(s.stdout, "    ")
	}
}
