package llm

import (
	"cmp"
	"net"
	"net/url"
	"strings"

	"rein/internal/config"
	"rein/project/identity"
)

// UnmarshalText accepts an effort's name in any case, or nothing for the provider's default.
func (e *Effort) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*e = ""
		return nil
	}
	return config.OneOf(e, text, NoEffort, LowEffort, HighEffort, MaxEffort)
}

// endpoint returns the address to post to, given a base URL as people type one.
func endpoint(p identity.Provider, base string) (*url.URL, error) {
	base = cmp.Or(strings.TrimSpace(base), p.Defaults().BaseURL)
	schemeless := !strings.Contains(base, "://")
	if schemeless {
		base = "https://" + base
	}
	u, err := url.Parse(base)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		// Neither the text nor the parser's error is shown, since they may hold a password.
		return nil, &Error{Rejected, "the base URL is not an http or https address, such as http://localhost:11434/v1"}
	}
	if schemeless && isLoopback(u) {
		u.Scheme = "http"
	}
	path := strings.TrimRight(u.Path, "/")
	switch {
	case p == identity.Anthropic:
		path = strings.TrimSuffix(strings.TrimSuffix(path, "/messages"), "/v1") + "/v1/messages"
	case p == identity.OpenAI && path == "":
		path = "/v1/chat/completions"
	default:
		path = strings.TrimSuffix(path, "/chat/completions") + "/chat/completions"
	}
	u.Path = path
	return u, nil
}

func isLoopback(u *url.URL) bool {
	ip := net.ParseIP(u.Hostname())
	return strings.EqualFold(u.Hostname(), "localhost") || ip.IsLoopback() || ip.IsUnspecified()
}
