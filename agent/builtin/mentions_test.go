package builtin

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMentionedFiles(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a.go", "b c.go", "d,e"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for prompt, want := range map[string]string{
		`@a.go and @"b c.go", @d,e @a.go`:        "a.go|b c.go|d,e",
		"Fix @a.go.":                             "a.go",
		"(@a.go:12)":                             "a.go",
		"@a.go's\r\n":                            "a.go",
		"見て@a.go。":                               "a.go",
		"ann@a.go @a.go.bak @ @@ @/ @. @~ @none": "",
	} {
		if got := strings.ReplaceAll(strings.Join(mentionedFiles(dir, prompt), "|"), dir+"/", ""); got != want {
			t.Errorf("%q names %q, want %q", prompt, got, want)
		}
	}
}

// A name that Tab has written is read back whole.
func FuzzMention(f *testing.F) {
	for _, name := range []string{"a.go", `a "b" \c`, "@types/x", "é\u00a0日本"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if strings.Contains(name, "\n") || strings.ToValidUTF8(name, "") != name {
			t.Skip()
		}
		if lead, path, ok := OpenMention("see " + Mention(name)); lead != "see " || path != name || !ok {
			t.Errorf("%q is read as %q after %q", Mention(name), path, lead)
		}
	})
}
