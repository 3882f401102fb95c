package notes

// An Origin tells which piece of work a record is about, once its tree has been amended or rebased away.
type Origin struct {
	Branch string `json:"branch,omitempty"` // the work's own, without a remote's name
	Author string `json:"author,omitempty"` // of its last commit; none for uncommitted work
	Start  ID     `json:"start,omitempty"`  // the tree at which it left its protected branch
	// Commit is a digest of what a rebase keeps of its last commit: the author, the date and the subject.
	Commit string `json:"commit,omitempty"`
}

// A Comment starts a thread at an Anchor, or belongs to the Thread that another started.
type Comment struct {
	Anchor *Anchor `json:"anchor,omitempty"`
	Thread string  `json:"thread,omitempty"` // the ID of the first comment
	// Resolves holds the IDs of the comments that its signer had read when they resolved the thread.
	Resolves []string `json:"resolves,omitempty"`
	// Agent is the coding agent in whose session it was signed.
	Agent string `json:"agent,omitempty"`
	// Relayed is set where it was typed on a review page that the agent had opened.
	Relayed bool `json:"relayed,omitempty"`
}

// An Anchor is some lines of one version of a file.
type Anchor struct {
	Path string `json:"path"`
	Blob ID     `json:"blob"`
	// Line and EndLine count from 1. Both are 0 for the file as a whole.
	Line    int `json:"line,omitempty"`
	EndLine int `json:"end_line,omitempty"`
	// Removed is set where the version is the one before the change.
	Removed bool `json:"removed,omitempty"`
	// Around finds Line where Blob is not at hand. It holds a digest of it and of the two lines on
	// each side, too short to give their text away.
	Around [5]uint16 `json:"around,omitzero"`
	// Unique is set where no other line of the file has Line's digest.
	Unique bool `json:"unique,omitempty"`
}

func (c *Comment) wellFormed() bool {
	a := c.Anchor
	if a == nil {
		return c.Thread != ""
	}
	isRange := a.Line > 0 && a.EndLine >= a.Line
	return c.Thread == "" && a.Path != "" && wellFormed(a.Blob) && (isRange || (a.Line == 0 && a.EndLine == 0))
}
