package notes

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

// Withdraws reports whether the entry says that a witnessed review was taken back.
func (e *Entry) Withdraws(review *Entry) bool {
	return e.Kind == Withdraw && e.IsWitnessed() && review.IsWitnessed() && e.Click.IsSame(review.Click)
}
