package pulls

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"rein/gate"
	"rein/gate/forge/api"
	"rein/notes"
)

// A Posted is a status that a sync has changed.
type Posted struct {
	Pull   int     `json:"pull"`
	Commit gate.ID `json:"commit"`
	api.Status
}

// news keeps the reviews that were skipped, and returns the events that an earlier round has not reported.
func (k *known) news(events []Event) []Event {
	before := k.Skipped
	k.Skipped = slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return e.Act != Skip })
	return slices.DeleteFunc(events, func(e Event) bool { return slices.Contains(before, e) })
}

// postStatuses sets those that have changed. None turns green on records that the remote lacks.
func (r *round) postStatuses(ctx context.Context, isUnsent bool) (faults error) {
	open := r.memory.where(func(k *known) bool { return k.State == api.Open })
	r.report.Open = len(open)
	r.gate = gate.New(r.Project.Repo)
	records, err := r.tipsOf(string(notes.Reviews), string(notes.Evidence))
	if err != nil {
		return err
	}
	// A status is on a commit, which several pull requests may share.
	worst := map[gate.ID]*known{}
	for _, k := range open {
		faults = cmp.Or(faults, r.rejudge(k, records))
		if other := worst[k.Head]; other == nil || k.rank() < other.rank() {
			worst[k.Head] = k
		}
	}
	for _, k := range open {
		if k != worst[k.Head] || k.Standing.IsLanded {
			k.Posted = nil
			continue
		}
		status, err := k.Standing.withChecks(ctx, r.Forge, k.Head)
		if err == nil {
			err = r.post(ctx, k, k.qualify(status, isUnsent))
		}
		if err != nil {
			return cmp.Or(faults, err)
		}
	}
	return faults
}

// rank puts first the pull request that is furthest from a merge.
func (k *known) rank() int {
	switch s := k.Standing; {
	case s.IsLanded:
		return 4
	case s.State == api.Success:
		return 3
	case s.LacksChecks:
		return 2
	case s.State == api.Pending:
		return 1
	default:
		return 0
	}
}

func (r *round) tipsOf(refs ...string) (tips string, err error) {
	for _, ref := range refs {
		id, err := r.Project.Repo.Resolve(ref)
		if err != nil {
			return "", err
		}
		tips += " " + string(id)
	}
	return tips, nil
}

// rejudge asks the gate again only where something that it goes by has moved.
func (r *round) rejudge(k *known, records string) (err error) {
	target := ""
	if k.Target != r.home.Name {
		if target, err = r.tipsOf(targetRef(r.Remote, k.Pull)); err != nil {
			return err
		}
	}
	facts := fmt.Sprintln(k.Head, r.home.Tip, k.Target, target, records)
	if facts == k.Judged {
		return nil
	}
	k.Standing, err = judge(r.Project, r.gate, r.Remote, k.Pull)
	if err != nil {
		k.Judged, k.Standing = "", standing{State: api.Pending, Words: "rein cannot tell; see the log of rein forge sync"}
		return fmt.Errorf("pull request %d: %w", k.Number, err)
	}
	k.Judged = facts
	if verdicts, err := r.countVerdicts(k.Head); err != nil || verdicts != k.Verdicts {
		k.Verdicts, k.Posted = verdicts, nil
	}
	return nil
}

func (r *round) countVerdicts(commit gate.ID) (int, error) {
	tree, err := r.Project.Repo.TreeOf(commit)
	if err != nil {
		return 0, err
	}
	entries, err := r.gate.Reviews().Read(tree)
	return len(entries), err
}

// qualify adds to a status what only the witness knows.
func (k *known) qualify(status api.Status, isUnsent bool) api.Status {
	doubt := slices.IndexFunc(k.Skipped, func(e Event) bool { return e.IsDoubt })
	switch {
	case status.State == api.Success && isUnsent:
		status.State, status.Description = api.Pending, "The witness could not push its records"
	case status.State == api.Success && !k.IsRead:
		status.State, status.Description = api.Pending, "The witness could not read the latest reviews"
	case status.State != api.Pending || k.Standing.LacksChecks:
	case doubt >= 0:
		status.Description = k.Skipped[doubt].Login + " must review it again: " + k.Skipped[doubt].Why
	case len(k.Skipped) > 0:
		last := k.Skipped[len(k.Skipped)-1]
		status.Description += ". The review by " + last.Login + " does not count: " + last.Why
	}
	return status
}

func (r *round) post(ctx context.Context, k *known, status api.Status) error {
	if k.Posted != nil && *k.Posted == status {
		return nil
	}
	if k.Posted == nil {
		// A job that starts afresh each time must not pile up the same status.
		shown, err := r.Forge.Status(ctx, k.Head, StatusName)
		if err != nil {
			return err
		}
		if shown.State == status.State && shown.Description == status.Description {
			k.Posted = &status
			return nil
		}
	}
	r.memory.startPosting()
	k.Posted = nil // a request that fails may have arrived all the same
	if err := r.Forge.SetStatus(ctx, k.Head, status); err != nil {
		return err
	}
	k.Posted, r.report.Statuses = &status, append(r.report.Statuses, Posted{k.Number, k.Head, status})
	return nil
}
