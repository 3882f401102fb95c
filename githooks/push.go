package githooks

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/text"
	"rein/notes"
)

// A PushAnswer is the verdict on each ref of a push.
type PushAnswer struct {
	Outcomes []gate.Outcome
	// Unshared says why the records did not travel, where that does not block.
	Unshared error
	// Later is the verdict that a merge would give a work branch that is pushed alone.
	Later gate.Verdict
}

// Blocks reports whether any ref is refused, which refuses them all.
func (a PushAnswer) Blocks() bool {
	return slices.ContainsFunc(a.Outcomes, func(o gate.Outcome) bool { return o.Blocks() })
}

func (a PushAnswer) merges() bool {
	return slices.ContainsFunc(a.Outcomes, func(o gate.Outcome) bool { return o.Stage == gate.AtMerge && o.Enforced })
}

// PrePush fetches the remote's records, judges the push, and sends the local
// records ahead of it, so that no server or CI sees a commit before its approval.
func (h Hook) PrePush(remote string, input io.Reader) (a PushAnswer, err error) {
	var sources []string // the local side of each update
	updates, err := readUpdates(input, func(f []string) (ref, before, after string) {
		sources = append(sources, f[0])
		return f[len(f)-2], f[len(f)-1], f[len(f)-3]
	})
	if err != nil || len(updates) == 0 {
		return a, err
	}
	if i := slices.IndexFunc(sources, notes.HoldsTrail); i >= 0 && h.Top != "" && !h.SharesTrail() {
		return h.refuseTrail(updates[i])
	}
	exchange, err := h.exchangeWith(remote, updates)
	if err != nil {
		return a, err
	}
	if exchange != nil {
		a.Unshared = gate.Unreachable(exchange.Fetch())
	}
	a.Outcomes, err = h.Gate.Push(remote, updates)
	if err == nil && a.Blocks() && h.fetchFromSource(remote, a.Outcomes) {
		a.Outcomes, err = h.Gate.Push(remote, updates)
	}
	if err != nil || a.Blocks() && a.Unshared == nil {
		return a, err
	}
	if len(a.Outcomes) == 1 && a.Outcomes[0].Stage == gate.AtCommit && !a.Blocks() {
		a.Later, _ = h.Gate.Forecast(a.Outcomes[0].New) // what only a merge will trip over is no reason to stop the push
	}
	// A push of the notes themselves would lose the race with this one.
	pushesNotes := slices.ContainsFunc(updates, func(u gate.Update) bool { return strings.HasPrefix(u.Ref, notes.Prefix) })
	switch {
	case exchange == nil && len(a.Outcomes) > 0:
		a.Unshared = h.notShared(remote)
		return a, nil
	case exchange != nil && a.Unshared == nil && !pushesNotes:
		a.Unshared = gate.Unreachable(exchange.Send())
	}
	if a.Unshared != nil && a.merges() {
		return a, a.Unshared
	}
	return a, nil
}

// refuseTrail stops a push that takes along a trail which is not to be shared. Git chose
// the refs before it asked, so moving the trail away helps only the next push.
func (h Hook) refuseTrail(u gate.Update) (PushAnswer, error) {
	refusal := gate.Problem{Code: "trail-private", Summary: "this push would send the trail, which holds prose, and sync.trail is off",
		Details: []gate.Detail{{Label: "to push without it", Text: "run the same push again; rein has now moved the trail out of git's refs"}}}
	verdict := gate.Verdict{Stage: gate.AtMerge, Enforced: true, Problems: []gate.Problem{refusal}}
	return PushAnswer{Outcomes: []gate.Outcome{{Update: u, Verdict: verdict}}}, notes.HideTrail(h.Repo)
}

// fetchFromSource reads the records of the other remotes that the refused commits
// came from, as a fork's do from its upstream. It reports whether any were new.
func (h Hook) fetchFromSource(remote string, outcomes []gate.Outcome) (received bool) {
	names, _ := h.Repo.Remotes()
	for _, name := range names {
		if name != remote && slices.ContainsFunc(outcomes, func(o gate.Outcome) bool {
			i := slices.IndexFunc(o.Commits, func(f gate.Finding) bool { return f.State == gate.Unreviewed })
			if !o.Blocks() || len(o.Commits) == 0 {
				return false
			}
			holding, _ := h.Repo.RefsHolding(o.Commits[max(i, 0)].ID, "refs/remotes/"+name+"/")
			return len(holding) > 0
		}) {
			x := h.Gate.Exchange(gate.Policy{}, name)
			received = x.Fetch() == nil && x.Received || received
		}
	}
	return received
}

func (h Hook) notShared(remote string) error {
	p := &gate.Problem{Code: "records-not-sent", Summary: "records are not sent to " + remote + ", so nobody can verify this push there",
		Details: []gate.Detail{{Label: "to send them, name it in " + gate.PolicyFile, Text: "sync.remotes"}}}
	if names, _ := h.Repo.Remotes(); slices.Contains(names, remote) && !slices.Contains(names, "origin") {
		p.Fixes = []gate.Fix{{Label: "or give it the usual name", Command: "git remote rename " + text.Shell(remote) + " origin"}}
	}
	return p
}

// exchangeWith returns nil for a remote that the policy does not share with.
func (h Hook) exchangeWith(remote string, updates []gate.Update) (*notes.Exchange, error) {
	rules, err := h.Gate.Current()
	for _, u := range updates {
		if rules == nil && err == nil {
			rules, err = h.Gate.RulesAt(u.New)
		}
	}
	if rules == nil || err != nil {
		return nil, err
	}
	names, err := h.Gate.SendsTo(rules.Policy)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if url, err := h.Repo.Config("remote." + name + ".url"); err != nil || remote == name || remote == url {
			return h.Gate.Exchange(rules.Policy, name), err
		}
	}
	return nil, nil
}

// PreReceive judges a push on the server.
func (h Hook) PreReceive(input io.Reader) (a PushAnswer, err error) {
	updates, err := readUpdates(input, func(f []string) (ref, before, after string) { return f[2], f[0], f[1] })
	if err == nil {
		a.Outcomes, err = h.Gate.Receive(updates)
	}
	return a, err
}

// readUpdates reads git's lines, of three fields or more, one for each ref.
func readUpdates(input io.Reader, pick func(fields []string) (ref, before, after string)) ([]gate.Update, error) {
	var updates []gate.Update
	lines := bufio.NewScanner(input)
	for lines.Scan() {
		if lines.Text() == "" {
			continue
		}
		fields := strings.Split(lines.Text(), " ")
		if len(fields) >= 3 {
			ref, before, after := pick(fields)
			from, okFrom := git.ParseID(before)
			to, okTo := git.ParseID(after)
			if okFrom && okTo {
				updates = append(updates, gate.Update{Ref: ref, Old: from, New: to})
				continue
			}
		}
		return nil, fmt.Errorf("cannot read this line from git: %q", lines.Text())
	}
	return updates, lines.Err()
}
