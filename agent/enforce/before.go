package enforce

import (
	"errors"
	"path/filepath"
	"time"

	"rein/gate"
	"rein/gate/guard"
	"rein/internal/disk"
	"rein/project"
	"rein/trail"
)

// Before judges a tool call by the process gates and the guard. The gates come
// first, so that no person is asked, and no approval spent, on a call that they refuse.
func (s Session) Before(call guard.Call) (Ruling, error) {
	place, policy, err := s.here()
	s.found, err = &whereabouts{place: place, policy: policy, err: err}, nil
	var refusal string
	if call.Command != "" && len(call.Command) <= guard.MaxCommand {
		refusal, err = s.beforeShell(call.Command)
	} else if len(call.Writes) > 0 {
		refusal, err = s.beforeEdit(call.Writes)
	}
	if refusal != "" || err != nil {
		return Ruling{Action: gate.Deny, Words: refusal}, err
	}
	g := s.Guard()
	v, facts := g.Examine(call)
	step := s.step(facts)
	v = s.weigh(g, v, step)
	v, r := s.ruleOnPage(g, call, v)
	s.remember(call, step, v, r)
	if r.Action != gate.Deny {
		s.noteEdits(call.Writes)
	}
	return s.keepWork(call, v, facts, r), nil
}

// beforeEdit returns why the files may not be written, or "". Each is judged in
// the work tree that holds it, which need not be the session's. Unless it is about
// to refuse, it starts no process.
func (s Session) beforeEdit(paths []string) (refusal string, err error) {
	places, byPlace := s.sortByPlace(paths)
	for _, place := range places {
		if refusal, err = s.beforeEditIn(place, byPlace[place]); refusal != "" || err != nil {
			break
		}
	}
	return refusal, err
}

// sortByPlace returns the work trees that hold the files, and the files' paths in each.
func (s Session) sortByPlace(paths []string) (places []project.Place, byPlace map[project.Place][]string) {
	byPlace = map[project.Place][]string{}
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = s.Dir + "/" + path
		}
		path = disk.Resolve(path)
		place, ok := project.Find(filepath.Dir(path))
		if !ok {
			continue
		}
		if byPlace[place] == nil {
			places = append(places, place)
		}
		file, _ := filepath.Rel(place.Top, path)
		byPlace[place] = append(byPlace[place], file)
	}
	return places, byPlace
}

func (s Session) beforeEditIn(place project.Place, files []string) (string, error) {
	own, policy, err := s.here()
	if own != place {
		policy, err = place.Policy()
	}
	if _, broken := errors.AsType[*gate.ConfigError](err); broken && len(files) == 1 && files[0] == gate.PolicyFile {
		return "", nil // the edit that mends it
	}
	if policy == nil || err != nil {
		return "", err
	}
	if files = policy.Source(files); len(files) == 0 {
		return "", nil
	}
	tasks, task, err := s.active(place, *policy)
	switch {
	case !policy.DoD.BeforeEdit && !task.Counts():
		return "", nil
	case err != nil:
		return "", err
	case task.Counts():
		return "", tasks.Observe(task, true)
	}
	if files, err = place.NotIgnored(files); err != nil || len(files) == 0 || place.Operation().Pending {
		return "", err
	}
	if files, err = withoutSquashConflicts(place, files); err != nil || len(files) == 0 {
		return "", err
	}
	p := gate.NeedsDoD("there is no definition of done for this work", files, tasks.Open())
	for _, why := range tasks.Unusable() {
		p.Details = append(p.Details, gate.Detail{Label: "does not count", Text: why})
	}
	switch {
	case task != nil && task.Finished == "":
		p.Summary = "the definition of done has no criteria"
		p.Details = append(p.Details, gate.Detail{Label: `add "- [ ] …" lines to`, Text: filepath.Join(place.Top, task.File)})
	case task != nil:
		p.Summary = "the last definition of done is finished, and this work has none"
	}
	return s.refuse(place, *policy, "edit blocked", p), nil
}

func withoutSquashConflicts(place project.Place, files []string) ([]string, error) {
	if len(place.Squashing()) == 0 {
		return files, nil
	}
	p, err := place.Open()
	if err != nil {
		return nil, err
	}
	defer p.Close()
	return p.BeyondSquash(files, nil)
}

// refuse notes a refusal, and words it for the folder that the agent is in.
func (s Session) refuse(place project.Place, policy gate.Policy, lead string, p gate.Problem) string {
	if !policy.Enforce {
		return ""
	}
	trail.NoteSetback(place.StateDir(), trail.SetbackOf(p, s.ID, time.Now()))
	if own, _ := project.Find(disk.Resolve(s.Dir)); own != place {
		p = p.In(place.Top)
	}
	return Describe(lead, p)
}

// beforeShell returns why a shell command may not run, or "". Only a policy that
// wants a review before any test run refuses one.
func (s Session) beforeShell(command string) (refusal string, err error) {
	place, policy, err := s.here()
	if _, broken := errors.AsType[*gate.ConfigError](err); broken {
		return "", nil // the shell is how it gets mended, and no commit passes meanwhile
	}
	if policy == nil || err != nil || !policy.Review.BeforeTests || !runsTests(command, policy.Checks) {
		return "", err
	}
	p, err := place.Open()
	if err != nil {
		return "", err
	}
	defer p.Close()
	status, err := p.Repo.StartStatus()()
	if err != nil || len(status.Unmerged) > 0 {
		return "", err
	}
	c, err := p.Gate.Uncommitted(status, true)
	if err != nil {
		return "", err
	}
	if approved, err := p.Gate.IsApproved(c); approved || err != nil {
		return "", err
	}
	return s.refuse(place, *policy, "command blocked", gate.Problem{
		Code: gate.TestsTooEarly, Summary: "this project runs tests only on reviewed work",
		Details: []gate.Detail{{Label: "set by", Text: "review.before_tests in " + gate.PolicyFile}},
		Fixes:   []gate.Fix{{Label: "get a review", Command: "rein review run --all"}},
	}), nil
}
