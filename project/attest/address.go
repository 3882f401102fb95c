package attest

import (
	"net/url"
	"slices"
	"strings"
)

// noAddress stands for a repository that has no address which may be published.
const noAddress = "urn:rein:no-address"

// publicAddress returns a remote's address as SLSA writes it, without a user, password, query or
// fragment. It returns "" for a local path, and wherever it cannot tell those parts from the rest.
func publicAddress(remote string) string {
	if !strings.Contains(remote, "://") {
		// This is git's short form for SSH, user@host:path, unless a slash comes before the colon.
		host, path, found := strings.Cut(remote, ":")
		if !found || strings.Contains(host, "/") || strings.HasPrefix(path, ":") {
			return ""
		}
		remote = "ssh://" + host + "/" + strings.TrimPrefix(path, "/")
	}
	u, err := url.Parse(remote)
	if err != nil || u.Hostname() == "" {
		return ""
	}
	scheme := strings.TrimPrefix(u.Scheme, "git+")
	// A password with a slash in it ends the host early, and leaves its @ further on.
	hasStrayPassword := strings.Contains(u.Path+u.RawQuery+u.Fragment, "@")
	if hasStrayPassword || !slices.Contains([]string{"https", "http", "ssh", "git"}, scheme) {
		return ""
	}
	if scheme != "git" {
		scheme = "git+" + scheme
	}
	path := strings.TrimSuffix(strings.TrimRight(u.Path, "/"), ".git")
	return (&url.URL{Scheme: scheme, Host: u.Host, Path: path}).String()
}
