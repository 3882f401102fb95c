package plan

import "strings"

// cutStar takes Kiro's mark of an optional task from the text after a checkbox. A formatter
// may have escaped it. A star that starts emphasis is no such mark.
func cutStar(title string) (rest string, isStarred bool) {
	rest, isStarred = strings.CutPrefix(strings.TrimPrefix(title, `\`), "*")
	word, _, _ := strings.Cut(rest, " ")
	standsAlone := strings.TrimSpace(word) == "" || strings.TrimSpace(rest[:1]) == ""
	if isStarred && (standsAlone || (hasID(word) && !strings.Contains(rest, "*"))) {
		return strings.TrimSpace(rest), true
	}
	return title, false
}

// Required reports whether the plan is unfinished for want of this task.
func (t Task) Required() bool { return !t.Done && !t.Optional }

// requireDependencies makes an optional task an ordinary one if a required task depends on it.
func (p *Plan) requireDependencies() {
	var required []int
	for i, t := range p.Tasks {
		if t.Required() {
			required = append(required, i)
		}
	}
	for n := 0; n < len(required); n++ {
		for _, id := range p.Tasks[required[n]].DependsOn {
			if i := p.position(id); i >= 0 && p.Tasks[i].Optional && !p.Tasks[i].Done {
				p.Tasks[i].Optional, required = false, append(required, i)
			}
		}
	}
}
