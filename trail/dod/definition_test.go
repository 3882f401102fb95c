package dod

import (
	"reflect"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestCriteria(t *testing.T) {
	type c = Criterion
	for text, want := range map[string][]c{
		"- [ ] a\n- [X] b":                                                   {{Text: "a"}, {Text: "b", Ticked: true}},
		"-\t[ ] a\n*\u00a0[x] b\n10) [ ] c":                                  {{Text: "a"}, {Text: "b", Ticked: true}, {Text: "c"}},
		"- [ ] a\n  - [ ] nested":                                            {{Text: "a"}, {Text: "nested"}},
		"- [ ] see: the docs\n  and more":                                    {{Text: "see: the docs and more"}},
		"- [ ] Add `foo`":                                                    {{Text: "Add `foo`"}},
		"- [ ] std::vector works :: make t":                                  {{Text: "std::vector works", Command: "make t"}},
		"- [ ] a — run: `x | y`":                                             {{Text: "a", Command: "x | y"}},
		"- [ ] a\n\n  - **Run:** `x`\n  - run: y":                            {{Text: "a", Command: "x\ny"}},
		"- [ ] a\n  run: `` echo `date` ``":                                  {{Text: "a", Command: "echo `date`"}},
		"- [ ] a\n  ```sh\n  make t\n  ```":                                  {{Text: "a"}},
		"- [x](http://link) a\n- [ ]":                                        {},
		"- [x] a\n- run: `x`\n-[ ] b\n> - [ ] c":                             {{Text: "a", Command: "x", Ticked: true}, {Text: "b"}, {Text: "c"}},
		"- [ ] a\n  - run:\n\n    ```sh\n    x\n    y\n    ```\n```\nz\n```": {{Text: "a", Command: "x\ny"}},
		"<!--\n- [ ] a\n-->\n~~~\n- [ ] b\n~~~":                              {},
	} {
		d, err := Parse("name", "file", []byte(text))
		for i := range d.Criteria {
			d.Criteria[i].box = 0
		}
		if err != nil || !reflect.DeepEqual(d.Criteria, want) {
			t.Errorf("%q: got %+v, %v; want %+v", text, d.Criteria, err, want)
		}
	}
}

func TestCheckboxWithoutSpace(t *testing.T) {
	if _, err := Parse("name", "file", []byte("- [x] a\n- [] b\n")); err == nil || !strings.Contains(err.Error(), "2") {
		t.Errorf("got %v; want an error about line 2", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("# T\n\n## Scope\n- a/\n\n- [ ] a (run: `b`)\n  - run: c\n")
	f.Fuzz(func(t *testing.T, text string) {
		d, err := Parse("name", "file", []byte(text))
		if err != nil {
			return
		}
		for _, c := range d.Criteria {
			if box := d.Text[c.box-1 : c.box+2]; box != "[ ]" && !strings.EqualFold(box, "[x]") && box != "[\t]" && !strings.Contains(box, "\xc2") {
				t.Errorf("a tick would land in %q", box)
			}
		}
	})
}

// What Format writes, Parse reads back: no title or command can add a criterion.
func FuzzFormat(f *testing.F) {
	f.Add("Title\n- [x] smuggled", "grep `a` b")
	f.Fuzz(func(t *testing.T, title, command string) {
		command = strings.TrimSpace(command)
		if command == "" || command[0] == '`' || !utf8.ValidString(title+command) || strings.ContainsFunc(command, unicode.IsControl) || strings.ContainsAny(title, "\x00\x1b") {
			return
		}
		d, err := Parse("name", "file", []byte(Format(title, nil, []string{"It works :: " + command})))
		if err != nil || len(d.Criteria) != 1 || d.Criteria[0].Command != command || d.Criteria[0].Ticked {
			t.Errorf("got %+v, %v", d.Criteria, err)
		}
	})
}

func TestASlipOfTheHandLosesNothing(t *testing.T) {
	for _, line := range []string{"- [  ] b", "- [\u00a0] b", "- [x ] b"} {
		if _, err := Parse("a", "a.md", []byte(line)); err == nil {
			t.Errorf("%q is no error", line)
		}
	}
	for text, command := range map[string]string{"– [ ] b": "", "- [-] b": "", "- [ ] b (run: false)": "false", "- [ ] b\n  - run `false`": "false", "- [ ] b\n  - runs: `false`": "false"} {
		if d, err := Parse("a", "a.md", []byte(text)); err != nil || len(d.Criteria) != 1 || d.Criteria[0].Ticked || d.Criteria[0].Command != command {
			t.Errorf("%q: got %+v, %v", text, d.Criteria, err)
		}
	}
}
