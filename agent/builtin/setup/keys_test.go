package setup

import (
	"os"
	"slices"
	"testing"
)

func TestAChangedFileIsReadAgainAndItsOldKeyStaysHidden(t *testing.T) {
	k := Keys{File: t.TempDir() + "/credentials.toml", Variable: "DEEPSEEK_API_KEY"}
	for _, key := range []string{"first-key-0", "the-second-key"} {
		if err := os.WriteFile(k.File, []byte("DEEPSEEK_API_KEY = '"+key+"'"), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := k.Current(); got != key || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, key)
		}
	}
	if got := k.Hide("first-key-0 the-second-key"); got != "[redacted] [redacted]" {
		t.Errorf("got %q", got)
	}
}

func TestTheShellGetsNoKeyUnderAnyName(t *testing.T) {
	env := []string{"MY_TOKEN=my-own-token", "COPY=Bearer my-own-token", "groq_api_key=x", "PATH=/bin", "GITHUB_TOKEN=for-gh"}
	k := Keys{Variable: "MY_TOKEN", Env: env}
	if got := k.Without(env); !slices.Equal(got, env[3:]) {
		t.Errorf("got %q", got)
	}
}
