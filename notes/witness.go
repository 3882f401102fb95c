package notes

import "slices"

// An Account names a user of a forge for good, as in github:583231. A login would not: it can be renamed, and then taken.
type Account string

// Key stands for the account wherever a key stands for a person. Nothing can be signed with it.
func (a Account) Key() Key { return Key("account " + a) }

// A Click is a review that someone gave on a forge.
type Click struct {
	Account Account `json:"account"`
	Login   string  `json:"login"`
	Pull    int     `json:"pull"`
	Review  string  `json:"review"` // the forge's id for it
	Commit  ID      `json:"commit,omitempty"`
}

// IsSame reports whether two clicks are one review.
func (c *Click) IsSame(other *Click) bool {
	return c.Account == other.Account && c.Pull == other.Pull && c.Review == other.Review
}

// IsWitnessed reports whether the entry is a witness's word for what someone did on a forge.
func (e *Entry) IsWitnessed() bool { return e.Namespace == Witness && e.Click != nil }

// Whose returns the key of whoever the entry speaks for: its signer's or, where it is witnessed, the account's.
func (e *Entry) Whose() Key {
	if e.IsWitnessed() {
		return e.Click.Account.Key()
	}
	return e.Key
}

// IsOwnVerdict reports whether the entry is an approval or a rejection that a person signed with their own key.
func (e *Entry) IsOwnVerdict() bool {
	return e.Namespace == Hand && (e.Kind == Approve || e.Kind == Reject)
}

// Withdraws reports whether the entry says that a review was taken back on the forge. It
// names a witnessed review by its click, and any other by its ID.
func (e *Entry) Withdraws(review *Entry) bool {
	switch {
	case e.Kind != Withdraw || !e.IsWitnessed():
		return false
	case review.IsWitnessed():
		return len(e.Supersedes) == 0 && e.Click.IsSame(review.Click)
	default:
		return review.IsOwnVerdict() && slices.Contains(e.Supersedes, review.ID())
	}
}
