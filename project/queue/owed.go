package queue

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/gate"
	"rein/gate/history"
	"rein/internal/git"
	"rein/internal/state"
	"rein/notes"
)

// A Debt says why the review of some landed commits is owed.
type Debt struct {
	Override *gate.Override `json:"override,omitempty"` // nil where they were forced past the check
	// RejectedBy is set where a colleague has reviewed them and said no.
	RejectedBy string `json:"rejected_by,omitempty"`
	// Needs says what the owner rules ask of its review.
	Needs string `json:"needs,omitempty"`
	// Author is the member of a team who alone made the commits, and so cannot review them. IsOwn is set where that is the user.
	Author string `json:"author,omitempty"`
	IsOwn  bool   `json:"own,omitempty"`
	// Unfetched is set where the commits are newer than this clone's records, and so may well be approved.
	Unfetched bool `json:"unfetched,omitempty"`
}

// IsOwnDebt reports whether the row is the user's own landed work, and waits for a colleague's review.
func (r Row) IsOwnDebt() bool { return r.Debt != nil && r.Debt.IsOwn && r.Debt.RejectedBy == "" }

// An account is what one protected branch owed when it was last judged. Judging all of a
// history takes too long for every status, so the next look starts where this one leaves off.
type account struct {
	Tip     gate.ID `json:"tip"`
	Records gate.ID `json:"records"`
	Settled gate.ID `json:"settled"` // nothing that this commit holds is owed
	Rows    []Row   `json:"rows"`
}

// owed returns a row for each debt of the protected branches that others see.
func (s *survey) owed() (rows []Row, err error) {
	if s.Repo.Shallow || !s.history.IsShared(s.home.Branch) {
		return nil, nil
	}
	records, err := s.Repo.Resolve(string(notes.Reviews) + "^{tree}")
	if err != nil {
		return nil, err
	}
	file := filepath.Join(s.Repo.StateDir(), "owed.v2.json")
	stored, _ := os.ReadFile(file)
	var before map[string]account
	if json.Unmarshal(stored, &before) != nil {
		before = nil
	}
	prefix := strings.TrimSuffix(s.home.Ref, s.home.Name)
	now := map[string]account{}
	for _, b := range s.home.Protected(s.refs, prefix) {
		if now[b.Ref], err = s.accountOf(b, records, before[b.Ref]); err != nil {
			return nil, err
		}
		rows = append(rows, s.withUnfetched(now[b.Ref], prefix)...)
	}
	if data, err := json.Marshal(now); err == nil && !slices.Equal(data, stored) {
		_ = state.Write(file, data, 0o600)
	}
	for _, r := range rows {
		if r.Debt.Author != "" {
			user := s.User.Member(s.home.Rules.Team)
			r.Debt.IsOwn = user != nil && user.Name() == r.Debt.Author
		}
	}
	return rows, nil
}

func (s *survey) accountOf(b gate.Protected, records gate.ID, old account) (account, error) {
	isSound := !slices.ContainsFunc(old.Rows, func(r Row) bool { return r.Debt == nil })
	if isSound && old.Tip == b.Tip && (old.Records == records || s.areOfLaterWork(old)) {
		old.Records = records
		return old, nil
	}
	var since gate.ID
	if isSound {
		since = s.stillSettled(b, records, old)
	}
	if since == "" && b.Ref != s.home.Ref {
		// What it shares with the default branch is owed there.
		own, err := s.history.Added([]gate.ID{b.Tip}, []gate.ID{s.home.Tip})
		if err != nil || len(own) == 0 {
			return account{Tip: b.Tip, Records: records, Settled: b.Tip}, err
		}
		since = cmp.Or(own[0].Parents...)
	}
	debts, err := s.Gate.Debts(b, since)
	if err != nil {
		return account{}, err
	}
	a := account{Tip: b.Tip, Records: records, Settled: b.Tip}
	if len(debts) > 0 {
		a.Settled = debts[0].From
	}
	a.Rows, err = s.rowsOf(b, debts)
	return a, err
}

