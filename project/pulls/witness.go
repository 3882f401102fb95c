package pulls

import (
	"cmp"
	"fmt"
	"slices"

	"rein/gate"
	"rein/gate/forge/api"
	"rein/gate/policy"
	"rein/gate/verify"
	"rein/internal/text"
	"rein/notes"
)

// An Act is what a witness did about one review.
type Act string

// The acts.
const (
	Approval   Act = "approval"
	Rejection  Act = "rejection"
	Withdrawal Act = "withdrawal"
	Skip       Act = "skipped"
)

// An Event is one act.
type Event struct {
	Pull   int     `json:"pull"`
	Login  string  `json:"login"`
	Act    Act     `json:"act"`
	Commit gate.ID `json:"commit,omitempty"`
	// Why is set where nothing was signed.
	Why string `json:"why,omitempty"`
	// IsDoubt is set where another review by the same person would count.
	IsDoubt bool `json:"doubt,omitempty"`
}

func (e Event) String() string {
	switch e.Act {
	case Skip:
		return fmt.Sprintf("#%d: the review by %s is not signed: %s", e.Pull, e.Login, e.Why)
	case Withdrawal:
		return fmt.Sprintf("#%d: withdrew the review of %s by %s", e.Pull, e.Commit.Short(), e.Login)
	default:
		return fmt.Sprintf("#%d: witnessed the %s of %s by %s", e.Pull, e.Act, e.Commit.Short(), e.Login)
	}
}

// A witnessing brings the records of one pull request into line with its reviews.
type witnessing struct {
	*round
	pull  api.Pull
	tip   gate.ID // the target's, now
	rules *gate.Rules
	// signed holds what any listed witness has signed about the pull request.
	signed []*notes.Entry
	events []Event
}

// witness signs what is new in a pull request's reviews. It signs nothing for a branch that is not protected, whose
// commits may have been others when the reviewer looked.
func (r *round) witness(pull api.Pull, reviews []api.Review) ([]Event, error) {
	w := &witnessing{round: r, pull: pull}
	var err error
	w.tip, err = r.Project.Repo.Resolve(targetRef(r.Remote, pull))
	if err != nil {
		return nil, err
	}
	w.rules = r.home.Rules
	if own, _ := r.gate.RulesAt(w.tip); own != nil && w.isProtected() {
		w.rules = own
	}
	w.signed, err = r.signedAbout(pull.Number, w.rules)
	if err != nil {
		return nil, err
	}
	standing := standingOnes(reviews)
	if err := w.withdrawAllBut(standing, reviews); err != nil || pull.State == api.Closed {
		return w.events, err
	}
	for i, review := range standing {
		isLast := !slices.ContainsFunc(standing[i+1:], func(later api.Review) bool { return later.By.ID == review.By.ID })
		event, err := w.take(review)
		if err != nil {
			return w.events, err
		}
		isWorthSaying := isLast && (pull.State == api.Open || event.IsDoubt)
		if event.Act != "" && (event.Act != Skip || isWorthSaying) {
			w.events = append(w.events, event)
		}
	}
	return w.events, nil
}

func (w *witnessing) isProtected() bool { return w.tip != "" && w.home.Rules.Protects(w.pull.Target) }

// standingOnes leaves out a review that was dismissed, and one whose reviewer has since changed their verdict or had one dismissed.
func standingOnes(reviews []api.Review) (standing []api.Review) {
	for i, r := range reviews {
		ends := func(later api.Review) bool {
			return later.By.ID == r.By.ID && (later.IsDismissed || later.Verdict != r.Verdict)
		}
		if !slices.ContainsFunc(reviews[i:], ends) {
			standing = append(standing, r)
		}
	}
	return standing
}

