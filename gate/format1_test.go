package gate_test

import (
	"testing"
	"time"

	"rein/gate"
	"rein/notes"
)

// inFormat1 leaves a record as the first release wrote it.
func inFormat1(r *notes.Record) {
	r.Branch, r.Tip, r.Late, r.Commits, r.Shown = "", "", false, 0, nil
	if r.Kind != notes.Reject {
		r.Growth = 0
	}
}

func (p project) approveInFormat1(what string) {
	p.t.Helper()
	p.sign("bob", notes.Hand, notes.Approve, what, inFormat1)
}

// land moves main to topic, and leaves topic checked out.
func (p project) land() { p.Git("branch", "--force", "main", "topic") }

func (p project) history(t *testing.T) (v gate.Verdict) {
	t.Helper()
	p.withGate(p.Folder, func(g *gate.Gate) {
		tip, err := g.Commit("main")
		p.check(err)
		v, err = g.Range(gate.AtMerge, "", tip)
		p.check(err)
	})
	return v
}

func newTeamInFormat1(t *testing.T) project {
	p := newProject(t, "ann", "bob")
	p.sign("bob", notes.Hand, notes.Approve, "main", inFormat1)
	p.sign("ann", notes.Hand, notes.Approve, "main", inFormat1)
	return p
}

func TestFormat1ApprovalIsUsedUp(t *testing.T) {
	t.Parallel()
	p := newTeamInFormat1(t)
	p.branch("debug.py")
	p.approveInFormat1("main..topic")
	p.wants(t, "")
	p.land()
	p.Git("revert", "--no-edit", "HEAD")
	p.approveInFormat1("main..topic")
	p.wants(t, "")
	p.land()

	p.Git("revert", "--no-edit", "HEAD")
	p.wants(t, gate.ReviewUsedUp)
	p.approveInFormat1("main..topic")
	p.wants(t, "")
	p.land()
	if v := p.history(t); !v.OK() {
		t.Errorf("history that was rightly approved is refused: %+v", v.Problems)
	}
}

// A range of format 1 was shown without its inner commits. It may be rebased, and may not grow.
func TestFormat1RangeSurvivesARebase(t *testing.T) {
	t.Parallel()
	p := newTeamInFormat1(t)
	p.branch("draft.txt", "a.txt")
	p.Git("rm", "--quiet", "draft.txt")
	p.commit("Tidy")
	p.approveInFormat1("main..topic")
	p.Sh("git switch -q main; echo x >x; git add x; git commit -qm Moved")
	p.approveInFormat1("main")
	p.Git("rebase", "--quiet", "main", "topic")
	p.wants(t, "")
	p.land()
	v := p.history(t)
	if inner := v.Commits[len(v.Commits)-3]; !v.OK() || inner.State != gate.InRange || !inner.Unshown {
		t.Errorf("got %+v", v)
	}

	p.Sh("git branch -f main main~3; echo evil >evil; git add evil; git commit -qm Evil; git revert --no-edit HEAD")
	p.wants(t, gate.ReviewMissing)
}

// Format 1 let a colleague approve work before it was committed. What landed so stands.
func TestFormat1ApprovalOfUncommittedWork(t *testing.T) {
	t.Parallel()
	p := newTeamInFormat1(t)
	p.branch()
	p.Write("paired.txt", "paired")
	p.Git("add", "--all")
	p.approveInFormat1(p.Git("write-tree"))
	p.commit("Paired")
	p.wants(t, gate.ReviewNeedsColleague)
	p.land()
	if v := p.history(t); !v.OK() {
		t.Errorf("got %+v", v.Problems)
	}
}

// A record may name a tip that this repository never got. Then its date has to serve.
func TestApprovalWithAnUnknownTipIsUsedUp(t *testing.T) {
	t.Parallel()
	p := newTeamInFormat1(t)
	p.branch("debug.py")
	p.sign("bob", notes.Hand, notes.Approve, "main..topic", func(r *notes.Record) {
		r.Tip, r.Time = "1111111111111111111111111111111111111111", time.Now().Add(-time.Minute)
	})
	p.wants(t, "")
	p.Sh("git revert --no-edit HEAD; git branch -f main topic; git revert --no-edit HEAD")
	p.wants(t, gate.ReviewUsedUp)
}
