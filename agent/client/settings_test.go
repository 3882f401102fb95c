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
		c := rapid.SampledFrom(withSettings()).Draw(t, "client")
		if c.Hooks.IsFlat {
			members += ` , "version" : 1`
		}
		for token := range strings.SplitSeq("{ "+members+" }", " ") {
			gaps := []string{"", " ", "\n  ", "\r\n\t"}
			if strings.Count(settings+token, `"`)%2 == 1 {
				gaps = gaps[1:2]
			}
			settings += token + rapid.SampledFrom(gaps).Draw(t, "gap")
		}
		added, err := c.Add(settings)
		if err != nil || !strings.Contains(added, "rein hook "+c.ID) {
			t.Fatalf("added: %q, %v", added, err)
		}
		if removed, err := c.Remove(added); err != nil || removed != settings {
			t.Fatalf("removed: %q, %v; want %q", removed, err, settings)
		}
	})
}

func TestCommentsStay(t *testing.T) {
	c := all.Find("gemini")
	for _, settings := range []string{"{\n  // none yet\n}\n", "// mine\n{\n  /* dark */ \"theme\": \"x\" // for now\n}\n"} {
		added, err := c.Add(settings)
		if again, _ := c.Add(added); err != nil || again != added {
			t.Fatalf("added %q, %v", added, err)
		}
		if removed, err := c.Remove(added); err != nil || removed != settings {
			t.Errorf("removed: %q, %v; want %q", removed, err, settings)
		}
	}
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
	isJSON := func(settings string) bool { return json.Valid([]byte(strings.TrimPrefix(settings, client.BOM))) }
	f.Fuzz(func(t *testing.T, settings string) {
		for _, c := range withSettings() {
			added, err := c.Add(settings)
			if err != nil {
				continue
			}
			again, _ := c.Add(added)
			removed, _ := c.Remove(added)
			mustBeJSON := c.Hooks.Format == nil || isJSON(settings)
			if again != added || (mustBeJSON && (!isJSON(added) || !isJSON(removed))) {
				t.Fatalf("%s: added %q, again %q, removed %q", c.ID, added, again, removed)
			}
		}
	})
}
