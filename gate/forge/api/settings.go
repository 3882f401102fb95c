package api

import (
	"bytes"

	"rein/internal/config"
)

// Settings are the [forge] section of the user's own settings.
type Settings struct {
	Kind       Kind   `toml:"kind"`       // the server's software; Forgejo is `"gitea"` (default: what the server says)
	URL        string `toml:"url"`        // the only server that gets `REIN_FORGE_TOKEN` (default: the remote's, on a public forge)
	Repository string `toml:"repository"` // `OWNER/NAME` on that server, for a remote whose address does not show it, such as a local path
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (k *Kind) UnmarshalText(text []byte) error {
	text = bytes.ToLower(text)
	if string(text) == "forgejo" {
		text = []byte(Gitea)
	}
	return config.OneOf(k, text, GitHub, GitLab, Gitea)
}

// Fault names a setting that cannot work, and says why.
func (s Settings) Fault() (setting, message string) {
	const needsURL = `it needs the server's address too, as in url = "https://git.example.com"`
	_, isServer := parseServer(s.URL)
	switch {
	case s.URL == "" && s.Kind != "":
		return "forge.kind", needsURL
	case s.URL == "" && s.Repository != "":
		return "forge.repository", needsURL
	case s.URL != "" && !isServer:
		return "forge.url", `give the server's address, with no user name or password, as in "https://git.example.com"`
	case s.Repository != "" && !isRepository(trimRepository(s.Repository)):
		return "forge.repository", `give the repository's path on the server, as in "ann/shop"`
	}
	return "", ""
}
