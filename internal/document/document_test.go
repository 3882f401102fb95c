package document

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestLines(t *testing.T) {
	for _, c := range []struct {
		format Format
		text   string
	}{
		{JSON, "\ufeff{\r\n\"a\": {\r\n\"b\": \"é\"}}"},
		{JSON5, "// mine\n{a: {\nb: 'é',},}"},
		{TOML, "\ufeff# mine\r\n[a]\r\nb = 'é'"},
		{Calls, "# mine\na(\nb = 'é')"},
	} {
		root, err := c.format(c.text)
		found := root.Find("a.b")
		if err != nil || len(found) != 1 || found[0].Text != "é" || found[0].Line() != 3 {
			t.Fatalf("%q: %v, %v", c.text, found, err)
		}
		edited := Apply(c.text, []*Edit{found[0].Replace(`"x"`)})
		if root, err := c.format(edited); err != nil || root.Member("a").StringAt("b") != "x" {
			t.Errorf("%q: %v", edited, err)
		}
	}
}

func TestBadJSON(t *testing.T) {
	for text, want := range map[string]string{
		"{\n// a\n}":           "line 2: not valid JSON",
		"{}\n\n{}":             "line 3: not valid JSON: text follows the end",
		"\n[]":                 "line 2: the settings must be an object",
		"{\"a\":1,\n\"a\":2}":  "line 2: not valid JSON: duplicate",
		"\xff\xfe{\x00}\x00":   "UTF-16",
		nested(maxDepth + 1):   "nested more than 64 deep",
		numbers(maxValues + 1): "limit of 1,000,000",
	} {
		if _, err := JSON(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.30q: got %v, want %s", text, err, want)
		}
	}
}

func nested(n int) string  { return `{"a":` + strings.Repeat("[", n) + strings.Repeat("]", n) + "}" }
func numbers(n int) string { return `{"a":[` + strings.Repeat("1,", n) + "1]}" }

// Every value's place holds that value, and a string in JSON reads as the standard library reads it.
func FuzzJSON5(f *testing.F) {
	f.Add(`{"a": [1.5e+3, true, {"b\u00e9": "\ud83d\ude00\/\n'"}]}`)
	f.Add("{a: 'b\\\n', /* c */ d: [0x1,],} // e")
	f.Fuzz(func(t *testing.T, text string) {
		root, err := JSON5(text)
		if err != nil {
			if json.Valid([]byte(text)) && strings.HasPrefix(text, "{") && len(text) < 2*maxDepth {
				t.Fatal(err)
			}
			return
		}
		root.Walk(func(v *Value) {
			r := newReader(text[v.open:v.end], "", "//")
			if again := r.root(); r.err != nil || again.Text != v.Text || len(again.Items) != len(v.Items) {
				t.Fatalf("%q is not %q", r.text, v.Text)
			}
			var want string
			if v.Kind == String && json.Unmarshal([]byte(r.text), &want) == nil && want != v.Text {
				t.Fatalf("got %q, want %q", v.Text, want)
			}
		})
	})
}

// Without undoes With, to the byte.
func FuzzEdit(f *testing.F) {
	f.Add("\ufeff{\r\n\t\"a\": [1, 2]\r\n}\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		const name = "a new member"
		root, err := JSON(text)
		if err != nil || len(root.Items) == 0 || root.Member(name) != nil {
			return
		}
		more, _ := With(root, name, []int{1})
		if root, err = JSON(more); err != nil {
			t.Fatalf("%q: %v", more, err)
		}
		if back := root.Document.Without(map[*Value]bool{root.Member(name): true}); back != text {
			t.Fatalf("got back %q", back)
		}
	})
}

func FuzzCalls(f *testing.F) {
	f.Add("# a\nprefix_rule(pattern = [\"npx\", ['-y', \"c\"]], decision = \"allow\")")
	f.Fuzz(func(t *testing.T, text string) {
		root, err := Calls(text)
		if err != nil {
			return
		}
		if twice, err := Calls(text + "\n" + text); err != nil || len(twice.Items) != 2*len(root.Items) {
			t.Fatalf("twice over: %v", err)
		}
	})
}
