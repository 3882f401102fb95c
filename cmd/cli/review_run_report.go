package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rein/agent/reviewer"
	"rein/gate"
	"rein/internal/git"
	"rein/internal/text"
	"rein/notes"
	"rein/project/findings"
)

func (s *session) printModelRun(r reviewer.Run) error {
	var answer error
	approved := r.Verdict == notes.Approve
	if !approved {
		answer = errNo
	}
	if s.json {
		return errors.Join(answer, s.printJSON(struct {
			OK bool `json:"ok"`
			reviewer.Run
		}{approved, r}))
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
	if approved {
		s.sayWeakened(r.Checks)
	}
	switch {
	case r.Plan != "":
		s.say("A plan's review is not recorded, and approves no code.")
	case approved && r.Cached:
		s.say("Nothing is new in " + what + ": it is approved already.")
	case r.Verdict == notes.Reject && !r.Cached:
		s.say("Fix the blocking findings, then ask for a review of the new change.")
	case approved && r.Change.Source == gate.Unstaged:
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

func (s *session) printFindings(r findings.Report) {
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
