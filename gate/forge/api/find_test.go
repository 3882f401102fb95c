package api

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

func environment(text string) func(string) string {
	return func(name string) string {
		for v := range strings.FieldsSeq(text + " REIN_FORGE_TOKEN=own") {
			if value, ok := strings.CutPrefix(v, name+"="); ok {
				return value
			}
		}
		return ""
	}
}

func TestLocate(t *testing.T) {
	const (
		githubJob = "GITHUB_ACTIONS=true GITHUB_SERVER_URL=https://hub.example GITHUB_TOKEN=job"
		giteaJob  = "GITEA_ACTIONS=true GITHUB_ACTIONS=true GITHUB_SERVER_URL=http://tea:3000 GITEA_TOKEN=job GITHUB_TOKEN=other"
		gitlabJob = "GITLAB_CI=true CI_SERVER_URL=https://lab.example/git CI_JOB_TOKEN=job"
		noToken   = " REIN_FORGE_TOKEN="
	)
	named := Settings{Kind: GitLab, URL: "https://Lab.example/git/", Repository: "a/shop"}
	for _, c := range []struct {
		remote   string
		settings Settings
		env      string
		want     string // the API's root or else the server, the repository, and the token
	}{
		{"https://github.com/a/b.git", Settings{}, "", "https://api.github.com a/b own"},
		{"https://x:pass@GitHub.com:443/a/b/", Settings{}, "", "https://api.github.com a/b own"},
		{"http://github.com/a/b", Settings{}, "", "https://api.github.com a/b own"},
		{"git@github.com:a/b.git", Settings{}, "", "https://api.github.com a/b own"},
		{"ssh://git@ssh.github.com:443/a/b.git", Settings{}, "", "https://api.github.com a/b own"},
		{"corp@corp.ghe.com:a/b.git", Settings{}, "", "https://api.corp.ghe.com a/b own"},
		{"git@gitlab.com:a/team/b.git", Settings{}, "", "https://gitlab.com/api/v4 a/team/b own"},
		{"https://codeberg.org/a/b", Settings{}, "", "https://codeberg.org/api/v1 a/b own"},
		{"ssh://git@git.example:2222/a/b", Settings{}, "", "https://git.example a/b"},
		{"http://[::1]:3000/a/b", Settings{}, "", "http://[::1]:3000 a/b own"},
		{"http://git.example/a/b", Settings{}, "", "http://git.example a/b"},
		{"http://git.example/a/b", Settings{URL: "http://git.example"}, "", "http://git.example a/b own"},
		{"/srv/a/b.git", Settings{}, "", ""},
		{"../a:b/c/d", Settings{}, "", ""},
		{"file:///a/b", Settings{}, "", ""},
		{"ext::ssh a/b", Settings{}, "", ""},
		{"https://github.com/a/../b", Settings{}, "", ""},

		{"https://lab.example/git/a/team/b.git", named, "", "https://lab.example/git/api/v4 a/team/b own"},
		{"git@lab.example:a/b.git", named, "", "https://lab.example/git/api/v4 a/b own"},
		{"work:a/shop.git", named, "", "https://lab.example/git/api/v4 a/shop own"},
		{"/srv/shop.git", named, "", "https://lab.example/git/api/v4 a/shop own"},
		{"git@github.com:a/shop.git", named, "", "https://api.github.com a/shop"},
		{"https://lab.example:8443/git/a/b", named, "", "https://lab.example:8443 git/a/b"},
		{"https://lab.example.evil.example/git/a/b", named, "", "https://lab.example.evil.example git/a/b"},
		{"https://lab.example@evil.example/git/a/b", named, "", "https://evil.example git/a/b"},

		{"https://hub.example/a/b", Settings{}, githubJob, "https://hub.example/api/v3 a/b own"},
		{"https://hub.example/a/b", Settings{}, githubJob + noToken, "https://hub.example/api/v3 a/b job"},
		{"https://hub.example/a/b", named, githubJob, "https://hub.example/api/v3 a/b job"},
		{"https://github.com/a/b", Settings{}, githubJob, "https://api.github.com a/b"},
		{"https://github.com/a/b", Settings{}, "GITHUB_TOKEN=other" + noToken, "https://api.github.com a/b"},
		{"http://tea:3000/a/b", Settings{}, giteaJob + noToken, "http://tea:3000/api/v1 a/b job"},
		{"https://lab.example/git/a/b", named, githubJob + noToken, "https://lab.example/git/api/v4 a/b"},
		{"https://ci:job@lab.example/git/a/c/b.git", Settings{}, gitlabJob, "https://lab.example/git/api/v4 a/c/b own"},
	} {
		got := ""
		if s, ok := locate(Remote{Address: c.remote}, c.settings, environment(c.env)); ok {
			root := s.server.String()
			if s.kind != "" {
				root = s.server.apiRoot(s.kind)
			}
			got = strings.TrimSpace(root + " " + s.repository + " " + s.token)
		}
		if got != c.want {
			t.Errorf("%s with %+v and %q:\n got %s\nwant %s", c.remote, c.settings, c.env, got, c.want)
		}
	}
}

func TestRecognise(t *testing.T) {
	for _, c := range []struct {
		path   string
		status int
		reply  string
		want   string // the request for a pull request
	}{
		{"/git/team/api/v1/version", 200, `{"version": "1.25.5"}`, "/git/team/api/v1/repos/a/b/pulls/1"},
		{"/git/team/api/v1/version", 403, `{"message": "Only signed in user is allowed to call APIs."}`,
			"/git/team/api/v1/repos/a/b/pulls/1"},
		{"/git/api/v4/version", 401, `{"message": "401 Unauthorized"}`, "/git/api/v4/projects/team%2Fa%2Fb/merge_requests/1"},
		{"/api/v4/version", 200, "<html>", ""},
	} {
		withToken := make(chan string, 10)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "" {
				withToken <- r.URL.EscapedPath()
			}
			if r.URL.Path != c.path {
				http.NotFound(w, r)
				return
			}
			w.WriteHeader(c.status)
			_, _ = fmt.Fprint(w, c.reply)
		}))
		f, _, _ := Find([]Remote{{Address: server.URL + "/git/team/a/b.git"}}, Settings{}, environment(""))
		_, err := f.Pull(t.Context(), 1)
		server.Close()
		close(withToken)
		if got := <-withToken; got != c.want || len(withToken) > 0 || errors.Is(err, ErrNoForge) != (c.want == "") {
			t.Errorf("%s: the token went to %q, want %q; %v", c.path, got, c.want, err)
		}
	}
}

// Whatever a remote's address is, the token goes only to the server that the settings name.
func FuzzLocate(f *testing.F) {
	for _, seed := range []string{"git@lab.example:a/b", "https://lab.example/a/b", "https://x@y:1/a/b?c#d", "[::1]:a/b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, remote string) {
		s, ok := locate(Remote{Address: remote}, Settings{Kind: Gitea, URL: "https://lab.example"}, environment(""))
		if !ok || s.token == "" {
			return
		}
		u, err := url.Parse(s.server.apiRoot(s.kind) + "/repos/" + escapePath(s.repository))
		if err != nil || u.Host != "lab.example" || u.RawQuery != "" || strings.Contains(u.Path+"/", "/../") {
			t.Errorf("%q leads to %v: %v", remote, u, err)
		}
	})
}
