package git

// TagsHeldBy lists the tags on a commit and its ancestors, by name. Each ID is the
// commit that the tag leads to, and not an annotated tag's own.
func (r *Repo) TagsHeldBy(commit ID) ([]Ref, error) {
	tags, err := r.forEachRef([]string{"--merged", string(commit)}, []string{"refs/tags/"})
	if err != nil {
		return nil, err
	}
	names := make([]ID, len(tags))
	for i, tag := range tags {
		names[i] = tag.ID + "^{commit}"
	}
	commits, err := r.ResolveAll(names...)
	for i, id := range commits {
		tags[i].ID = id
	}
	return tags, err
}
