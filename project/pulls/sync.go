package pulls

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"rein/gate"
	"rein/gate/forge/api"
	"rein/gate/history"
	"rein/internal/state"
	"rein/notes"
	"rein/project"
)

// A Sync signs the reviews that were given on a forge, and sets rein's status on its open pull requests.
// It is safe to repeat, and to run in two places at once. It never runs a repository's code.
type Sync struct {
	Project *project.Project
	Forge   api.Forge
	Remote  string
	// Signer is the witness's key. Where it is nil or not listed, only the statuses are set.
	Signer notes.Signer
}

// A Report is what one sync did.
type Report struct {
	IsWitness bool     `json:"witness"`
	Open      int      `json:"open"`
	Events    []Event  `json:"reviews"`
	Statuses  []Posted `json:"statuses"`
}

// A round is one run of a Sync.
type round struct {
	Sync
	gate   *gate.Gate // it has no user, whose own key would count
	home   gate.Home
	memory *memory
	report Report
}

// Run makes one round. With an error, the report holds what was done all the same, and the next round does the rest.
func (s Sync) Run(ctx context.Context) (Report, error) {
	file := filepath.Join(s.Project.Repo.StateDir(), "forge.v1.json")
	unlock, err := state.LockContext(ctx, file+".lock", 0o600)
	if err != nil {
		return Report{}, err
	}
	defer unlock()
	r := &round{Sync: s, report: Report{Events: []Event{}, Statuses: []Posted{}}}
	exchange, err := r.fetch()
	if err != nil {
		return r.report, err
	}
	r.report.IsWitness = s.Signer != nil && r.home.Rules.Member(s.Signer.Key(), notes.Witness) != nil
	r.memory = recall(file, r.whose())
	if err := r.list(ctx); err != nil {
		return r.report, err
	}
	unread := r.readReviews(ctx)
	var unsent error
	if r.report.IsWitness {
		unsent = gate.Unreachable(exchange.Send())
	}
	if p, ok := errors.AsType[*gate.Problem](unsent); ok {
		p.Add("note", "git pushes with its own credentials, not with "+api.TokenVariable)
		p.Fixes = []gate.Fix{{Label: "try again", Command: "rein forge sync"}}
	}
	unposted := r.postStatuses(ctx, unsent != nil)
	r.memory.IsPosting = false
	return r.report, cmp.Or(unread, unsent, unposted, r.memory.save())
}

// fetch brings in the remote's branches and records.
func (r *round) fetch() (*notes.Exchange, error) {
	if err := r.fetchBranches(nil); err != nil {
		return nil, err
	}
	exchange := r.gate.Exchange(r.home.Rules.Policy, r.Remote)
	if err := exchange.Fetch(); err != nil {
		return nil, gate.Unreachable(err)
	}
	return exchange, nil
}

func (r *round) fetchBranches(pulls []api.Pull) (err error) {
	branches := "+" + history.Heads + "*:" + history.Remotes + r.Remote + "/*"
	if err := fetchWith(r.Project, r.Remote, []string{branches}, pulls); err != nil {
		return err
	}
	r.gate = gate.New(r.Project.Repo)
	r.home, err = r.gate.HomeOn(r.Remote)
	if errors.Is(err, gate.ErrNoPolicy) {
		return gate.Usagef("the default branch of %s has no %s yet; push the commit of rein init first", r.Remote, gate.PolicyFile)
	}
	return err
}

func (r *round) whose() string {
	url, _ := r.Project.Repo.Config("remote." + r.Remote + ".url") // without one, the fetch has failed
	sum := sha256.New()
	_, _ = fmt.Fprintln(sum, url, r.report.IsWitness, r.home.Rules.Protected, r.home.Rules.Signers)
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// list notes the pull requests that have changed since the last round or, in the first, all that matter.
func (r *round) list(ctx context.Context) error {
	since, settled := r.memory.Settled, time.Time{}
	if since.IsZero() {
		open, err := r.Forge.Open(ctx)
		if err != nil {
			return err
		}
		for _, pull := range open.Pulls {
			r.memory.note(pull)
		}
		since, settled = open.Settled.Add(-recently), open.Settled
	}
	updated, err := r.Forge.UpdatedSince(ctx, since)
	if err != nil {
		return err
	}
	for _, pull := range updated.Pulls {
		r.memory.note(pull)
	}
	r.memory.Settled = cmp.Or(settled, updated.Settled)
	return nil
}

// readReviews witnesses each pull request that has changed. A fault in one does not stop the others.
func (r *round) readReviews(ctx context.Context) (faults error) {
	unread := r.memory.where(func(k *known) bool { return !k.IsRead })
	if len(unread) == 0 {
		return nil
	}
	reviews := map[int][]api.Review{}
	var wanted []api.Pull
	for _, k := range unread {
		if r.report.IsWitness && faults == nil {
			// Where the forge fails, more requests would only make that worse.
			if listed, err := r.Forge.Reviews(ctx, k.Pull); err == nil || errors.Is(err, api.ErrNotFound) {
				reviews[k.Number] = listed
			} else {
				faults = err
			}
		}
		if k.State == api.Open || len(reviews[k.Number]) > 0 {
			wanted = append(wanted, k.Pull)
		}
	}
	// The branches must be no older than the reviews.
	if err := r.fetchBranches(wanted); err != nil {
		return err
	}
	if r.report.IsWitness {
		if err := r.memory.index(r.gate.Reviews()); err != nil {
			return err
		}
	}
	for _, k := range unread {
		listed, isListed := reviews[k.Number]
		if isListed {
			faults = cmp.Or(faults, r.read(k, listed))
		}
		k.IsRead = k.IsRead || !r.report.IsWitness
		if k.IsRead && k.State != api.Open {
			delete(r.memory.Pulls, k.Number)
		}
	}
	return faults
}

func (r *round) read(k *known, reviews []api.Review) error {
	events, err := r.witness(k.Pull, reviews)
	r.report.Events = append(r.report.Events, k.news(events)...)
	if err != nil {
		return fmt.Errorf("pull request %d: %w", k.Number, err)
	}
	k.IsRead = true
	return nil
}
