package history

import (
	"cmp"
	"slices"
	"strings"

	"rein/gate/verify"
	"rein/internal/git"
	"rein/notes"
)

// A NearMatch is a review of an older version of a change. It lets a refusal say what
// is new, and a reviewer read only that. It never changes a verdict.
type NearMatch struct {
	*notes.Entry    // the last of its records
	Start        ID // where the first of them starts
	// Replay is the reviewed change on the span's base, conflict markers and all.
	// It is empty where the trees for that are not at hand.
	Replay     ID
	Conflicted bool
	Differs    []string

	files    []git.Change // the records' net effect
	likeness int
}

// Nearest returns the considered review that the span most resembles, or nil.
func (r *Repo) Nearest(s verify.Span, consider func(*notes.Entry) bool) (*NearMatch, error) {
	files, err := r.Diff(s.From, s.To)
	if err != nil {
		return nil, err
	}
	n := nearness{Repo: r, span: s, files: files, lines: map[string]map[notes.Digest]bool{}}
	n.wanted = func(e *notes.Entry) bool { return e.Kind != notes.Commit && consider(e) }
	named, candidates, err := n.candidates()
	if err != nil {
		return nil, err
	}
	var best *NearMatch
	for _, e := range candidates {
		if isFormer, err := n.isOfFormerState(e); err != nil {
			return nil, err
		} else if isFormer {
			continue
		}
		m, err := n.extend(e)
		if err != nil {
			return nil, err
		}
		m.likeness, m.Differs = n.likeness(m, slices.Contains(named, e)), differing(m.files, files)
		isBetter := best == nil || cmp.Or(m.likeness-best.likeness, len(best.Differs)-len(m.Differs), m.Time.Compare(best.Time)) > 0
		if m.likeness > 0 && isBetter && verify.IsGood(e) {
			best = m
		}
	}
	if best == nil {
		return nil, nil
	}
	if err := n.compare(best); err != nil || best.Replay == s.From {
		return nil, err // the base has all of that change, which has landed by a rebase or a squash
	}
	return best, nil
}

type nearness struct {
	*Repo
	span   verify.Span
	files  []git.Change
	wanted func(*notes.Entry) bool
	lines  map[string]map[notes.Digest]bool // the lineage of each file that was looked up
}

// candidates returns the records that trailers or the span's tree name, and then all that may be near.
func (n nearness) candidates() (named, all []*notes.Entry, err error) {
	if named, err = n.hinted(n.span, n.wanted); err != nil {
		return nil, nil, err
	}
	var trees []ID
	for _, c := range n.span.Commits() {
		hints, err := n.hintsOf(c.ID)
		if err != nil {
			return nil, nil, err
		}
		if trees = append(trees, hints...); len(trees) > maxDrafts {
			break
		}
	}
	here, err := n.recordsOn(append(trees, n.span.To), n.wanted)
	if err != nil {
		return nil, nil, err
	}
	named = append(named, here...)
	var leads []notes.Lead
	for _, f := range n.files[:min(len(n.files), maxFiles)] {
		more, err := n.leadsNear(f)
		if err != nil {
			return nil, nil, err
		}
		leads = append(leads, more...)
	}
	all, err = n.follow(leads, n.wanted)
	return named, unique(slices.Concat(named, all)), err
}

// leadsNear returns the newest leads of unlanded work on a file: those that start
// from one of its landed versions, and others.
func (n nearness) leadsNear(f git.Change) ([]notes.Lead, error) {
	const each = 16
	line, err := n.lineage(f.Path, f.Old)
	if err != nil {
		return nil, err
	}
	n.lines[f.Path] = line
	approvals, err := n.reviews.Leads(f.Path)
	if err != nil {
		return nil, err
	}
	rejections, err := n.reviews.Objections(f.Path)
	var near []notes.Lead
	for _, leads := range [][]notes.Lead{approvals, rejections} {
		same := keep(leads, func(l notes.Lead) bool { return l.Old == notes.DigestOf(f.Old) && l.New == notes.DigestOf(f.New) })
		forks := keep(leads, func(l notes.Lead) bool { return !line[l.New] && line[l.Old] })
		later := keep(leads, func(l notes.Lead) bool { return !line[l.New] && !line[l.Old] })
		near = slices.Concat(near, same, forks[:min(len(forks), each)], later[:min(len(later), each)])
	}
	return near, err
}

