package git

// CommitAs makes a commit on no branch, with one person as its author and committer.
func (r *Repo) CommitAs(who Person, tree ID, message string, parents ...ID) (ID, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", message}
	for _, parent := range parents {
		args = append(args, "-p", string(parent))
	}
	id, err := r.write(append(args, string(tree))...).With(
		"GIT_AUTHOR_NAME="+who.Name, "GIT_AUTHOR_EMAIL="+who.Email,
		"GIT_COMMITTER_NAME="+who.Name, "GIT_COMMITTER_EMAIL="+who.Email).Line()
	return ID(id), err
}

// UpdateRemoteRef moves a remote's ref to id if it is still at old, and runs no hook here.
// An empty id deletes the ref, and an empty old means that it must not exist.
func (r *Repo) UpdateRemoteRef(remote, ref string, id, old ID) error {
	return r.push(remote, []string{string(id) + ":" + ref}, "--no-verify", "--force-with-lease="+ref+":"+string(old))
}
