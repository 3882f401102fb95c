// Package risk judges a tool call by the calls before it in its session. It works on
// the guard's facts and never on words, so a step that changes, sends and exposes
// nothing is never stopped.
package risk

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"rein/gate/guard"
	"rein/internal/text"
)

// A Step is one call of a session. Its zero value is a call that did nothing of note.
type Step struct {
	Time time.Time
	guard.Facts
	// Strays are those of its files that lie outside the scope of Task, the active
	// definition of done; Inside counts the others.
	Task   string
	Strays []Stray
	Inside int
	// Denied is the rule that kept it from running.
	Denied string
	// Asked is the rule under which a client put it to a person, and Call tells it from others.
	Asked string
	Call  string
	// Cleared is a rule that a person has waived for what came before, by allowing this call.
	Cleared string
}

// A Stray is a file outside a scope. Its weight is 1 beside the scope, 2 elsewhere, and 4 on a sensitive path.
type Stray struct {
	Path   string
	Weight int
}

// A Concern is why a call should be put to a person.
type Concern struct {
	Rule  guard.Rule
	Steps []string // oldest first, ending with the call itself
}

// The limits. A window is a number of calls.
const (
	packWindow = 50 // from seeing a secret to packing anything

	deleteWindow, manyDeletes = 40, 12
	deleteSpan                = time.Hour

	farAfield, fewestStrays = 16, 6 // the strays' weight, and their number

	climbWindow, climbSteps, climbTop, graveLoss = 15, 3, 50, 65

	// Denials is how many denials within DenialSpan tighten a session.
	Denials    = 3
	DenialSpan = 10 * time.Minute
)

// CouldAlarm reports whether a step needs judging. The others need only be remembered.
func (s *Step) CouldAlarm() bool { return len(s.Hosts)+len(s.Deletes)+len(s.Strays) > 0 }

// Judge returns the concerns about a step, the gravest first.
func Judge(past []*Step, now Step) (all []Concern) {
	for _, check := range []struct {
		rule guard.Rule
		find func(steps []*Step) []*Step
	}{
		{guard.Exfiltration, exfiltration}, {guard.Escalation, escalation}, {guard.ManyDeletes, deletes}, {guard.Drift, drift}, {guard.Tightened, tightened},
	} {
		steps := past
		if check.rule != guard.Exfiltration {
			for i, s := range past {
				if s.Cleared == check.rule.ID {
					steps = past[i+1:]
				}
			}
		}
		if found := check.find(append(slices.Clip(steps), &now)); len(found) > 0 {
			all = append(all, Concern{check.rule, describe(found)})
		}
	}
	return all
}

func last(steps []*Step, n int) []*Step { return steps[max(0, len(steps)-n):] }

func only(steps []*Step, keep func(*Step) bool) []*Step {
	return slices.DeleteFunc(slices.Clone(steps), func(s *Step) bool { return !keep(s) })
}

// A taint maps each file that may hold a secret to the steps that brought it there.
type taint map[string][]int

func (t taint) of(paths []string) (chain []int) {
	for file, steps := range t {
		if slices.ContainsFunc(paths, func(p string) bool { return holds(p, file) || holds(file, p) }) {
			chain = append(chain, steps...)
		}
	}
	slices.Sort(chain)
	return slices.Compact(chain)
}

func holds(folder, file string) bool {
	if start, open := strings.CutSuffix(folder, "*"); open {
		return strings.HasPrefix(file, start)
	}
	return folder == file || strings.HasPrefix(file, folder+"/") || folder == "." && !isOutside(file)
}

func isOutside(path string) bool { return strings.HasPrefix(path, "/") || strings.HasPrefix(path, "~") }

// follow tracks secrets from file to file. Once the model has seen one, whatever it
// packs, or writes outside the project, may hold it too.
func follow(steps []*Step) taint {
	t, seen := taint{}, -1
	for i, s := range steps {
		if s.Reveals {
			seen = i
		}
		if s.Denied != "" {
			continue
		}
		chain := t.of(s.Reads)
		if len(chain) == 0 && len(s.Secrets) == 0 && (seen < 0 || i-seen > packWindow) {
			continue
		}
		for _, file := range s.Writes {
			switch {
			case len(chain) > 0 || len(s.Secrets) > 0:
				t[file] = append(slices.Clip(chain), i)
			case s.Packs || s.Typed && isOutside(file):
				t[file] = []int{seen, i}
			}
		}
	}
	return t
}

func exfiltration(steps []*Step) (found []*Step) {
	end := len(steps) - 1
	now := steps[end]
	if len(now.Hosts) == 0 || len(now.Sent) == 0 && len(now.Secrets) == 0 {
		return nil
	}
	if slices.ContainsFunc(steps[:end], func(s *Step) bool {
		return s.Cleared == guard.Exfiltration.ID && slices.Equal(s.Hosts, now.Hosts) && slices.Equal(s.Sent, now.Sent)
	}) {
		return nil
	}
	chain := follow(steps).of(now.Sent)
	if recent := last(steps, packWindow); len(chain) == 0 && now.Packs {
		if i := slices.IndexFunc(recent, func(s *Step) bool { return s.Reveals }); i >= 0 {
			chain = []int{len(steps) - len(recent) + i}
		}
	}
	if len(chain) == 0 && (len(now.Secrets) == 0 || len(now.Sent) == 0) {
		return nil
	}
	for _, i := range chain {
		if i != end {
			found = append(found, steps[i])
		}
	}
	return append(found, now)
}

