package team

import (
	"errors"
	"slices"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/text"
)

// The reasons for which a request to join gets no further.
const (
	RequestMissing gate.Code = "join-missing"
	RequestInvalid gate.Code = "join-invalid"
	RequestNotSent gate.Code = "join-not-sent"
)

// A Request is a branch that adds one person's lines to the list, and does nothing else.
type Request struct {
	Email   string
	Branch  string
	Signers []gate.Signer

	commit git.Commit // the one that adds the lines
	tip    gate.ID    // that commit, or a merge of it with the default branch
	pushed gate.ID    // where the remote has the branch
}

// Logins lists the accounts on the forge that the request claims.
func (q *Request) Logins() (logins []string) {
	for _, s := range q.Signers {
		logins = append(logins, s.Logins...)
	}
	slices.Sort(logins)
	return slices.Compact(logins)
}

// Fingerprints lists those of the request's keys.
func (q *Request) Fingerprints() (all []string) {
	for _, s := range q.Signers {
		all = append(all, s.Key.Fingerprint())
	}
	return all
}

// AcceptCommand is what a member runs to agree.
func (q *Request) AcceptCommand() string { return "rein trust accept " + text.Shell(q.Email) }

// isGranted reports whether the team lists all of the request's keys for its person.
func (q *Request) isGranted(team gate.Team) bool {
	member := team.Named(q.Email)
	return member != nil && !slices.ContainsFunc(q.Signers, func(s gate.Signer) bool { return team.Holder(s.Key) != member })
}

// request reads a person's branch. The request has no signers where the branch is missing, or has landed.
func (r *Remote) request(email string) (*Request, error) {
	q := &Request{Email: email, Branch: r.branchFor(email)}
	tip, err := r.p.Repo.Resolve(r.tracking(q.Branch))
	if err != nil || tip == "" {
		return q, err
	}
	q.tip, q.pushed = tip, tip
	c, err := r.change(tip)
	if err != nil || len(c.Commits()) == 0 {
		return q, err
	}
	fault, err := r.readLines(q, c)
	if err != nil {
		return nil, err
	}
	if fault == "" {
		return q, r.emptyIfLanded(q)
	}
	p := gate.Problem{Code: RequestInvalid, Summary: q.Branch + " is not just a request to join: " + fault}
	p.Offer("read it as any other change", "rein review diff "+text.Shell(r.home.Short()+".."+r.name+"/"+q.Branch))
	p.Offer("or delete it, so that they can ask again", "git push "+text.Shell(r.name)+" --delete "+text.Shell(q.Branch))
	return nil, &gate.Refusal{Outcome: "refused", Problem: p}
}

// emptyIfLanded is for the branch that a forge's squash leaves behind. That must not pass for a new request once its person has left.
func (r *Remote) emptyIfLanded(q *Request) error {
	wasGranted, err := r.p.WasGranted(q.Email, q.commit.ID, r.home.Tip)
	if wasGranted {
		q.Signers = nil
	}
	return err
}

// readLines fills in the request from its change, or says what else the change does.
func (r *Remote) readLines(q *Request, c gate.Change) (fault string, err error) {
	own := slices.DeleteFunc(c.Committed(), func(c git.Commit) bool { return len(c.Parents) > 1 })
	if len(own) != 1 || len(own[0].Parents) == 0 {
		return "it is not one commit on top of " + r.home.Name, nil
	}
	q.commit = own[0]
	files, err := r.p.Repo.Diff(c.Base, c.Tree)
	if err != nil {
		return "", err
	}
	for _, f := range files {
		if f.Path != gate.SignersFile {
			return "it changes " + f.Path, nil
		}
		if f.Old.Mode() != f.New.Mode() {
			return "it deletes the list, or changes its mode", nil
		}
	}
	if hidden, err := r.p.Gate.OnlyInHistory(c); err != nil || len(hidden) > 0 {
		return "its commits hold content that is gone from the result", err
	}
	before, err := listAt(r.p, c.Base)
	if err != nil {
		return "", err
	}
	after, err := listAt(r.p, c.Tree)
	if broken, ok := errors.AsType[*gate.ConfigError](err); ok {
		return broken.Error(), nil
	}
	if err != nil {
		return "", err
	}
	q.Signers, fault = linesFor(q.Email, before, after)
	return fault, nil
}

// linesFor returns the lines that a list gains for one person, or says how else it has changed.
func linesFor(email string, before, after *List) (added []gate.Signer, fault string) {
	added, isAll := after.addedTo(before)
	if !isAll {
		return nil, "it changes other lines of the list, or their spaces or line ends"
	}
	if len(added) == 0 {
		return nil, "it adds no key"
	}
	for _, s := range added {
		if !slices.Equal(s.Emails, []string{email}) {
			return nil, "it adds a line for " + text.Join(s.Emails)
		}
	}
	return added, ""
}

// build makes the request's commit on the default branch's tip. The lines are the
// newcomer's alone, so the commit names nobody else, whoever builds it.
func (r *Remote) build(q *Request, newcomer git.Person) error {
	repo := r.p.Repo
	list, err := listAt(r.p, r.home.Tip)
	if err != nil {
		return err
	}
	taken, err := r.placesTaken(q)
	if err != nil {
		return err
	}
	if err := list.insert(list.freePlace(taken), q.Signers...); err != nil {
		return err
	}
	tree, err := r.treeWith(list)
	if err != nil {
		return err
	}
	q.tip, err = repo.CommitAs(newcomer, tree, "Trust "+q.Email, r.home.Tip)
	q.commit = git.Commit{ID: q.tip, Tree: tree, Parents: []gate.ID{r.home.Tip}}
	return err
}

// treeWith stores the default branch's tree with another list in it.
func (r *Remote) treeWith(list *List) (gate.ID, error) {
	repo := r.p.Repo
	tree, err := repo.TreeOf(r.home.Tip)
	if err != nil {
		return "", err
	}
	old, err := repo.VersionAt(tree, gate.SignersFile)
	if err != nil {
		return "", err
	}
	blob, err := repo.StoreBlob(list.content())
	if err != nil {
		return "", err
	}
	return repo.TreeWithVersions(tree, map[string]git.Version{gate.SignersFile: git.Version(old.Mode() + " " + string(blob))})
}
