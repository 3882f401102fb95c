package enforce

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"rein/gate"
	"rein/gate/guard"
	"rein/gate/guard/risk"
	"rein/internal/disk"
)

// steps returns false for a call that belongs to no session.
func (s Session) steps() (risk.Memory, bool) {
	l, err := Ledger()
	return risk.MemoryOf(filepath.Join(l.Dir, "sessions"), s.Agent+" "+s.ID), err == nil && s.ID != ""
}

// callID leaves the folder out, which a command may have changed by the time that it has run.
func callID(c guard.Call) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q", slices.Concat([]string{c.Command, c.Tool, c.Input}, c.Reads, c.Writes))))
}

func (s Session) step(facts guard.Facts) risk.Step {
	step := risk.Step{Time: time.Now(), Facts: facts}
	if place, policy, err := s.here(); policy != nil && err == nil && len(facts.Writes)+len(facts.Deletes) > 0 {
		if _, task, _ := s.active(place, *policy); task.Counts() {
			step.Place(task.Name, task.Scope, *policy)
		}
	}
	return step
}

// weigh returns the verdict on a call in the light of its session.
func (s Session) weigh(g guard.Guard, v guard.Verdict, step risk.Step) guard.Verdict {
	memory, ok := s.steps()
	if !ok || !step.CouldAlarm() {
		return v
	}
	for _, concern := range risk.Judge(withPlainText(s.withEdits(memory.Steps()), step), step) {
		switch raised := g.Verdict(concern.Rule, ""); {
		case raised.Action.Above(v.Action):
			v = raised
			v.Steps = concern.Steps
		case raised.Action != gate.Allow && v.Steps == nil:
			v.Steps = concern.Steps
		}
	}
	return v
}

// withEdits takes an edit that was put to a person as allowed once its file has changed,
// since no client reports that an edit has run.
func (s Session) withEdits(steps []*risk.Step) []*risk.Step {
	place, _, _ := s.here()
	for _, step := range steps {
		if step.Asked == guard.Drift.ID && len(step.Writes) > 0 {
			if info, err := os.Stat(filepath.Join(place.Top, step.Writes[0])); err == nil && info.ModTime().After(step.Time) {
				step.Cleared = step.Asked
			}
		}
	}
	return steps
}

// withPlainText looks at the files that a step sends and that a file tool has written, since
// the guard does not see such a tool's content. A few plain words hold no secret.
func withPlainText(steps []*risk.Step, now risk.Step) []*risk.Step {
	const most = 4 << 10
	for _, step := range steps {
		if !step.Typed || len(step.Writes) != 1 || !filepath.IsAbs(step.Writes[0]) || !slices.Contains(now.Sent, step.Writes[0]) {
			continue
		}
		if content := disk.Start(step.Writes[0], most); content != "" && !slices.Contains(now.Writes, step.Writes[0]) {
			step.Typed = guard.MayHoldSecret(content)
		}
	}
	return steps
}

// remember stores what became of a call. A memory that cannot be written stops nothing.
func (s Session) remember(call guard.Call, step risk.Step, v guard.Verdict, r Ruling) {
	switch {
	case v.Action == gate.Allow:
	case r.Action == gate.Deny:
		step.Denied, step.Call = v.Rule, callID(call)
	case r.Action == gate.Ask:
		step.Asked, step.Call = v.Rule, callID(call)
	default:
		step.Cleared, step.Call = v.Rule, callID(call)
	}
	if memory, ok := s.steps(); ok {
		_ = memory.Add(step)
	}
}

// Answered says what came of a call, if the client put it to a person: it has run, or they refused it.
func (s Session) Answered(call guard.Call, ran bool) {
	memory, ok := s.steps()
	id := callID(call)
	if !ok || !memory.Awaits(id) {
		return
	}
	for _, step := range slices.Backward(memory.Steps()) {
		if step.Call != id {
			continue
		}
		answer := risk.Step{Time: time.Now(), Call: id, Denied: step.Asked}
		if ran {
			answer.Facts, answer.Denied, answer.Cleared = guard.Facts{Hosts: step.Hosts, Sent: step.Sent}, "", step.Asked
		}
		if step.Asked != "" {
			_ = memory.Add(answer)
		}
		return
	}
}
