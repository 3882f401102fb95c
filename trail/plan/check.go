package plan

import (
	"cmp"
	"fmt"
	"slices"

	"rein/gate"
	"rein/internal/text"
)

// The reason codes of plans.
const (
	Empty             gate.Code = "plan-empty"
	DuplicateID       gate.Code = "plan-duplicate-id"
	UnknownDependency gate.Code = "plan-unknown-dependency"
	Cycle             gate.Code = "plan-cycle"
	NoVerification    gate.Code = "plan-no-verification"
	UnknownRepo       gate.Code = "plan-unknown-repo"
	UnknownTest       gate.Code = "plan-unknown-test"
	Uncovered         gate.Code = "plan-scope-uncovered"
	UnknownScope      gate.Code = "plan-scope-unknown"
	SpecUnreadable    gate.Code = "plan-spec-unreadable"
	NothingReady      gate.Code = "plan-nothing-ready"
	Waiting           gate.Code = "plan-task-waiting"
	Unverified        gate.Code = "plan-task-unverified"
	Closed            gate.Code = "plan-task-closed"
)

// A Finding is a fault at a line of the plan.
type Finding struct {
	Line     int       `json:"line"`
	Task     string    `json:"task,omitempty"`
	Code     gate.Code `json:"code"`
	Blocking bool      `json:"blocking"`
	Message  string    `json:"message"`
}

func (t Task) fault(line int, code gate.Code, format string, args ...any) Finding {
	return Finding{cmp.Or(line, t.Line), t.ID, code, true, t.ID + " " + fmt.Sprintf(format, args...)}
}

// Check lists the plan's faults by line. It reads files under top and in the
// tasks' repositories, and runs no command of the plan's.
func (p *Plan) Check(top string) []Finding {
	if len(p.Tasks) == 0 {
		return []Finding{{Line: 1, Code: Empty, Blocking: true, Message: `the plan has no task; write one as "- [ ] T001 Title"`}}
	}
	all := []Finding{}
	for i, t := range p.Tasks {
		if first := p.position(t.ID); first != i {
			all = append(all, t.fault(0, DuplicateID, "is also the id of the task on line %d", p.Tasks[first].Line))
		}
		for _, id := range t.DependsOn {
			if p.position(id) < 0 {
				all = append(all, t.fault(t.lines.dependsOn, UnknownDependency, "depends on %q, which is no task of this plan", id))
			}
		}
		if !t.Done && !t.Closable() {
			finding := t.Unclosable()
			finding.Blocking = t.Required()
			all = append(all, finding)
		}
	}
	for _, ring := range p.cycles() {
		var ids []string
		for _, i := range ring {
			ids = append(ids, p.Tasks[i].ID)
		}
		t := p.Tasks[ring[0]]
		all = append(all, t.fault(t.lines.dependsOn, Cycle, "is in a cycle of dependencies: %s", text.Some(ids, 20)))
	}
	all = slices.Concat(all, p.checkTests(top), p.checkScope(top))
	slices.SortStableFunc(all, func(a, b Finding) int { return a.Line - b.Line })
	return all
}

// Closable reports whether a command or a person can show that the task is done.
func (t Task) Closable() bool { return t.HumanReview || len(t.Verification) > 0 }

// Unclosable says what a task that is not Closable lacks.
func (t Task) Unclosable() Finding {
	if t.prose {
		return t.fault(t.lines.verification, NoVerification, `has a Verification that is no command; start it with one in backticks, or add "- Human review: true"`)
	}
	return t.fault(0, NoVerification, "has no verification; add \"- Verification: `COMMAND`\" or \"- Human review: true\"")
}

// cycles returns each set of tasks that depend on one another, by Tarjan's algorithm.
func (p *Plan) cycles() (rings [][]int) {
	const settled = 1 << 30
	low := make([]int, len(p.Tasks))
	var stack []int
	var visit func(int)
	visit = func(i int) {
		stack = append(stack, i)
		depth, loops := len(stack), false
		low[i] = depth
		for _, id := range p.Tasks[i].DependsOn {
			if k := p.position(id); k >= 0 {
				if low[k] == 0 {
					visit(k)
				}
				low[i], loops = min(low[i], low[k]), loops || k == i
			}
		}
		if low[i] < depth {
			return
		}
		ring := stack[depth-1:]
		for _, k := range ring {
			low[k] = settled
		}
		if stack = stack[:depth-1]; loops || len(ring) > 1 {
			rings = append(rings, slices.Sorted(slices.Values(ring)))
		}
	}
	for i := range p.Tasks {
		if low[i] == 0 {
			visit(i)
		}
	}
	return rings
}