func (r *round) signedAbout(number int, rules *gate.Rules) (signed []*notes.Entry, err error) {
	for _, tree := range r.memory.Trees[number] {
		entries, err := r.gate.Reviews().Read(tree)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			if e.IsWitnessed() && e.Click.Pull == number && rules.Member(e.Key, notes.Witness) != nil && verify.IsGood(e) {
				signed = append(signed, e)
			}
		}
	}
	return signed, nil
}

func (w *witnessing) clickOf(r api.Review) *notes.Click {
	account := policy.Account(string(w.Forge.Kind()), r.By.ID)
	return &notes.Click{Account: account, Login: r.By.Login, Pull: w.pull.Number, Review: r.ID, Commit: r.Commit}
}

func (w *witnessing) isLate(r api.Review) bool {
	return w.pull.State == api.Merged && r.Time.Unix() > w.pull.MergedAt.Unix()
}

// take signs a review, or says why not. Its event has no act where the review was signed before.
func (w *witnessing) take(review api.Review) (Event, error) {
	click := w.clickOf(review)
	event := Event{Pull: w.pull.Number, Login: review.By.Login, Act: Skip, Commit: review.Commit}
	if slices.ContainsFunc(w.signed, func(e *notes.Entry) bool { return e.Click.IsSame(click) }) {
		return Event{}, nil
	}
	reviewer := w.rules.WithAccount(click.Account)
	event.Why = w.whyNotCounted(review, reviewer)
	if event.Why != "" {
		return event, nil
	}
	seen, err := w.whatWasSeen(review)
	if err != nil || seen.doubt != "" {
		event.Why, event.IsDoubt = seen.doubt, true
		return event, err
	}
	if w.pull.State == api.Merged && !w.isLate(review) && !w.wasWitnessAt(seen.landedOn) {
		return Event{}, nil // it landed before this witness had a say
	}
	blank := notes.Record{
		Kind: kindOf(review), By: reviewer.Name(), Time: review.Time.UTC(), Branch: w.pull.Target, Tip: seen.tip, Click: click,
	}
	event.Act = Approval
	if blank.Kind == notes.Reject {
		blank.Reason, event.Act = text.OneLine(cmp.Or(review.Body, "changes were requested"), 1000), Rejection
	}
	if w.isLate(review) {
		blank.Tip, blank.Late = w.tip, true
	}
	records, err := w.gate.Witnessed(seen.change, blank)
	if err != nil {
		return event, err
	}
	return event, w.store(records)
}

func (w *witnessing) whyNotCounted(review api.Review, reviewer *gate.Member) string {
	byLogin := w.rules.WithLogin(review.By.Login)
	author := w.rules.WithAccount(policy.Account(string(w.Forge.Kind()), w.pull.Author.ID))
	switch {
	case review.By.ID == w.pull.Author.ID, reviewer != nil && reviewer == author:
		return "it is their own pull request"
	case reviewer == nil && byLogin != nil && len(byLogin.Accounts) == 0:
		return "the login is listed without its account; tie it with: rein trust add " +
			text.Shell(byLogin.Name()) + " --login " + text.Shell(review.By.Login)
	case reviewer == nil || !reviewer.IsPerson:
		return "the account is not listed"
	case !w.isProtected():
		return "the pull request is for " + w.pull.Target + ", which is not protected"
	default:
		return ""
	}
}

func (w *witnessing) wasWitnessAt(commit gate.ID) bool {
	rules, _ := w.gate.RulesAt(commit)
	return rules != nil && rules.Member(w.Signer.Key(), notes.Witness) != nil
}

func (w *witnessing) store(records []notes.Record) (err error) {
	if len(records) == 0 {
		return nil
	}
	signed := make([]notes.Signed, len(records))
	for i, r := range records {
		if signed[i], err = notes.Sign(r, w.Signer, notes.Witness); err != nil {
			return err
		}
	}
	if err := w.gate.Reviews().Append(signed...); err != nil {
		return err
	}
	w.gate = gate.New(w.Project.Repo) // the next draft must see these
	return nil
}
