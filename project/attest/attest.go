// Package attest states the gate's verdict on a release in a form that other tools read: SLSA's
// verification summary, in an in-toto statement, in a DSSE envelope. docs/attest.md has the format.
//
// It decides nothing. A statement may be published apart from the repository, so it holds
// only hashes, names, paths, counts and the reasons that people gave for overrides.
package attest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"rein/gate"
	"rein/notes"
	"rein/project"
	"rein/project/identity"
)

// Build returns the statement about a release, and the verdict that it states. The version is rein's.
func Build(p *project.Project, r gate.Release, version string, now time.Time) (*Statement, gate.Verdict, error) {
	if r.Target != "" {
		if isEmpty, err := p.Repo.IsAncestor(r.Tip, r.Target); err != nil || isEmpty {
			usage := gate.Usagef("%s has no commits, so there is nothing to attest; the earlier end comes first", r)
			return nil, gate.Verdict{}, cmp.Or(err, usage)
		}
	}
	account, err := p.Gate.Account(r)
	if err != nil {
		return nil, gate.Verdict{}, err
	}
	details, err := detailsOf(p, account, r)
	if err != nil {
		return nil, gate.Verdict{}, err
	}
	details.Version = version
	s, err := statementOf(p, account, details, now)
	return s, account.Verdict, err
}

func detailsOf(p *project.Project, a gate.Account, r gate.Release) (Details, error) {
	d := Details{Range: r, Branch: a.Branch.Name, Problems: []gate.Code{}}
	for _, problem := range a.Verdict.Problems {
		if !slices.Contains(d.Problems, problem.Code) {
			d.Problems = append(d.Problems, problem.Code)
		}
	}
	var err error
	d.Policies, err = policiesOf(p.Repo, a.Commits)
	if err != nil {
		return d, err
	}
	d.Landings, err = landingsOf(p.Gate, a.Commits, d.Policies)
	if err != nil {
		return d, err
	}
	d.Exceptions = exceptionsOf(a.Commits, d.Landings)
	d.Signer, err = signerOf(p, cmp.Or(a.Branch.Tip, r.Tip))
	return d, err
}

// signerOf looks for rein's own key in a commit's list. It makes the key if there is none.
func signerOf(p *project.Project, listedAt gate.ID) (Signer, error) {
	own, err := p.User.Automatic()
	if err != nil {
		return Signer{}, err
	}
	s := Signer{Fingerprint: own.Key().Fingerprint()}
	// A list that cannot be read lists nobody.
	if rules, _ := p.Gate.RulesAt(listedAt); rules != nil {
		if m := rules.Member(own.Key(), notes.Auto); m != nil {
			s.Email = m.Name()
		}
	}
	return s, nil
}

func statementOf(p *project.Project, a gate.Account, d Details, now time.Time) (*Statement, error) {
	tree, err := p.Repo.TreeOf(d.Range.Tip)
	if err != nil {
		return nil, err
	}
	remote, err := p.Repo.Config("remote." + cmp.Or(a.Remote(), "origin") + ".url")
	if err != nil {
		return nil, err
	}
	address := publicAddress(remote)
	summary := Summary{
		Verifier: Verifier{verifierID}, TimeVerified: now.UTC().Truncate(time.Second), ResourceURI: cmp.Or(address, noAddress),
		Policy: latestPolicy(a.Commits, d.Policies, address), Result: Failed, Levels: []Claim{Level0}, SLSAVersion: slsaVersion,
	}
	if a.Verdict.OK() {
		summary.Result, summary.Levels = Passed, claimsOf(a.Commits, d.Landings, address != "")
	}
	subject := Subject{Digest{Commit: d.Range.Tip, Tree: tree}, Annotations{sourceRefs(d.Range, a.Branch), d}}
	return &Statement{statementType, [1]Subject{subject}, summaryType, summary}, nil
}

// sourceRefs lists the refs that are known to point at the release's commit.
func sourceRefs(r gate.Release, branch gate.Protected) []string {
	refs := []string{}
	if branch.Tip == r.Tip {
		refs = append(refs, "refs/heads/"+branch.Name)
	}
	if r.Tag != "" {
		refs = append(refs, "refs/tags/"+r.Tag)
	}
	return refs
}

// Details returns the facts behind the summary.
func (s *Statement) Details() Details { return s.Subject[0].Annotations.Rein }

// Sign returns the statement in an envelope, as one line of JSON.
func (s *Statement) Sign() ([]byte, error) {
	payload, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	envelope, err := identity.SignEnvelope(payloadType, payload)
	if err != nil {
		return nil, err
	}
	var line bytes.Buffer
	err = json.NewEncoder(&line).Encode(envelope)
	return line.Bytes(), err
}
