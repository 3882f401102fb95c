package verify

import (
	"iter"

	"rein/gate/policy"
	"rein/internal/git/object"
	"rein/notes"
)

// An ID is a git object id.
type ID = object.ID

// A Commit is a commit's place in history.
type Commit = object.Commit

// A File is one path's versions before and after a change.
type File = object.Change

// History is all that the verifier can ask. It asks the same thing often, so an
// implementation should remember its answers. Any error ends the verification.
type History interface {
	// Commits lists what tip holds, parents first. It leaves out what not holds,
	// and what was committed before since. Either may be zero.
	Commits(tip, not ID, since int64) ([]Commit, error)
	// HasHad reports whether a commit, or one of its ancestors, has the tree.
	HasHad(commit, tree ID) (bool, error)
	// Start drops the commits that others among them hold, and returns the tree
	// that the rest make together. It returns no tree for an unknown commit.
	Start(commits ...ID) (bases []ID, tree ID, err error)
	// Branch returns the name that a branch really has, and its tip if it exists.
	Branch(name string) (string, ID, error)
	// Rules returns nil for a commit with no policy, and the error for a broken one.
	Rules(commit ID) (*policy.Rules, error)

	// Diff lists the files that differ between two trees, by path.
	Diff(from, to ID) ([]File, error)
	// Version returns a file's version in a tree.
	Version(tree ID, path string) (object.Version, error)
	// Texts calls each, in order, with a file's content before and after its change.
	// Unless isText, one of them is binary, very large or not at hand.
	Texts(files []File, each func(i int, before, after []byte, isText bool)) error
	// Merge and Join return what git alone makes of three trees, or of a merge's parents.
	Merge(object.ThreeWay) (object.Merged, error)
	Join(object.Join) (object.Merged, error)
	// JoinAll says that each merge among the commits is about to be asked for, so that all can be made at once.
	JoinAll([]Commit) error

	// Note returns the lines of a tree's note. Their signatures may be unchecked.
	Note(tree ID) ([]*notes.Entry, error)
	// Records returns the approvals and commit records that change the path: those
	// that end on the version, if one is given.
	Records(path string, ending ...object.Version) ([]*notes.Entry, error)
	// Rejections returns those that change any of the files, under this name or a former one.
	// The files are asked for only if there is any rejection at all.
	Rejections(files func() ([]File, error)) ([]*notes.Entry, error)

	// The last two are guesses. The verifier proves or discards each, so a wrong
	// guess passes nothing. A missed one refuses an approved change or, in the search
	// for one Record, loses sight of a rejection that was rebased.

	// Originals guesses what a span was when it was reviewed, on another base.
	Originals(Search) iter.Seq2[Original, error]
	// Ranges guesses which parts of a span were reviewed as a whole, among those that
	// hold the step after position at. The steps since gapStart have no proof.
	Ranges(s Span, at, gapStart int) ([]Range, error)
}

// A Range is the part of a span between two positions.
type Range struct{ From, To int }

// A Search asks which reviewed changes a span may be the replay of.
type Search struct {
	Span       Span
	Files      []File // those of the span's that matter
	Attributes ID
	// Record is the one record to look for. Its change may be a part of the span.
	Record *notes.Entry
	// Otherwise, the search goes through the records that Consider accepts.
	Consider func(*notes.Entry) bool
}

// An Original is a change between two trees that are at hand.
type Original struct{ Base, Tree ID }
