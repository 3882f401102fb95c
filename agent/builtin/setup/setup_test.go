package setup

import (
	"testing"

	"rein/gate"
	"rein/project/identity"
)

func TestAModelMakersHostHasRoomToReason(t *testing.T) {
	for base, want := range map[string]gate.Count{
		"": 32_000,
		"https://shop.openai.azure.com/openai/v1":                  32_000,
		"https://generativelanguage.googleapis.com/v1beta/openai/": 32_000,
		"http://localhost:11434/v1":                                8192,
		"https://notgoogleapis.com":                                8192,
	} {
		c, err := Layers{Flags: identity.BuiltIn{Provider: identity.OpenAI, BaseURL: base}}.Config()
		if err != nil || c.MaxTokens != want || c.ContextWindow != 4*want {
			t.Errorf("%q gave %d of %d tokens, %v", base, c.MaxTokens, c.ContextWindow, err)
		}
	}
}
