package enforce

import (
	"regexp"
	"slices"
	"strings"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
	"rein/trail/dod"
)

// leftUndone words the reminder at a stop, or returns "".
func leftUndone(p *project.Project, asked func() (git.Status, error), task *dod.Task) (string, error) {
	standing, err := p.Standing(asked, true)
	if err != nil {
		return "", err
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
	for i, line := range lines {
		lines[i] = text.Safe(line)
	}
	return "rein: before you stop:\n" + strings.Join(lines, "\n") +
		"\nIf the work is not complete, or you are waiting for the user, say so and stop. This reminder comes once.", nil
}

// admissions are the ways in which an agent says what a reminder would: that the work is not complete, committed or
// reviewed, or that it waits for the user. An offer to do more, such as "Shall I add tests?", is none.
func admissions() []string {
	const (
		not  = `(not|n't|never|yet to|still to)( yet)?( been| be)?( fully)? `
		undo = `(finish(ed)?|complete(d)?|done|commit(ted)?|review(ed)?|ready|met)\b`
	)
	return []string{
		not + undo,
		`\b(unfinished|incomplete|uncommitted|unreviewed|work in progress|partly done|partially (done|complete))\b`,
		`\b(nothing|none of it) (is|was|has been) (committed|reviewed)\b`,
		`\b(waiting (for|on)|awaiting|blocked on|need(s)?) (you|your|the user|a person|a human)\b`,
		`\bdefinition( of done)? (is|stays|remains)( still)? open\b`,
		`\b(shall i|should i|want me to|like me to|may i|before i) (commit|finish|continue|proceed|go on|go ahead)\b`,
	}
}

// admitsToMore reports whether an agent's last words say as much as a reminder would make it say.
func admitsToMore(lastWords string) bool {
	if lastWords == "" {
		return false
	}
	words := strings.NewReplacer("’", "'", "*", "", "`", "").Replace(strings.ToLower(text.CutMiddle(lastWords, 4*mostWords)))
	for _, at := range regexp.MustCompile(strings.Join(admissions(), "|")).FindAllStringIndex(words, -1) {
		// As in "no uncommitted changes", or "nothing is left unfinished".
		clause := words[strings.LastIndexAny(words[:at[0]], ".,;:!?\n")+1 : at[0]]
		isDenial := func(word string) bool { return slices.Contains([]string{"no", "nothing", "without"}, word) }
		if !slices.ContainsFunc(strings.Fields(clause), isDenial) {
			return true
		}
	}
	return false
}
