// Package approval is how a person approves or rejects a change by hand: who may, what
// they are told first, and how the record is signed, stored and sent.
//
// Every door that signs by hand calls Sign, and brings a Person of its own.
package approval

import (
	"errors"
	"strings"

	"rein/gate"
	"rein/notes"
	"rein/project"
)

// maxReason keeps a pasted log, which may hold a secret, out of shared records.
const maxReason = 4096

// A Request is a verdict to sign.
type Request struct {
	Kind   notes.Kind // notes.Approve, notes.Reject or notes.Override
	Change gate.Change
	Reason string // it is shared with the record, and may be empty
	// PartlyRead keeps a rejection from hiding, in the next round, what the person has yet to read.
	PartlyRead bool
}

// A Person is the reviewer, as a door reaches them.
type Person interface {
	// Warn tells them something that does not stop the signing.
	Warn(line string)
	// Tell shows them what is known of the change's tests and criteria. An approval says that they knew it.
	Tell(Work)
	// Confirm asks whether to approve or override the change with this key, after any warnings about it.
	// If it returns an error, nothing is signed and Sign returns that error.
	Confirm(c gate.Change, key notes.Key) error
}

// A Result is a verdict that is signed and stored.
type Result struct {
	Record notes.Record
	Listed bool // the policy lists the key, so the record counts for a merge
	ByBot  bool // a bot signed for its own change
	Sent   bool // the record is on each remote that holds the change
	// Unsent says why a remote that holds the change does not have the record.
	Unsent error
}

// Sign signs the user's verdict with their own key, stores it, and sends it to the
// remotes that hold the change already.
func Sign(p *project.Project, req Request, person Person) (Result, error) {
	c, reason := req.Change, strings.TrimSpace(req.Reason)
	if err := MaySign(p.User, req.Kind, c.Name); err != nil {
		return Result{}, err
	}
	if len(reason) > maxReason {
		return Result{}, gate.Usagef("the reason is longer than the limit of %d bytes", maxReason)
	}
	if reason == "" && req.Kind == notes.Override {
		return Result{}, gate.UsageError("an override needs its reason, which everyone will see: rein review override -m REASON")
	}
	rules, err := p.RulesToReview(c, "rein review "+string(req.Kind))
	if err != nil {
		return Result{}, err
	}
	signer, namespace, err := signerFor(p, rules, req.Kind)
	if err != nil {
		return Result{}, err
	}
	key := signer.Key()
	// The person is told what the remotes know, such as a colleague's comment.
	shared := c.Tip
	if c.Pull != nil {
		shared = c.Target() // no ref holds a version that a force push has replaced
	}
	exchanges, unsent := p.FetchWhereShared(shared, rules.Policy)
	records, err := draft(p.Gate, req.Kind, c, key)
	if err != nil {
		return Result{}, err
	}
	var told Work
	if req.Kind != notes.Reject && namespace == notes.Hand {
		if told, err = WorkOf(p, c, rules); err != nil {
			return Result{}, err
		}
		person.Tell(told)
		if err := confirm(p, c, key, person); err != nil {
			return Result{}, err
		}
	}
	records[0].PartlyRead = req.PartlyRead && req.Kind == notes.Reject
	if req.Kind == notes.Approve && c.Tip != "" {
		work, err := p.Gate.WorkOf(c)
		if err != nil {
			return Result{}, err
		}
		records[0].Work = work.Origin()
	}
	for _, criterion := range told.Failing {
		records[0].Unmet = append(records[0].Unmet, criterion.Digest)
	}
	if err := store(p, records, signer, namespace, reason); err != nil {
		return Result{}, err
	}
	unsent = errors.Join(unsent, project.Send(exchanges))
	return Result{
		Record: records[0], Listed: rules.Member(key, namespace) != nil, ByBot: namespace == notes.Auto,
		Sent: len(exchanges) > 0 && unsent == nil, Unsent: unsent,
	}, nil
}

// signerFor returns the user's key for hand records or, where a bot signs for a change, its automatic one.
func signerFor(p *project.Project, rules gate.Rules, kind notes.Kind) (notes.Signer, notes.Namespace, error) {
	if kind == notes.Approve && p.User.Bot(rules) != nil {
		signer, err := p.User.Automatic()
		return signer, notes.Auto, err
	}
	signer, err := p.User.Hand(rules.Team)
	return signer, notes.Hand, err
}

// SignUnasked approves a change that rein itself made at the user's command, such as the
// files of rein init. It asks and sends nothing, and signs nothing that they have approved.
func SignUnasked(p *project.Project, c gate.Change, reason string) error {
	if err := MaySign(p.User, notes.Approve, c.Name); err != nil {
		return err
	}
	rules, err := p.Gate.RulesFor(c)
	if err != nil {
		return err
	}
	signer, err := p.User.Hand(rules.Team)
	if err != nil {
		return err
	}
	if unseen, err := p.Gate.Unseen(c, signer.Key()); err != nil || len(unseen) == 0 {
		return err
	}
	records, err := p.Gate.Approval(c, signer.Key())
	if err != nil {
		return err
	}
	return store(p, records, signer, notes.Hand, reason)
}

func confirm(p *project.Project, c gate.Change, key notes.Key, person Person) error {
	warnings, err := Warnings(p, c, key)
	if err != nil {
		return err
	}
	for _, line := range warnings {
		person.Warn(line)
	}
	return person.Confirm(c, key)
}

func draft(g *gate.Gate, kind notes.Kind, c gate.Change, key notes.Key) ([]notes.Record, error) {
	switch kind {
	case notes.Approve:
		return g.Approval(c, key)
	case notes.Override:
		return g.Override(c, key)
	default:
		r, err := g.Rejection(c)
		return []notes.Record{r}, err
	}
}

// store signs the drafts, and stores them.
func store(p *project.Project, records []notes.Record, signer notes.Signer, namespace notes.Namespace, reason string) error {
	email, err := p.User.Email()
	if err != nil {
		return err
	}
	signed := make([]notes.Signed, len(records))
	for i := range records {
		records[i].By, records[i].Reason = email, reason
		if signed[i], err = notes.Sign(records[i], signer, namespace); err != nil {
			return err
		}
	}
	return p.Gate.Reviews().AppendVerdict(signed...)
}
