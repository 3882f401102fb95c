package enforce

import (
	"regexp"
	"strings"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
	"rein/trail/dod"
)

// leftUndone words the reminder at a stop, or returns "". Unless some of the uncommitted work is the agent's own, it leaves that out.
func leftUndone(p *project.Project, asked func() (git.Status, error), task *dod.Task, hasOwnWork bool) (string, error) {
	standing, err := p.Standing(asked, true)
	if err != nil {
		return "", err
	}
	if u := standing.Underway; u != nil && (u.Pending || standing.Uncommitted == nil) {
		return wordReminder([]string{"- git " + u.Command + " is under way. To go on, " + u.Step()}), nil
	}
	if !hasOwnWork {
		standing.Uncommitted = nil
	}
	var problems []gate.Problem
	if standing.Uncommitted != nil {
		problems = standing.Uncommitted.Problems
	}
	var lines []string
	if task.Counts() {
		lines = append(lines, `- The definition of done "`+task.Title+`" is open.`)
	}
	for _, problem := range problems {
		switch {
		case problem.Code == gate.ReviewRejected || len(problem.Fixes) == 0:
		case problem.ModelWillDo():
			lines = append(lines, "- Uncommitted work: "+problem.Summary+".")
		case problem.Code == gate.DoDMissing:
			lines = append(lines, "- Uncommitted work: "+problem.Summary+". "+problem.Fixes[0].Command)
		default:
			lines = append(lines, "- Uncommitted work: "+problem.Summary+". "+problem.Fixes[len(problem.Fixes)-1].Command)
		}
	}
	if len(lines) == 0 {
		return "", nil
	}
	if standing.Uncommitted == nil {
		lines = append(lines, "If the work is complete: rein dod finish")
	} else {
		lines = append(lines, `If the work is complete, add any new file, and run: rein commit -a -m "MESSAGE"`,
			"If the user wants no commit: rein review run --all && rein dod finish")
	}
	return wordReminder(lines), nil
}

func wordReminder(lines []string) string {
	for i, line := range lines {
		lines[i] = text.Safe(line)
	}
	return "rein: before you stop:\n" + strings.Join(lines, "\n") +
		"\nIf the work is not complete, or you are waiting for the user, say so and stop. This reminder comes once."
}

// admissions are the ways in which an agent says what a reminder would: that its work is not complete, committed or reviewed, or
// that it waits for the user. The same words about something else, as in "incomplete input", are none. Nor is an offer to do more.
func admissions() []string {
	const (
		start   = `(^|[.!?:;\n] *|- )`
		end     = ` *([.,:;!?(—-]|\n|$|yet\b|for\b|as\b|so\b|and\b|because\b)`
		work    = `\b(it|this|(the|this|these|my) (work|changes?|edits?|fix|task|feature|implementation|rest))`
		is      = `('s| is| are| has| have| remains?| stays?)( still)?`
		done    = `(finished|completed?|done|committed|reviewed|ready)`
		notDone = `(not( yet)?( been)?( fully)? ` + done + `|unfinished|incomplete|uncommitted|unreviewed|(work )?in progress|partly done)`
	)
	return []string{
		start + notDone + end,
		work + is + ` ` + notDone + end,
		`\bleft ` + work + ` ` + notDone + end,
		`\bi( have|'ve| am|'m| did| could)( still)? not( yet)? (commit|finish|complet|done\b)`,
		start + `nothing (is|was|has been) (committed|reviewed)\b`,
		`(` + start + `|\bi( am|'m)? )(waiting (for|on)|awaiting|blocked on|need) (you|your|the user|a person)\b`,
		`\bdefinition( of done)?` + is + ` open\b`,
		`\b(shall i|should i|want me to|like me to|may i|before i) (commit|finish|continue|proceed|go on|go ahead)\b`,
	}
}

// admitsToMore reports whether an agent's last words say as much as a reminder would make it say.
func admitsToMore(lastWords string) bool {
	words := strings.NewReplacer("n’t", " not", "n't", " not", "’", "'", "*", "", "`", "").Replace(strings.ToLower(lastWords))
	return words != "" && regexp.MustCompile(strings.Join(admissions(), "|")).MatchString(words)
}
