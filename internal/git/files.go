package git

// IsTracked reports whether the index holds the path.
func (r *Repo) IsTracked(path string) bool {
	return r.Command("ls-files", "--error-unmatch", "--", path).Run() == nil
}

// IsIgnored reports whether git ignores the path. It ignores none that it tracks.
func (r *Repo) IsIgnored(path string) bool {
	return r.Command("check-ignore", "--quiet", "--", path).Run() == nil
}

// CommittedFile returns HEAD's version of a file as it would be checked out, or nothing.
func (r *Repo) CommittedFile(path string) []byte { return r.filtered("HEAD:" + path) }

// StagedFile is CommittedFile for the index's version.
func (r *Repo) StagedFile(path string) []byte { return r.filtered(":" + path) }

func (r *Repo) filtered(name string) []byte {
	data, _ := r.Command("cat-file", "--filters", name).Output()
	return data
}

// Clean deletes all that git does not track, ignored files and nested repositories too, but for what the patterns match.
func (r *Repo) Clean(keep []string) error {
	args := []string{"clean", "-ffdxq"}
	for _, pattern := range keep {
		args = append(args, "--exclude="+pattern)
	}
	return r.Command(args...).Run()
}