// areOfLaterWork reports whether every record since an account was signed for work that its tip has yet to take.
func (s *survey) areOfLaterWork(old account) bool {
	if old.Records == "" {
		return false
	}
	added, _, err := s.Gate.Reviews().Since(old.Records)
	isOfLanded := func(e *notes.Entry) bool { return e.Late || e.Tip != old.Tip || e.State == notes.Damaged }
	return err == nil && !slices.ContainsFunc(added, isOfLanded)
}

// stillSettled returns the last commit whose state no new record can have changed for the worse, or "".
func (s *survey) stillSettled(b gate.Protected, records gate.ID, old account) gate.ID {
	settled := old.Settled
	if old.Records == "" || !s.holds(b.Tip, settled) {
		return ""
	}
	if old.Records == records {
		return settled
	}
	added, _, err := s.Gate.Reviews().Since(old.Records)
	if err != nil {
		return ""
	}
	for _, e := range added {
		// A rejection has no say in what had landed before it, unless it is of that very change.
		switch {
		case e.Kind != notes.Reject && e.State != notes.Damaged, !e.Late && s.holds(e.Tip, settled):
		case !e.Late && s.holds(settled, e.Tip):
			settled = e.Tip
		default:
			return ""
		}
	}
	return settled
}

func (s *survey) rowsOf(b gate.Protected, debts []gate.Debt) ([]Row, error) {
	if len(debts) == 0 {
		return nil, nil
	}
	pairs := make([][2]gate.ID, len(debts))
	for i, d := range debts {
		pairs[i] = [2]gate.ID{d.Base, d.Commits[len(d.Commits)-1].Tree}
	}
	sizes, err := s.Repo.LineTotals(pairs)
	if err != nil {
		return nil, err
	}
	rows := make([]Row, len(debts))
	for i, d := range debts {
		tip := d.Commits[len(d.Commits)-1]
		rows[i] = rowOf(Owed, b.Name, cmp.Or(d.From, s.Repo.EmptyTree).Short()+".."+tip.ID.Short(), d.Commits, sizes[i])
		author := s.authorOf(d)
		rows[i].Debt = &Debt{Override: d.Override, RejectedBy: d.RejectedBy, Needs: needsOf(d, author)}
		if author != nil {
			rows[i].Debt.Author = author.Name()
		}
		rows[i].Command = "rein review open " + rows[i].Change
		hasMerge := slices.ContainsFunc(d.Commits, func(c git.Commit) bool { return len(c.Parents) != 1 })
		if d.RejectedBy != "" && !hasMerge {
			rows[i].Command = "git revert " + rows[i].Change
		}
	}
	return rows, nil
}

// authorOf returns the one member who made a debt's commits. It is nil for someone who works alone, who may review their own.
func (s *survey) authorOf(d gate.Debt) *gate.Member {
	if s.home.Rules.People() < 2 {
		return nil
	}
	commits := make([]*git.Commit, len(d.Commits))
	for i := range commits {
		commits[i] = &d.Commits[i]
	}
	return s.home.Rules.OnlyAuthorOf(commits)
}

func needsOf(d gate.Debt, author *gate.Member) string {
	var rules []string
	for _, o := range d.Owners[:min(len(d.Owners), 3)] {
		rules = append(rules, o.AsksOfColleagues(author))
	}
	return strings.Join(rules, "; ")
}

// withUnfetched returns an account's rows, with those marked that are newer than this clone's records.
func (s *survey) withUnfetched(a account, prefix string) []Row {
	remote, isRemote := strings.CutPrefix(strings.TrimSuffix(prefix, "/"), history.Remotes)
	if !isRemote || len(a.Rows) == 0 || s.Gate.HasRecordsOf(remote, a.Tip) {
		return a.Rows
	}
	rows := slices.Clone(a.Rows)
	for i, r := range slices.Backward(rows) {
		if s.Gate.HasRecordsOf(remote, r.Tip) {
			break // and so of all before it
		}
		if r.Debt.Override == nil && r.Debt.RejectedBy == "" {
			rows[i].Debt, rows[i].Command = &Debt{Unfetched: true}, "rein sync"
		}
	}
	return rows
}
