package llm

import (
	"cmp"
	"net"
	"net/url"
	"slices"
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

// A server is where requests go.
type server struct {
	base  url.URL // without an API's own path
	first api     // the one to try first
}

// locate reads a base URL as people type one.
func locate(p identity.Provider, base string) (server, error) {
	base = cmp.Or(strings.TrimSpace(base), p.Defaults().BaseURL)
	schemeless := !strings.Contains(base, "://")
	if schemeless {
		base = "https://" + base
	}
	u, err := url.Parse(base)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		// Neither the text nor the parser's error is shown, since they may hold a password.
		return server{}, &Error{Rejected, "the base URL is not an http or https address, such as http://localhost:11434/v1"}
	}
	if schemeless && isLoopback(u) {
		u.Scheme = "http"
	}
	path, first := strings.TrimRight(u.Path, "/"), chatAPI
	switch {
	case p == identity.Anthropic:
		path, first = strings.TrimSuffix(strings.TrimSuffix(path, "/messages"), "/v1"), messagesAPI
	case p != identity.OpenAI, strings.HasSuffix(path, "/chat/completions"):
		path = strings.TrimSuffix(path, "/chat/completions")
	case strings.HasSuffix(path, "/responses"), within(u.Hostname(), identity.OpenAIHost):
		path, first = cmp.Or(strings.TrimSuffix(path, "/responses"), "/v1"), responsesAPI
	case path == "":
		path = "/v1"
	}
	u.Path = path
	return server{*u, first}, nil
}

// address returns where to post a request.
func (s server) address(a api) *url.URL {
	u := s.base
	switch a {
	case chatAPI:
		u.Path += "/chat/completions"
	case messagesAPI:
		u.Path += "/v1/messages"
	case responsesAPI:
		// Azure has chat completions below each deployment, and responses above them.
		if above, _, found := strings.Cut(u.Path, "/openai/deployments/"); found {
			u.Path = above + "/openai"
		}
		u.Path += "/responses"
	}
	return &u
}

// IsVendor reports whether the host is a model maker's own. Its models have
// large windows, and it refuses a request that does not fit.
func IsVendor(host string) bool {
	domains := []string{identity.OpenAIHost, "openai.azure.com", "googleapis.com", "api.anthropic.com", "api.deepseek.com"}
	return slices.ContainsFunc(domains, func(domain string) bool { return within(host, domain) })
}

func within(host, domain string) bool {
	return strings.HasSuffix("."+strings.ToLower(host), "."+domain)
}

func isLoopback(u *url.URL) bool {
	ip := net.ParseIP(u.Hostname())
	return strings.EqualFold(u.Hostname(), "localhost") || ip.IsLoopback() || ip.IsUnspecified()
}
