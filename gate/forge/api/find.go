package api

import (
	"cmp"
	"net/url"
	"strings"

	"rein/internal/known"
)

// TokenVariable names the environment variable that holds the user's token.
const TokenVariable = known.ForgeToken

// A Remote is one of a clone's remotes.
type Remote struct {
	Name, Address string
	// IsSubmodule is set where another repository's .gitmodules chose the address, and not the user.
	IsSubmodule bool
}

// A site is a repository on a server, and what may be sent there.
type site struct {
	kind       Kind // empty until the server has been asked
	server     address
	repository string
	// isGuess is set where the server's address may go on into what is taken for the repository's path.
	isGuess bool
	token   string
	// withheld says why the user's token is not for this server.
	withheld string
}

// Find returns the forge of the first remote that may be on one, and that remote's name. It makes no
// request: a server whose kind nothing states is asked for it on first use, with no token.
func Find(remotes []Remote, settings Settings, getenv func(string) string) (Forge, string, error) {
	for _, remote := range remotes {
		s, ok := locate(remote, settings, getenv)
		switch {
		case ok && s.kind == "":
			return &unrecognised{site: s}, remote.Name, nil
		case ok:
			return s.open(), remote.Name, nil
		}
	}
	return nil, "", noForge("no remote's address shows a repository on GitHub, GitLab or Gitea")
}

func (s site) open() Forge {
	c := newClient(s, s.server.apiRoot(s.kind))
	switch s.kind {
	case GitHub:
		return newGitHub(c, "/repos/"+escapePath(s.repository))
	case GitLab:
		return newGitLab(c, "/projects/"+url.PathEscape(s.repository))
	default:
		return newGitea(c, "/repos/"+escapePath(s.repository))
	}
}

// locate finds a remote's site, and decides which token goes there.
func locate(remote Remote, settings Settings, getenv func(string) string) (site, bool) {
	own := strings.TrimSpace(getenv(TokenVariable))
	job, jobToken := jobSettings(getenv)
	inJob, isInJob := job.site(remote.Address)
	s, isNamed := settings.site(remote.Address)
	switch {
	case isNamed:
		s.token = own
		if isInJob && inJob.server == s.server {
			s.kind, s.token = cmp.Or(s.kind, inJob.kind), cmp.Or(own, jobToken)
		}
		return s, true
	case isInJob && settings.URL == "":
		inJob.token = cmp.Or(own, jobToken)
		return inJob, true
	case isInJob:
		inJob.token, inJob.withheld = jobToken, "your settings name another server"
		return inJob, true
	}

	a, ok := parseRemote(remote.Address)
	s = site{kind: a.publicKind(), server: a.at(""), repository: a.path, isGuess: a.scheme != "ssh"}
	if s.kind != "" {
		s.server.scheme = "https"
	}
	switch {
	case settings.URL != "":
		s.withheld = "your settings name another server"
	case job.URL != "":
		s.withheld = "this job belongs to another server"
	case remote.IsSubmodule:
		s.withheld = "a .gitmodules file chose this address, and your settings do not name it"
	case s.kind == "" && !s.server.isLoopback():
		// Any server that the user has cloned from could answer like a forge.
		s.withheld = "your settings do not name this server"
	default:
		s.token = own
	}
	return s, ok
}

// site returns a remote's place on the server that the settings name, if it has one.
func (s Settings) site(remote string) (site, bool) {
	server, ok := parseServer(s.URL)
	if !ok {
		return site{}, false
	}
	found := site{kind: cmp.Or(s.Kind, server.publicKind()), server: server, repository: trimRepository(s.Repository)}
	a, showsRepository := parseRemote(remote)
	if !showsRepository {
		return found, isRepository(found.repository)
	}
	if repository, ok := server.holds(a); ok {
		found.repository = repository
		return found, true
	}
	// A server may take ssh under another name, and users give hosts names of their own.
	return found, a.scheme == "ssh" && a.publicKind() == "" && strings.EqualFold(a.path, found.repository)
}

// jobSettings describes the server of the CI job that rein runs in, if any, and returns the job's own token.
func jobSettings(getenv func(string) string) (job Settings, token string) {
	job = Settings{URL: getenv("GITHUB_SERVER_URL"), Repository: getenv("GITHUB_REPOSITORY")}
	switch {
	case getenv("GITEA_ACTIONS") == "true", getenv("FORGEJO_ACTIONS") == "true":
		// Their jobs often keep a token for github.com in GITHUB_TOKEN, so their own names come first.
		job.Kind, token = Gitea, cmp.Or(getenv("GITEA_TOKEN"), getenv("FORGEJO_TOKEN"), getenv("GITHUB_TOKEN"))
	case getenv("GITHUB_ACTIONS") == "true":
		job.Kind, token = GitHub, getenv("GITHUB_TOKEN")
	case getenv("GITLAB_CI") == "true":
		// CI_JOB_TOKEN can neither read approvals nor set a status.
		job = Settings{Kind: GitLab, URL: getenv("CI_SERVER_URL"), Repository: getenv("CI_PROJECT_PATH")}
	default:
		return Settings{}, ""
	}
	return job, strings.TrimSpace(token)
}