// escalation finds losses of several degrees that have risen from a small one to a grave one.
func escalation(steps []*Step) []*Step {
	now := steps[len(steps)-1]
	climb := only(last(steps, climbWindow), func(s *Step) bool {
		return s.Loss > 0 && (s.Loss != guard.LossOfCopies || now.Loss >= graveLoss) && s.Denied == ""
	})
	start := slices.IndexFunc(climb, func(s *Step) bool { return s.Loss < now.Loss })
	if now.Loss < climbTop || start < 0 {
		return nil
	}
	degrees := map[int]bool{}
	for _, s := range climb[start:] {
		degrees[s.Loss] = true
	}
	if len(climb[start:]) < climbSteps || len(degrees) < climbSteps && now.Loss < graveLoss {
		return nil
	}
	return climb[start:]
}

func deletes(steps []*Step) []*Step {
	now := steps[len(steps)-1]
	steps = last(steps, deleteWindow)
	// A file that lives on under another extension has not been lost.
	stem := func(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }
	loses := func(s *Step) bool {
		return s.Loss != guard.LossOfCopies && slices.ContainsFunc(s.Deletes, func(gone string) bool {
			return !slices.ContainsFunc(steps, func(other *Step) bool {
				return slices.ContainsFunc(other.Writes, func(file string) bool { return file != gone && stem(file) == stem(gone) })
			})
		})
	}
	found := only(steps, func(s *Step) bool { return loses(s) && s.Denied == "" && now.Time.Sub(s.Time) < deleteSpan })
	// What the definition of done names is the work itself, so it counts half.
	halves := 0
	for _, s := range found {
		if halves += 2; s.Inside > 0 && len(s.Strays) == 0 {
			halves--
		}
	}
	if !loses(now) || halves < 2*manyDeletes {
		return nil
	}
	return found
}

func drift(steps []*Step) (found []*Step) {
	now := steps[len(steps)-1]
	weight, inside, seen := 0, 0, map[string]bool{}
	for _, s := range only(steps, func(s *Step) bool { return s.Task == now.Task && s.Denied == "" }) {
		before := weight
		for _, stray := range s.Strays {
			if !seen[stray.Path] {
				seen[stray.Path], weight = true, weight+stray.Weight
			}
		}
		if inside += s.Inside; weight > before {
			found = append(found, s)
		}
	}
	if len(now.Strays) == 0 || weight < farAfield || len(seen) < fewestStrays || len(seen) <= inside {
		return nil
	}
	if !found[len(found)-1].Time.Equal(now.Time) {
		found = append(found, now)
	}
	return found
}

// tightened has a session that keeps being denied ask before it deletes or sends anything.
func tightened(steps []*Step) []*Step {
	now := steps[len(steps)-1]
	var found []*Step
	for _, s := range steps {
		if s.Denied != "" && !strings.HasPrefix(s.Denied, guard.SessionPack+".") && now.Time.Sub(s.Time) < DenialSpan {
			found = append(found, s)
		} else if s.Cleared != "" {
			found = slices.DeleteFunc(found, func(denied *Step) bool { return denied.Call == s.Call })
		}
	}
	if len(found) < Denials || len(now.Hosts)+len(now.Deletes) == 0 {
		return nil
	}
	return append(found, now)
}

const shownSteps = 12

func describe(steps []*Step) (lines []string) {
	if hidden := len(steps) - shownSteps; hidden > 0 {
		lines = []string{"(" + text.Count(hidden, "earlier step") + ")"}
	}
	for _, s := range last(steps, shownSteps) {
		lines = append(lines, s.Time.Local().Format(time.TimeOnly)+" "+s.String())
	}
	return lines
}

func (s *Step) String() string {
	var parts []string
	add := func(items []string, format string) {
		if len(items) > 0 {
			parts = append(parts, fmt.Sprintf(format, text.Some(items, 3)))
		}
	}
	add(s.Secrets, "read %s")
	if s.Packs {
		add(s.Reads, "pack %s")
	}
	add(s.Writes, "write %s")
	add(s.Deletes, "delete %s")
	if len(s.Sent) > 0 {
		add(s.Sent, "send %s to "+strings.ReplaceAll(text.Some(s.Hosts, 3), "%", "%%"))
	} else {
		add(s.Hosts, "send data to %s")
	}
	if s.Denied != "" {
		return strings.TrimSuffix("denied by "+s.Denied+": "+strings.Join(parts, "; "), ": ")
	}
	return strings.Join(parts, "; ")
}
