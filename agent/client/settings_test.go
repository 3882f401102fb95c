package client_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"rein/agent/client"
	"rein/agent/client/all"

	"pgregory.net/rapid"
)

func withSettings() []*client.Description {
	return slices.DeleteFunc(all.WithHooks(), func(c *client.Description) bool { return c.Hooks.IsPlugin() })
}

// A change to these bytes voids every Codex user's trust, and with it the hooks.
func TestEntriesAreFixed(t *testing.T) {
	settings, err := all.Find("codex").Add("")
	if got := fmt.Sprintf("%.8x", sha256.Sum256([]byte(settings))); err != nil || got != "b5eb337743e4cb06" {
		t.Errorf("the entries hash to %s (%v)", got, err)
	}
}

func TestRemoveUndoesAdd(t *testing.T) {
	const theirs = `[ { "matcher" : "Bash" , "hooks" : [ { "command" : "x && rein hook claude" } ] } ]`
	rapid.Check(t, func(t *rapid.T) {
		members := rapid.SampledFrom([]string{
			`"a" : 1.0`, `"hooks" : { "Stop" : ` + theirs + ` }`, `"é" : [ ] , "hooks" : { "Other" : ` + theirs + ` } , "z" : "\u00e9}"`,
		}).Draw(t, "members")
		settings := rapid.SampledFrom([]string{"", client.BOM}).Draw(t, "mark")
		for token := range strings.SplitSeq("{ "+members+" }", " ") {
			gaps := []string{"", " ", "\n  ", "\r\n\t"}
			if strings.Count(settings+token, `"`)%2 == 1 {
				gaps = gaps[1:2]
			}
			settings += token + rapid.SampledFrom(gaps).Draw(t, "gap")
		}
		c := rapid.SampledFrom(withSettings()).Draw(t, "client")
		added, err := c.Add(settings)
		if err != nil || !strings.Contains(added, "PreToolUse") {
			t.Fatalf("added: %q, %v", added, err)
		}
		if removed, err := c.Remove(added); err != nil || removed != settings {
			t.Fatalf("removed: %q, %v; want %q", removed, err, settings)
		}
	})
}

func TestBadSettingsNameTheCause(t *testing.T) {
	for settings, want := range map[string]string{
		"{\n\"a\": 1,\n\"a\": 2}":           "line 3: not valid JSON: duplicate",
		"{\n\"a\": 1":                       "line 2: not valid JSON",
		"{}\n\n{}":                          "line 3: not valid JSON: text follows",
		"[]":                                "line 1: the settings must be an object",
		"{\n\"hooks\": []}":                 `line 2: "hooks" must be an object`,
		`{"hooks": {"Stop": "x"}}`:          `line 1: "Stop" must be a list`,
		"\xff\xfe{\x00}\x00":                "UTF-16",
		strings.Repeat("[", client.MaxSize): "max depth",
	} {
		if _, err := all.Find("claude").Add(settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", settings, err, want)
		}
	}
}

func FuzzAdd(f *testing.F) {
	for _, seed := range []string{"", client.BOM + "{ }", `{"hooks":{"Stop":[1,{"hooks":[{"command":"rein hook claude"},{}]}]}}`, `{"hooks":{}}`, `{"a":[1,]}`} {
		f.Add(seed)
	}
	c := all.Find("claude")
	f.Fuzz(func(t *testing.T, settings string) {
		added, err := c.Add(settings)
		if err != nil {
			return
		}
		again, _ := c.Add(added)
		removed, _ := c.Remove(added)
		if again != added || !json.Valid([]byte(strings.TrimPrefix(added, client.BOM))) || !json.Valid([]byte(strings.TrimPrefix(removed, client.BOM))) {
			t.Fatalf("added %q, again %q, removed %q", added, again, removed)
		}
	})
}
