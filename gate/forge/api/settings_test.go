package api

import (
	"net/url"
	"strings"
	"testing"

	"rein/internal/config"
)

// Settings that are accepted send the token to the host that they spell, and to one repository's path there.
func FuzzSettings(f *testing.F) {
	f.Add("kind = 'Forgejo'\nurl = 'https://Lab.example/git/'\nrepository = 'a/shop.git'")
	f.Add("\ufeffurl = \"http://[::1]:3000\"\r\nrepository = \"/a/b/c/\"\r\n")
	f.Add("url = 'https://a@b.example?c#d'\nrepository = '../x'")
	f.Fuzz(func(t *testing.T, text string) {
		var settings Settings
		err := config.Decode("config.toml", []byte(text), &settings)
		if faulty, _ := settings.Fault(); err != nil || faulty != "" {
			return
		}
		s, ok := locate(Remote{Address: "/srv/shop.git"}, settings, environment(""))
		if !ok || s.token == "" {
			return
		}
		u, err := url.Parse(s.server.apiRoot(Gitea) + "/repos/" + escapePath(s.repository))
		if err != nil || u.User != nil || u.RawQuery+u.Fragment != "" || !strings.HasSuffix(u.Path, "/repos/"+s.repository) {
			t.Fatalf("%+v leads to %v: %v", settings, u, err)
		}
		if spelled, _ := url.PathUnescape(settings.URL); !strings.Contains(strings.ToLower(spelled), strings.ToLower(u.Hostname())) {
			t.Errorf("%+v leads to %v", settings, u)
		}
	})
}
