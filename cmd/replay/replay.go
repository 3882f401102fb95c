package main

import (
	"cmp"
	"fmt"
	"slices"

	"rein/gate"
	"rein/internal/git"
	"rein/notes"
)

// A replayer takes one main through the source's steps, in one way of landing.
type replayer struct {
	*team
	source
	way    way
	tip    git.ID            // main's
	copies map[git.ID]git.ID // by the real commit
	report report
}

func replay(src source, way, dir, rein string) (report, error) {
	t, err := newTeam(dir, src.objects)
	if err != nil {
		return report{}, err
	}
	r := replayer{team: t, source: src, way: ways[way], copies: map[git.ID]git.ID{}, report: report{way: way}}
	for i, s := range src.steps {
		if err := r.take(i); err != nil {
			return report{}, fmt.Errorf("at %s: %w", s.ID.Short(), err)
		}
	}
	r.report.audits, err = t.audit(rein)
	return r.report, err
}

// take moves main through step i, and has the pull requests of that time approved.
func (r *replayer) take(i int) error {
	s := r.steps[i]
	if s.pull != nil {
		if err := r.landPull(i); err != nil {
			return err
		}
	}
	if err := r.catchUp(s); err != nil {
		return err
	}
	r.copies[s.ID] = r.tip
	for _, later := range r.steps[i+1:] {
		if later.pull == nil || later.pull.approved != i {
			continue
		}
		if err := r.open(later.pull, max(s.Committed, later.pull.tip().Committed)); err != nil {
			return err
		}
	}
	return nil
}

// catchUp gives main the step's tree, where no landing has, by a commit that is approved in place.
func (r *replayer) catchUp(s step) error {
	if r.tip == "" {
		root, err := r.copy(s.Commit)
		if err != nil {
			return err
		}
		return r.approveAndMove(root, string(root), s.Committed)
	}
	next, err := r.copy(s.Commit, r.tip)
	if err != nil {
		return err
	}
	if changes, err := r.clone.git("diff-tree", string(r.tip), string(next)).Output(); err != nil || len(changes) == 0 {
		return err
	}
	return r.approveAndMove(next, "main.."+string(next), s.Committed)
}

func (r *replayer) approveAndMove(tip git.ID, change string, when int64) error {
	if err := r.approve(change, when); err != nil {
		return err
	}
	return r.move(tip)
}

func (r *replayer) move(tip git.ID) error {
	r.tip = tip
	return r.clone.git("update-ref", mainRef, string(tip)).Run()
}

// open rebuilds a pull request's commits on this main, and has them approved.
func (r *replayer) open(p *pull, when int64) error {
	tip, err := r.rebuild(p.tip().ID)
	if err != nil {
		return err
	}
	return r.approve("main.."+string(tip), when)
}

// rebuild returns the copy of a pull request's commit, which it makes if there is none yet.
func (r *replayer) rebuild(id git.ID) (git.ID, error) {
	if made, ok := r.copies[id]; ok {
		return made, nil
	}
	c := r.commits[id]
	var parents []git.ID
	for _, parent := range c.Parents {
		made, err := r.rebuild(parent)
		if err != nil {
			return "", err
		}
		if !slices.Contains(parents, made) {
			parents = append(parents, made)
		}
	}
	made, err := r.copy(c, parents...)
	r.copies[id] = made
	return made, err
}

// landPull lands step i's pull request, unless git conflicts or the gate refuses it.
func (r *replayer) landPull(i int) error {
	s := r.steps[i]
	branch := r.copies[s.pull.tip().ID]
	landing, err := r.land(r.way, branch, s)
	if err != nil {
		return err
	}
	if !r.hasMoved(i) && !r.judgesAll {
		// The history's audit covers these.
		return r.move(cmp.Or(landing, r.tip))
	}
	r.report.tried++
	switch landing {
	case "":
		r.report.conflicting++
		return nil
	case r.tip:
		r.report.empty++
		return nil
	}
	passed, err := r.judge(s, branch, landing)
	if err != nil || !passed {
		return err
	}
	return r.move(landing)
}

// judge asks the gate about a landing and its control, in each setting.
func (r *replayer) judge(s step, branch, landing git.ID) (passed bool, err error) {
	control, err := r.tamper(s.Committed)
	if err != nil {
		return false, err
	}
	server, err := r.offer(landing, control)
	if err != nil {
		return false, err
	}
	passed = true
	for setting, where := range [settings]place{atHand: r.clone, notAtHand: server} {
		problems, err := where.receive(r.tip, control)
		if err != nil {
			return false, err
		}
		if len(problems) == 0 {
			r.report.controlsPassed[setting]++
		}
		if problems, err = where.receive(r.tip, landing); err != nil {
			return false, err
		}
		if len(problems) == 0 {
			r.report.passed[setting]++
			continue
		}
		passed = false
		refused := refusal{pull: s.pull.number, setting: setting, code: problems[0].Code}
		if refused.isMerge, err = r.isMergeOf(landing, branch); err != nil {
			return false, err
		}
		r.report.refusals = append(r.report.refusals, refused)
	}
	if !passed {
		err = r.keep(s.pull.number, branch, landing)
	}
	return passed, err
}

// keep leaves, under refs/refused/NUMBER in the clone, what it takes to look into a refusal.
func (r *replayer) keep(number string, branch, landing git.ID) error {
	var updates []byte
	for name, at := range map[string]string{"main": mainRef, "records": string(notes.Reviews), "approved": string(branch), "landing": string(landing)} {
		updates = fmt.Appendf(updates, "update refs/refused/%s/%s %s\n", number[1:], name, at)
	}
	return r.clone.git("update-ref", "--stdin").Input(updates).Run()
}

// receive returns what a server's hook would have against a move of main.
func (p place) receive(from, to git.ID) (problems []gate.Problem, err error) {
	err = p.withGate(func(g *gate.Gate) error {
		outcomes, err := g.Receive([]gate.Update{{Ref: mainRef, Old: from, New: to}})
		if err == nil && len(outcomes) == 0 {
			return gate.ErrNoPolicy
		}
		for _, o := range outcomes {
			problems = append(problems, o.Problems...)
		}
		return err
	})
	return problems, err
}
