package gate_test

import (
	"fmt"
	"testing"

	"rein/gate"
	"rein/notes"
)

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
