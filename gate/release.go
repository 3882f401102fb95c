package gate

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"rein/gate/history"
	"rein/internal/git"
)

// A Release is the commits that a user names by a range, or by a tag.
type Release struct {
	// Target is empty where the release is all of Tip's history.
	Target ID `json:"from,omitempty"`
	Tip    ID `json:"to"`
	// Tag is set where a tag named Tip, and Previous where another named Target too.
	Previous string `json:"from_tag,omitempty"`
	Tag      string `json:"to_tag,omitempty"`
	// IsWholeTag is set where the user named a tag alone, and rein chose Target.
	IsWholeTag bool `json:"-"`

	revision string // how the user named Target
}

// String says which commits were taken.
func (r Release) String() string {
	to := cmp.Or(r.Tag, r.Tip.Short())
	switch {
	case r.Target == "" && r.IsWholeTag:
		return "all history up to " + to + " (" + r.Tip.Short() + "), as it has no earlier tag"
	case r.Target == "":
		return "all history up to " + to
	case r.Previous == "":
		return r.Target.Short() + ".." + to
	default:
		return r.Previous + ".." + to + " (" + r.Target.Short() + ".." + r.Tip.Short() + ")"
	}
}

// Release resolves A..B, or a tag, which stands for what it adds to the nearest earlier tag.
func (g *Gate) Release(name string) (Release, error) {
	from, to, isRange := strings.Cut(name, "..")
	if !isRange {
		return g.sincePreviousTag(name)
	}
	r := Release{revision: cmp.Or(from, "HEAD")}
	var err error
	r.Target, r.Tip, err = g.Ends(name)
	if err != nil {
		return r, err
	}
	r.Tag, err = g.tagNamed(strings.TrimPrefix(to, "."))
	if err != nil || r.Tag == "" {
		return r, err
	}
	r.Previous, err = g.tagNamed(from)
	return r, err
}

// tagNamed returns the short name of the tag that a revision is, or "". As in git, a
// tag comes before a branch of the same name.
func (g *Gate) tagNamed(revision string) (string, error) {
	for _, prefix := range []string{"", "refs/", history.Tags} {
		ref := prefix + revision
		if !strings.HasPrefix(ref, history.Tags) {
			continue
		}
		if id, err := g.repo.Resolve(ref); err != nil {
			return "", err
		} else if id == "" {
			continue
		}
		// An expression such as v1~2 resolves too, and is no tag.
		refs, err := g.repo.Refs(ref)
		if err != nil || slices.ContainsFunc(refs, func(r git.Ref) bool { return r.Name == ref }) {
			return strings.TrimPrefix(ref, history.Tags), err
		}
	}
	return "", nil
}

func (g *Gate) sincePreviousTag(name string) (Release, error) {
	tag, err := g.tagNamed(name)
	if err != nil {
		return Release{}, err
	}
	if tag == "" {
		return Release{}, &RevisionError{Name: name, Want: "a range A..B or a tag"}
	}
	tip, err := g.Commit(history.Tags + tag)
	if err != nil {
		return Release{}, err
	}
	previous, err := g.previousTag(tip)
	return Release{
		Target: previous.ID, Tip: tip, Previous: strings.TrimPrefix(previous.Name, history.Tags), Tag: tag,
		IsWholeTag: true, revision: string(previous.ID),
	}, err
}

// previousTag returns the tag on an earlier commit to which tip adds the fewest commits, if there is one.
func (g *Gate) previousTag(tip ID) (nearest git.Ref, err error) {
	tags, err := g.repo.TagsHeldBy(tip)
	tags = slices.DeleteFunc(tags, func(tag git.Ref) bool { return tag.ID == tip })
	if err != nil || len(tags) == 0 {
		return nearest, err
	}
	if tags, err = g.latestTags(tags, tip); err != nil {
		return nearest, err
	}
	fewest := 0
	for _, tag := range tags {
		commits, err := g.added(tip, []ID{tag.ID})
		if err != nil {
			return nearest, err
		}
		if nearest.ID == "" || len(commits) < fewest {
			nearest, fewest = tag, len(commits)
		}
	}
	return nearest, nil
}

// latestTags keeps, of the tags before tip, one for each commit that no other tag descends from.
func (g *Gate) latestTags(tags []git.Ref, tip ID) ([]git.Ref, error) {
	byCommit, tagged := map[ID]git.Ref{}, []ID{}
	for _, tag := range tags {
		byCommit[tag.ID], tagged = tag, append(tagged, tag.ID)
	}
	untagged, err := g.history.Added([]ID{tip}, tagged)
	if err != nil {
		return nil, err
	}
	var bordering []ID
	for _, c := range untagged {
		for _, parent := range c.Parents {
			if _, isTagged := byCommit[parent]; isTagged {
				bordering = append(bordering, parent)
			}
		}
	}
	if len(bordering) > 1 {
		bordering, err = g.repo.Independent(bordering)
	}
	latest := make([]git.Ref, len(bordering))
	for i, id := range bordering {
		latest[i] = byCommit[id]
	}
	return latest, err
}

// Released judges a release's range. A tag that was named alone must also be one that could
// be pushed, since anyone can put an earlier tag on an unreviewed commit.
func (g *Gate) Released(r Release) (Verdict, error) { return g.released(r, nil) }

// released shows an observer the answers about the range, and no others.
func (g *Gate) released(r Release, observe observer) (Verdict, error) {
	onto, err := g.releaseBranch(r)
	if err != nil {
		return Verdict{}, err
	}
	g.observe = observe
	v, err := g.rangeFor(AtMerge, onto, r.Target, r.Tip)
	g.observe = nil
	if err != nil || !r.IsWholeTag {
		return v, err
	}
	start, err := g.startsTag(r.Tip)
	if err == nil && gravity(start) > gravity(v) {
		v.Problems, v.Enforced, v.Unmet = start.Problems, start.Enforced, start.Unmet
	}
	return v, err
}

// releaseBranch returns the protected branch that a release is judged for. An earlier tag
// does not name a branch, even where it is on that branch's tip.
func (g *Gate) releaseBranch(r Release) (history.Destination, error) {
	if r.Previous != "" {
		if holder, err := g.history.Holder(r.Tip); holder.Name != "" || err != nil {
			return holder, err
		}
	}
	return g.destination(r.revision, r.Target, r.Tip)
}

// startsTag is Starts for the protected branches that this clone knows.
func (g *Gate) startsTag(commit ID) (Verdict, error) {
	home, err := g.history.LocalHome()
	if err != nil {
		return Verdict{}, err
	}
	prefix := strings.TrimSuffix(home.Ref, home.Name)
	refs, err := g.repo.Refs(cmp.Or(prefix, history.Heads))
	if err != nil {
		return Verdict{}, err
	}
	v, err := g.Starts(home.Protected(refs, prefix), commit)
	if errors.Is(err, ErrNoPolicy) {
		return Verdict{}, nil
	}
	return v, err
}

// gravity orders verdicts by how much it takes to mend them.
func gravity(v Verdict) int {
	switch {
	case v.OK():
		return 0
	case !v.Enforced:
		return 1
	case v.Reviewed():
		return 2
	default:
		return 3
	}
}
