package identity

import "rein/internal/config"

// A Provider is a dialect, with a default endpoint.
type Provider string

// The providers. OpenAI stands for every compatible server.
const (
	DeepSeek  Provider = "deepseek"
	OpenAI    Provider = "openai"
	Anthropic Provider = "anthropic"
)

// OpenAIHost is OpenAI's own server, among those that speak its dialect.
const OpenAIHost = "api.openai.com"

// ProviderDefaults are a provider's settings where the user gives none. Sizes are in tokens.
type ProviderDefaults struct {
	BaseURL, Model, KeyVariable string
	Window, MaxTokens           int
}

// Defaults returns the provider's defaults. OpenAI has no model, and sizes that suit a local server.
func (p Provider) Defaults() ProviderDefaults {
	switch p {
	case DeepSeek:
		return ProviderDefaults{"https://api.deepseek.com", "deepseek-flash", "DEEPSEEK_API_KEY", 1 << 20, 1 << 16}
	case Anthropic:
		return ProviderDefaults{"https://api.anthropic.com", "claude-sonnet-5-5", "ANTHROPIC_API_KEY", 1_000_000, 64_000}
	case OpenAI:
		return ProviderDefaults{"https://" + OpenAIHost + "/v1", "", "OPENAI_API_KEY", 32768, 8192}
	}
	return ProviderDefaults{}
}

// UnmarshalText accepts a provider's name in any case.
func (p *Provider) UnmarshalText(text []byte) error {
	return config.OneOf(p, text, DeepSeek, OpenAI, Anthropic)
}
