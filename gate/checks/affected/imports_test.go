package affected

import (
	"slices"
	"strings"
	"testing"
)

func TestPythonImports(t *testing.T) {
	for source, want := range map[string]string{
		"import a.b as c, d; import é":      "a.b d é",
		"if x: from a import b":             "a a.b",
		"from . import a":                   ". .a",
		"from .. import a":                  ".. ..a",
		"from.import a":                     ". .a",
		"from ..a import *":                 "..a",
		"from a import (b, # c (d)\r\n e,)": "a a.b a.e",
		"import a, \\\r\n b":                "a b",
		"from a import (b, # import c\n d)": "a a.b a.d",
		"raise a from b\nimport c":          "c",
		"from a import (b, # c\\d\n e)":     "a a.b a.e",
		"from a import (b, # c\\d (e)\n f)": "a a.b a.f",
	} {
		if got := strings.Join(pythonImports(source), " "); got != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}

// Whatever stands on the lines before an import, it is found.
func FuzzImports(f *testing.F) {
	for _, seed := range []string{"", "'''", "# from x import (", "# from x \\", "# import \\", "from x import (#\\", "`\"", "#\\"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, before string) {
		for statement, want := range map[string]string{"import a.b": "a.b", "from .a import (b,\nc)": ".a.c"} {
			if got := pythonImports(before + "\n" + statement); !slices.Contains(got, want) {
				t.Errorf("%s: got %q", statement, got)
			}
		}
		var texts []string
		for _, text := range quoted(before + "\nrequire('./a')") {
			texts = append(texts, text)
		}
		if !slices.Contains(texts, "./a") {
			t.Errorf("got %q", texts)
		}
	})
}
