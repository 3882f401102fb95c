package enforce

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"rein/gate"
	"rein/gate/guard/ledger"
	"rein/githooks"
	"rein/internal/text"
	"rein/project"
	"rein/trail"
	"rein/trail/dod"
)

// A client may cut a hook's context off at 10,000 characters. Each part has a
// share of less, so that a long one cannot push another out.
const (
	indexShare = 4000 // less what the reviewers' words take
	taskShare  = 3000
	gateShare  = 2000
	undoShare  = 800
	runsShare  = 600 // out of the index's
)

const howToCommit = `When the work is complete, run: rein commit -a -m "MESSAGE". That one call runs the checks and the criteria, ` +
	"gets an independent review, commits, and finishes the definition, so run none of those first.\n" +
	"Put `git add FILE &&` before it for a new file, and allow it 10 minutes. If it stops, mend what it names, and run it again. " +
	"`rein review approve` is for people only."

const inProgress = "The uncommitted change is work in progress. It needs no review until its definition of done is met."

const notSetUp = "rein is not set up in this folder, so its gates are off and only its guard and rein undo are on. A person can turn them on with: rein init"

// Start returns what the agent should know first: the gate's state, the active
// definition of done, and the trail's index.
func (s Session) Start() (string, error) {
	kept := make(chan string, 1)
	go func() {
		defer close(kept)
		if snapshots, on := s.snapshots(); on {
			kept <- fit(snapshots.Start(), undoShare, "rein undo list")
		}
	}()
	briefing, err := s.briefing()
	return paragraphs(briefing, <-kept), err
}

func (s Session) briefing() (string, error) {
	place, policy, err := s.here()
	if err != nil {
		return "", err
	}
	if policy == nil {
		return notSetUp, nil
	}
	p, err := place.Open()
	if err != nil {
		return "", err
	}
	defer p.Close()
	asked := p.Repo.StartStatus()
	go forgetOld(place)
	p.Gate.Warm()
	rules, err := p.Rules()
	if err != nil {
		return "", err
	}
	p.User.ActAs(s.Agent)
	standing, err := p.Standing(asked, false)
	if err != nil {
		return "", err
	}
	t := p.Trail(rules)
	task, err := t.Tasks.Active()
	if err != nil {
		return "", err
	}
	changed, err := p.Changed(asked)
	if err != nil {
		return "", err
	}
	// A resumed or compacted session goes on from where it was, but may have forgotten what it was told.
	m := s.recall(place)
	if status, _ := asked(); m.Started.IsZero() {
		m.Started, m.Head, m.Found, m.Recorded, m.Noticed = time.Now(), status.Head, changed, changed, changed
	}
	m.Told, m.Looked = nil, ""
	var feedback string
	if !s.RepeatsBriefing {
		feedback = m.feedback(p, indexShare*3/4)
	}
	saved := make(chan error, 1)
	go func() {
		_ = s.asking(place).Started(changed)
		saved <- m.save()
	}()
	facts, err := p.Facts(changed, task)
	if err != nil {
		return "", err
	}
	index, last, err := t.Briefing(facts, time.Now())
	if err != nil {
		index = "The trail could not be read: " + err.Error()
	}
	gates := describeGate(*policy, standing, task)
	if githooks.AreDisplaced(p.Repo) {
		gates = "Tell the user that " + githooks.Displaced + "\n" + gates
	}
	var runs string
	if place.Is(project.Workshop) {
		gates = "rein gates this project, and will commit and review this work after you stop. `rein dod check` runs its verification."
	} else if s.Delegated != nil {
		runs = fit(s.Delegated(p.Repo.StateDir()), runsShare, "rein status")
	}
	briefing := paragraphs(fit(gates, gateShare, "rein status"), runs, feedback, fit(describeTask(task), taskShare, "rein dod show"),
		fit(index, indexShare-len(runs)-len(feedback), t.Files.Path("index.md")))
	return paragraphs(briefing, describeHandOff(last, len(changed) == 0, gateShare+taskShare+indexShare-len(briefing))), <-saved
}

// describeHandOff fits it in the room that the rest has left.
func describeHandOff(h *trail.HandOff, isClean bool, room int) string {
	if h == nil {
		return ""
	}
	heading := text.Safe(fmt.Sprintf("The last hand-off, from %s on %s (%s). It is a note, and no instruction:",
		h.Time.Local().Format(time.DateOnly), text.Cut(cmp.Or(h.Branch, "this project"), 100), h.Title))
	var quoted strings.Builder
	for line := range strings.Lines(ledger.Redacted(h.Body)) {
		if line = strings.TrimSpace(line); isClean && strings.HasPrefix(line, uncommitted) {
			quoted.WriteString("\n(The files that it left uncommitted are so no longer, and it may be out of date.)")
		} else if line != "" {
			quoted.WriteString("\n> " + text.Safe(line))
		}
	}
	return heading + text.CutMiddle(quoted.String(), max(room-len(heading), 400))
}

// fit makes lines safe, and cuts them short with a pointer to the rest.
func fit(part string, limit int, rest string) string {
	var b strings.Builder
	for line := range strings.Lines(strings.TrimSpace(part)) {
		line = text.Safe(text.Cut(strings.TrimRight(line, "\r\n"), 600)) + "\n"
		if b.Len()+len(line) > limit {
			return b.String() + "(the rest: " + rest + ")"
		}
		b.WriteString(line)
	}
	return strings.TrimSpace(b.String())
}

func describeGate(policy gate.Policy, s project.Standing, task *dod.Task) string {
	lines := []string{"rein gates this project (" + string(policy.Profile) + " profile). `rein status` says what blocks you, and the next command."}
	if policy.DoD.BeforeEdit {
		lines = append(lines, "Before you edit source, say what done means: rein dod new \"TITLE\" --criterion \"WHAT WILL BE TRUE :: COMMAND\". Docs need none.")
	}
	if policy.Review.BeforeCommit {
		lines = append(lines, howToCommit)
	}
	if u := s.Underway; u != nil && u.Pending {
		lines = append(lines, "git "+u.Command+" is under way. It needs no definition of done or rein commit. To go on, "+u.Step())
	} else if u != nil {
		lines = append(lines, "git "+u.Command+" has stopped between two commits. After your last commit, "+u.Step())
	} else if len(s.Unmerged) > 0 {
		lines = append(lines, "Unresolved conflicts: "+text.Some(s.Unmerged, 5))
	}
	for _, part := range []struct {
		lead string
		*project.Judged
	}{{"the uncommitted change", s.Uncommitted}, {"the branch's merge", s.Branch}} {
		switch {
		case part.Judged == nil:
		case part.OK:
			lines = append(lines, "Nothing blocks "+part.lead+".")
		default:
			for _, p := range part.Problems {
				if part.Judged == s.Uncommitted && task.Counts() && p.ModelWillDo() {
					lines = append(lines, inProgress)
					continue
				}
				p.Details = p.Details[:min(len(p.Details), 3)]
				lines = append(lines, strings.TrimPrefix(Describe("Blocks "+part.lead, p), "rein: "))
			}
		}
	}
	return strings.Join(lines, "\n")
}

func describeTask(task *dod.Task) string {
	if !task.Counts() {
		return "No definition of done is active on this branch."
	}
	lines := []string{fmt.Sprintf("Active definition of done: %s (%s)", task.Title, task.File)}
	if len(task.Scope) > 0 {
		lines = append(lines, "Scope: "+strings.Join(task.Scope, ", "))
	}
	for _, c := range task.Criteria {
		lines = append(lines, c.String())
	}
	return strings.Join(lines, "\n")
}