// isOfFormerState reports whether a record led to a state that the span's base has had, and that the span goes back to, as a revert does.
func (n nearness) isOfFormerState(e *notes.Entry) (bool, error) {
	const depth = 100
	if e.Tree != n.span.To || e.Base == n.span.From || len(n.span.Onto) != 1 {
		return false, nil
	}
	line, err := n.git.FirstParents(n.span.Onto[0], "", depth)
	return slices.ContainsFunc(line, func(c git.Commit) bool { return c.Tree == e.Tree }), err
}

// isUnlanded reports whether the span changes the file, and its base lacks this change to it.
func (n nearness) isUnlanded(f git.Change) bool {
	line, ok := n.lines[f.Path]
	return ok && !line[notes.DigestOf(f.New)]
}

// extend adds the records before e that are part of the same work.
func (n nearness) extend(e *notes.Entry) (*NearMatch, error) {
	const maxRow = 100
	m := &NearMatch{Entry: e, Start: e.Base}
	net := netChange{}
	net.prepend(e.Files)
	for links := 1; links < maxRow && m.Start != n.span.From; links++ {
		before, err := n.recordsOn([]ID{m.Start}, func(link *notes.Entry) bool {
			return n.wanted(link) && slices.ContainsFunc(link.Files, n.isUnlanded) && verify.IsGood(link)
		})
		if err != nil {
			return nil, err
		}
		if len(before) == 0 {
			break
		}
		m.Start = before[0].Base
		net.prepend(before[0].Files)
	}
	m.files = net.files()
	return m, nil
}

func (n nearness) likeness(m *NearMatch, named bool) int {
	same := slices.ContainsFunc(m.files, func(f git.Change) bool { here, _ := verify.Find(n.files, f.Path); return here == f })
	commits := n.span.Commits()
	first := commits[0]
	byAuthor := slices.ContainsFunc(m.Makers, func(makers [2]string) bool { return strings.EqualFold(makers[0], first.Author) })
	isOwnApproval := len(m.Makers) == 0 && strings.EqualFold(m.By, first.Author)
	switch {
	case !same && !slices.ContainsFunc(m.files, n.isUnlanded):
		return 0 // a review that led to the span's base is history, not an earlier draft
	case m.Start == n.span.From && named:
		return 5
	case m.Start != n.span.From && len(commits) == 1 && len(first.Parents) > 1:
		return 0
	case named:
		return 4
	case m.Start == n.span.From && (first.ID == "" || same || byAuthor || isOwnApproval):
		return 3
	case same:
		return 2
	case first.ID != "" && byAuthor && m.Time.Unix() >= first.Time && slices.Equal(verify.Paths(m.files), verify.Paths(n.files)):
		return 1 // a commit made without the hooks has no trailer to name its approval
	default:
		return 0
	}
}

// compare finds what differs line by line, where the reviewed trees are at hand.
func (n nearness) compare(m *NearMatch) error {
	if err := n.replay(m); err != nil {
		return err
	}
	if m.Replay != "" {
		files, err := n.Diff(m.Replay, n.span.To)
		if err != nil {
			return err
		}
		m.Differs = verify.Paths(files)
	} else if len(m.Differs) == 0 {
		m.Differs = verify.Paths(n.files)
	}
	return nil
}

func (n nearness) replay(m *NearMatch) error {
	for _, tree := range []ID{m.Tree, m.Start} {
		if atHand, err := n.HasTree(tree); err != nil || !atHand {
			return err
		}
	}
	merged, err := n.Merge(git.ThreeWay{Base: m.Start, Ours: n.span.From, Theirs: m.Tree})
	if err != nil {
		return err
	}
	// A conflict that left no markers, and was kept as it fell, shows in no diff from the replay.
	// One in a file that the span leaves alone is between the base and a part that has landed in another form.
	differing, err := n.Diff(merged.Tree, n.span.To)
	for _, path := range merged.Conflicts {
		if !hasPath(differing, path) || !hasPath(n.files, path) {
			return err
		}
	}
	m.Replay, m.Conflicted = merged.Tree, !merged.Clean
	return err
}

// differing lists the paths that two changes do not treat alike.
func differing(a, b []git.Change) []string {
	var names []string
	for _, f := range slices.Concat(a, b) {
		inA, _ := verify.Find(a, f.Path)
		inB, _ := verify.Find(b, f.Path)
		if inA != inB {
			names = append(names, f.Path)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
