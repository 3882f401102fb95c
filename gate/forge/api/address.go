package api

import (
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// An address is a place on a host: a remote's repository, or the root of a forge's pages.
type address struct {
	scheme string // https, http, or ssh for any of git's own transports
	host   string // in lower case
	port   string // empty for the scheme's usual one, and for ssh
	path   string // with no slash at either end
}

// parseRemote reads the https, ssh and scp forms of a remote's address. A local path is none of them.
func parseRemote(remote string) (address, bool) {
	if !strings.Contains(remote, "://") {
		host, path, isSCP := strings.Cut(remote, ":")
		if !isSCP || strings.Contains(host, "/") || strings.HasPrefix(path, ":") {
			return address{}, false
		}
		remote = "ssh://" + host + "/" + path
	}
	u, err := url.Parse(remote)
	if err != nil {
		return address{}, false
	}
	a := addressOf(u)
	a.path = trimRepository(a.path)
	switch a.scheme {
	case "https", "http":
	case "ssh", "git", "git+ssh", "ssh+git":
		a.scheme, a.port = "ssh", ""
	default:
		return address{}, false
	}
	// These take ssh on port 443, for networks that block the usual one.
	if a.host == "ssh.github.com" || a.host == "altssh.gitlab.com" || a.host == "www.github.com" {
		_, a.host, _ = strings.Cut(a.host, ".")
	}
	return a, a.host != "" && isRepository(a.path)
}

// parseServer reads the address of a forge's pages, or of its API.
func parseServer(server string) (address, bool) {
	u, err := url.Parse(strings.TrimSpace(server))
	if err != nil {
		return address{}, false
	}
	a := addressOf(u)
	isWeb := a.scheme == "https" || a.scheme == "http"
	return a, isWeb && a.host != "" && u.User == nil && u.RawQuery == ""
}

func addressOf(u *url.URL) address {
	a := address{scheme: u.Scheme, host: strings.ToLower(u.Hostname()), port: u.Port(), path: strings.Trim(u.Path, "/")}
	if usual := a.scheme + ":" + a.port; usual == "https:443" || usual == "http:80" {
		a.port = ""
	}
	return a
}

func trimRepository(path string) string { return strings.TrimSuffix(strings.Trim(path, "/"), ".git") }

// isRepository reports whether a path has an owner and a name, and stays where it is put in an address.
func isRepository(path string) bool {
	parts := strings.Split(path, "/")
	isOdd := func(part string) bool { return strings.Trim(part, ".") == "" || strings.ContainsAny(part, ": ") }
	return len(parts) >= 2 && !slices.ContainsFunc(parts, isOdd)
}

func (a address) String() string {
	host := strings.TrimSuffix(net.JoinHostPort(a.host, a.port), ":")
	u := url.URL{Scheme: a.scheme, Host: host, Path: a.path}
	return u.String()
}

// at returns another place on the same host. The pages of a host that git reaches by ssh are on https.
func (a address) at(path string) address {
	if a.scheme == "ssh" {
		a.scheme = "https"
	}
	a.path = strings.Trim(path, "/")
	return a
}

// holds returns the path of a remote's repository within this server, if it is there.
func (a address) holds(remote address) (repository string, ok bool) {
	if remote.host != a.host {
		return "", false
	}
	repository, isBelow := strings.CutPrefix(remote.path, a.path+"/")
	if remote.scheme == "ssh" {
		// An ssh address has neither the port of the pages nor, as a rule, their sub-path.
		if !isRepository(repository) {
			repository = remote.path
		}
		return repository, true
	}
	return repository, remote.port == a.port && (isBelow || a.path == "") && isRepository(repository)
}

func (a address) isLoopback() bool {
	ip, _ := netip.ParseAddr(a.host)
	return a.host == "localhost" || ip.IsLoopback()
}

// publicKind knows the forges that anyone can join, and returns "" for any other.
func (a address) publicKind() Kind {
	switch {
	case a.port != "":
		return ""
	case a.host == "github.com", strings.HasSuffix(a.host, ".ghe.com"):
		return GitHub
	case a.host == "gitlab.com":
		return GitLab
	case a.host == "codeberg.org", a.host == "gitea.com":
		return Gitea
	}
	return ""
}

// apiRoot returns where the API of the server at this address starts.
func (a address) apiRoot(kind Kind) string {
	switch {
	case kind == GitLab:
		return a.String() + "/api/v4"
	case kind == Gitea:
		return a.String() + "/api/v1"
	case a.publicKind() == GitHub:
		return "https://api." + a.host
	}
	return a.String() + "/api/v3"
}
