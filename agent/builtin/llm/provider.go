package llm

import (
	"cmp"
	"net"
	"net/url"
	"strings"

	"rein/internal/config"
)

// Defaults are a provider's settings where the user gives none. Sizes are in tokens.
type Defaults struct {
	BaseURL, Model, KeyVariable string
	Window, MaxTokens           int
}

// Defaults returns the provider's defaults. OpenAI has no model, and sizes that suit a local server.
func (p Provider) Defaults() Defaults {
	switch p {
	case DeepSeek:
		return Defaults{"https://api.deepseek.com", "deepseek-flash", "DEEPSEEK_API_KEY", 1 << 20, 1 << 16}
	case Anthropic:
		return Defaults{"https://api.anthropic.com", "claude-sonnet-5-5", "ANTHROPIC_API_KEY", 1_000_000, 64_000}
	case OpenAI:
		return Defaults{"https://" + openAIHost + "/v1", "", "OPENAI_API_KEY", 32768, 8192}
	}
	return Defaults{}
}

// UnmarshalText accepts a provider's name in any case.
func (p *Provider) UnmarshalText(text []byte) error {
	return config.OneOf(p, text, DeepSeek, OpenAI, Anthropic)
}

// UnmarshalText accepts an effort's name in any case, or nothing for the provider's default.
func (e *Effort) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*e = ""
		return nil
	}
	return config.OneOf(e, text, NoEffort, LowEffort, HighEffort, MaxEffort)
}

const openAIHost = "api.openai.com"

// endpoint returns the address to post to, given a base URL as people type one.
func (p Provider) endpoint(base string) (*url.URL, error) {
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
	case p == Anthropic:
		path = strings.TrimSuffix(strings.TrimSuffix(path, "/messages"), "/v1") + "/v1/messages"
	case p == OpenAI && path == "":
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
