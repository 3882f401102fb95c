package gate_test

import (
	"fmt"
	"testing"

	"rein/gate"
	"rein/notes"
)

func rulesOf(modelMerges bool, people ...string) gate.Rules {
	var signers []gate.Signer
	for _, name := range people {
		signers = append(signers, gate.Signer{Emails: []string{name}, Key: keyOf(name).Key(), Hand: name != "ci", Auto: true})
	}
	policy := gate.DefaultPolicy(gate.Standard)
	policy.Review.ModelMerges = modelMerges
	return gate.Rules{Policy: policy, Team: gate.NewTeam(signers)}
}

func TestWeigh(t *testing.T) {
	solo, team, trusting := rulesOf(false, "ann", "ci"), rulesOf(false, "ann", "bob"), rulesOf(true, "ann", "bob")
	type a = gate.Approval
	for name, c := range map[string]struct {
		rules    gate.Rules
		stage    gate.Stage
		approval a
		want     gate.Code
	}{
		"a local key commits":           {team, gate.AtCommit, a{Local: true, ByHand: true}, ""},
		"a model commits anything":      {team, gate.AtCommit, a{Listed: true, Sensitive: true}, ""},
		"a stranger does not commit":    {solo, gate.AtCommit, a{ByHand: true}, gate.ReviewUnlisted},
		"a local key does not merge":    {solo, gate.AtMerge, a{Local: true, ByHand: true}, gate.ReviewUnlisted},
		"alone, one's own approval":     {solo, gate.AtMerge, a{Listed: true, ByHand: true, Sensitive: true}, ""},
		"alone, a model":                {solo, gate.AtMerge, a{Listed: true}, ""},
		"alone, a model on sensitive":   {solo, gate.AtMerge, a{Listed: true, Sensitive: true}, gate.ReviewNeedsPerson},
		"in a team, the author":         {team, gate.AtMerge, a{Listed: true, ByHand: true}, gate.ReviewNeedsColleague},
		"in a team, a colleague":        {team, gate.AtMerge, a{Listed: true, ByHand: true, Independent: true}, ""},
		"in a team, a model":            {team, gate.AtMerge, a{Listed: true, Independent: true}, gate.ReviewNeedsColleague},
		"model_merges, a model":         {trusting, gate.AtMerge, a{Listed: true}, ""},
		"model_merges, on sensitive":    {trusting, gate.AtMerge, a{Listed: true, Sensitive: true}, gate.ReviewNeedsColleague},
		"model_merges, still no author": {trusting, gate.AtMerge, a{Listed: true, ByHand: true}, gate.ReviewNeedsColleague},
	} {
		if got := c.rules.Weigh(c.stage, c.approval); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func (p project) wants(t *testing.T, want gate.Code) {
	t.Helper()
	var got gate.Code
	v := p.verify()
	if !v.OK() {
		got = v.Problems[0].Code
	}
	if got != want {
		t.Fatalf("got %q, want %q: %+v", got, want, v.Problems)
	}
}

func (p project) branch(files ...string) {
	p.Git("switch", "--quiet", "-C", "topic", "main")
	for _, name := range files {
		p.Write(name, name)
		p.commit("Add " + name)
	}
}

func TestModelReviews(t *testing.T) {
	t.Parallel()
	p := newProject(t, "ann")
	p.branch("a.go", "auth/b.go")
	p.sign("ann", notes.Auto, notes.Approve, "topic~1")
	p.sign("ann", notes.Auto, notes.Approve, "topic")
	p.wants(t, gate.ReviewNeedsPerson)
	p.sign("ann", notes.Hand, notes.Approve, "topic")
	p.wants(t, "")

	// A model's rejection yields to a person, never to another run.
	p.branch("c.go")
	p.sign("ann", notes.Auto, notes.Reject, "topic")
	p.sign("ann", notes.Auto, notes.Approve, "topic")
	p.wants(t, gate.ReviewRejected)

	// More work makes it another change, which a model may pass as a whole.
	p.Write("c_test.go", "test")
	p.commit("Add the missing test")
	p.sign("ann", notes.Auto, notes.Approve, "topic")
	p.wants(t, gate.ReviewRejected)
	p.sign("ann", notes.Auto, notes.Approve, "main..topic")
	p.wants(t, "")

	p.Git("reset", "--quiet", "--hard", "HEAD~1")
	p.wants(t, gate.ReviewRejected)
	p.sign("ann", notes.Hand, notes.Approve, "topic")
	p.wants(t, "")
}

// A signer must not dodge the second signature by what their record lists.
func TestRecordCannotHideASensitiveFile(t *testing.T) {
	t.Parallel()
	for name, lie := range map[string]func(*notes.Record){
		"left out": func(r *notes.Record) { r.Files = r.Files[:1] },
		"repeated": func(r *notes.Record) { r.Files[1] = r.Files[0] },
		"blank":    func(r *notes.Record) { r.Files = []notes.File{{}, r.Files[0]} },
	} {
		p := newProject(t, "ann", "bob")
		p.branch("a.go", "auth/b.go")
		p.sign("bob", notes.Hand, notes.Approve, "main..topic", lie)
		direct := p.verify()
		p.Sh("git switch -q main; echo x >x; git add x; git commit -qm Moved; git rebase -q main topic")
		if direct.OK() || p.verify().OK() {
			t.Errorf("%s: one signature merged a sensitive file", name)
		}
	}
}

func TestLongBranchSurvivesAForgeSquash(t *testing.T) {
	t.Parallel()
	const body = "%s\n-\n-\n-\n%d\n"
	p := newProject(t, "ann")
	p.Write("f", fmt.Sprintf(body, "old", 0))
	p.commit("Start")
	p.branch()
	for i := range 40 {
		p.Write("f", fmt.Sprintf(body, "old", i+1))
		p.commit("Step")
		p.sign("ann", notes.Hand, notes.Approve, "topic")
	}
	p.Git("switch", "--quiet", "main")
	p.Write("f", fmt.Sprintf(body, "new", 0))
	p.commit("Move")
	p.Sh("git branch -f topic $(git commit-tree -p main -m Squashed $(git merge-tree --write-tree main topic))")
	p.wants(t, "")
}
