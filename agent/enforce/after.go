package enforce

import (
	"maps"
	"slices"
	"strings"

	"rein/gate"
	"rein/gate/guard"
	"rein/internal/git"
	"rein/project"
	"rein/trail"
)

// After records what a call has done to the files. It returns a notice of work that has vanished,
// or of source that has changed with no definition of done.
func (s Session) After(call guard.Call) (notice string, err error) {
	if !couldChangeFiles(call) {
		return "", nil
	}
	changed := true
	if snapshots, on := s.snapshots(); on {
		notice, changed = snapshots.After(asStep(call, snapshots.Here))
	}
	if len(call.Writes) > 0 {
		return notice, nil // the gate has judged an edit before it ran
	}
	undefined, err := s.undefinedWork(changed)
	return paragraphs(notice, undefined), err
}

func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}

// undefinedWork returns a notice of source that changed with no definition of done,
// once for each change. With one under way, or no change, it starts no process.
func (s Session) undefinedWork(mayHaveChanged bool) (notice string, err error) {
	place, policy, err := s.here()
	if policy == nil || err != nil {
		return "", nil
	}
	tasks := place.Tasks(*policy)
	task, err := tasks.Active()
	if err != nil {
		return "", err
	}
	watching := mayHaveChanged && task.Counts() && !task.Begun
	if !task.Counts() {
		watching = mayHaveChanged && policy.DoD.BeforeEdit && !place.Operation().Pending
	}
	if !watching && !trail.Waiting(place.TrailFiles(*policy)) {
		if task.Counts() {
			err = tasks.Observe(task, task.Begun)
		}
		return "", err
	}
	p, err := place.Open()
	if err != nil {
		return "", err
	}
	defer p.Close()
	rules := gate.Rules{Policy: *policy}
	if err := p.Trail(rules).Flush(); err != nil || !watching {
		return "", err
	}
	if task.Counts() {
		_, err := p.Task(rules, tasks)
		return "", err
	}
	asked := p.Repo.StartStatus()
	changed, err := p.Changed(asked)
	if err != nil {
		return "", err
	}
	m := s.recall(place)
	if m.setAsideOthersWork(place.Top, changed) {
		// A later call may change the folder of a deleted file, and so hide when that was deleted.
		if err := m.save(); err != nil {
			return "", err
		}
	}
	files := slices.DeleteFunc(policy.Source(news(changed, m.Noticed)), func(file string) bool {
		return task != nil && changed[file] < task.Ended.UnixNano() && !task.Ended.IsZero()
	})
	if len(files) == 0 {
		return "", nil
	}
	status, _ := asked()
	files, err = p.BeyondSquash(files, stagedAsTheyAre(status))
	if len(files) == 0 || err != nil {
		return "", err
	}
	m.Noticed = changed
	problem := gate.NeedsDoD("source has changed with no definition of done, so it cannot be committed", files, tasks.Open())
	if !policy.Enforce || policy.DoD.BeforeCommit == gate.Nobody {
		problem.Summary = "source has changed with no definition of done"
	}
	return Describe("notice", problem), m.save()
}

// stagedAsTheyAre returns the staged changes of the files that have no further change.
func stagedAsTheyAre(status git.Status) []git.Change {
	return slices.DeleteFunc(slices.Clone(status.Staged), func(staged git.Change) bool {
		return slices.ContainsFunc(status.Unstaged, func(c git.Change) bool { return c.Path == staged.Path })
	})
}

// news lists the files that have changed since the known state, sorted.
func news(now, known project.Changes) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(now)), func(file string) bool {
		stamp, seen := known[file]
		return seen && stamp == now[file]
	})
}
