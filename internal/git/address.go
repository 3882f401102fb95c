package git

// RemoteAddress returns the address that git fetches a remote from, after any url.*.insteadOf rule.
func (r *Repo) RemoteAddress(name string) (string, error) {
	return r.Command("remote", "get-url", "--", name).Line()
}
