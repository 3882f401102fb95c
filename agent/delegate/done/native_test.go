package done

import (
	"strings"
	"testing"
)

const sample = "[[repository]]\npath = \"café\"\nbranch = \"topic\"\ntarget = \"main\"\n"

func TestListReadsTheSameHoweverItIsSaved(t *testing.T) {
	for _, text := range []string{sample, "\ufeff" + sample, strings.ReplaceAll(sample, "\n", "\r\n"), "# Title\n\n" + sample} {
		parts, err := parseList("work.toml", []byte(text))
		if err != nil || len(parts) != 1 || parts[0].Top != "café" || parts[0].Branch != "topic" || parts[0].Target != "main" {
			t.Errorf("%q gave %v, %v", text, parts, err)
		}
	}
}

func FuzzList(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte("[[repository]]\npath = \"a\"\n"))
	f.Add([]byte("[repository]\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		parts, err := parseList("work.toml", data)
		if err == nil && len(parts) == 0 {
			t.Error("an empty list was accepted")
		}
		for _, part := range parts {
			if part.Top == "" || part.Branch == "" {
				t.Errorf("an incomplete repository was accepted: %+v", part)
			}
		}
	})
}
