package history

import (
	"rein/gate/verify"
	"rein/internal/git"
	"rein/notes"
)

// A memo is what the guesses have worked out about the landing under judgement. The
// verifier asks about a span several times, and again to explain a refusal.
type memo struct {
	isPast bool
	next   map[ID]*git.Commit // by commit, a child that is no merge

	// About the records.
	hints    map[ID][]ID
	names    map[string][]string
	lineages map[git.Change]map[notes.Digest]bool
	sources  map[string]map[notes.Digest][]notes.Digest // by path and version, the versions that records make it from
	recent   []ID

	// About a span, by its first and last commits.
	inPlace map[[2]ID][]verify.Range
	sizes   map[[2]ID][]int64

	// About a change, by its trees.
	growths map[[2]ID]int64
	found   map[[2]ID]verify.Original

	reviewedAs map[ID]ID              // by a tree that landed, the one that was reviewed
	chances    map[*notes.Entry][]ID  // the trees that quick searches have tried a record on
	sameLines  map[[2]git.Change]bool // by a reviewed change and a landed one
	failed     map[attempt]bool
}

func newMemo(l Landing) memo {
	m := memo{
		isPast: l.Kind == verify.Past, next: map[ID]*git.Commit{},
		hints: map[ID][]ID{}, names: map[string][]string{},
		lineages: map[git.Change]map[notes.Digest]bool{}, sources: map[string]map[notes.Digest][]notes.Digest{},
		inPlace: map[[2]ID][]verify.Range{}, sizes: map[[2]ID][]int64{},
		growths: map[[2]ID]int64{}, found: map[[2]ID]verify.Original{},
		reviewedAs: map[ID]ID{}, chances: map[*notes.Entry][]ID{},
		sameLines: map[[2]git.Change]bool{}, failed: map[attempt]bool{},
	}
	for i, c := range l.Commits {
		if len(c.Parents) == 1 {
			m.next[c.Parents[0]] = &l.Commits[i]
		}
	}
	return m
}

// growth returns the bytes that one tree has more than another.
func (r *Repo) growth(from, to ID) (int64, error) {
	if growth, ok := r.growths[[2]ID{from, to}]; ok {
		return growth, nil
	}
	files, err := r.Diff(from, to)
	if err != nil {
		return 0, err
	}
	growth, err := r.git.Growth(files)
	if err == nil {
		r.growths[[2]ID{from, to}] = growth
	}
	return growth, err
}
