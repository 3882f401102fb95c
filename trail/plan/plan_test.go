package plan

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/trail/dod"
)

// md lets samples write ´ for a backtick.
func md(s string) string { return strings.ReplaceAll(s, "´", "`") }

const sample = `# Change: Add widget

´´´
- [ ] T900 In a fence
´´´
<!--
- [ ] T901 In a comment
-->
- [ ] Parse the config
  file
  - Type: implementation
  - Depends on: none
  - Human review: false
  - Verification: ´make a´ and ´make b´ (checks ´c´)
  - Gate config: yes
  - Acceptance:
    - [ ] reads the file
      when present
    - Area: is no field here
  - Area: ´src/´, docs/
- [x] **T001**: Look
  - **Depends on:** t2 (the parser) and 1.1
  - **HUMAN REVIEW**: Yes
  - Verification: open it and see that ´rm -rf x´ is refused

## 1. More
- [ ] 1.1 Ship
  - Gate config: *
  - Verification:
    ´´´sh
    cd x
    make
    ´´´
`

func mustParse(t *testing.T, text string) *Plan {
	t.Helper()
	p, err := Parse("tasks.md", []byte(md(text)))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestParse(t *testing.T) {
	want := []Task{
		{ID: "T002", Title: "Parse the config file", Line: 9, Verification: []string{"make a", "make b"}, GateConfig: []string{"*"},
			Acceptance: []string{"reads the file when present", "Area: is no field here"}, Area: []string{"src/", "docs/"}},
		{ID: "T001", Title: "Look", Line: 21, Done: true, DependsOn: []string{"T002", "1.1"}, HumanReview: true},
		{ID: "1.1", Title: "Ship", Line: 27, GateConfig: []string{"*"}, Verification: []string{"cd x\nmake"}},
	}
	for _, text := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"), strings.ReplaceAll(sample, "  ", "\t")} {
		p := mustParse(t, text)
		for i := range p.Tasks {
			one := &p.Tasks[i]
			one.Text, one.box, one.lines, one.prose = "", 0, fieldLines{}, false
		}
		if p.Name != "add-widget" || !reflect.DeepEqual(p.Tasks, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", p.Name, p.Tasks, want)
		}
	}
}

func TestOnlyCommandsAreRun(t *testing.T) {
	for value, want := range map[string][]string{
		"´false´": {"false"}, "Run ´make´, then ´make b´.": {"make", "make b"}, "´make a´ prints ´ok´": {"make a"},
		"none": nil, "make a": nil, "´config.toml´ has the key": nil, "see that ´rm x´ fails": nil,
	} {
		if got := mustParse(t, "- [ ] a\n  - Verification: "+value).Tasks[0].Verification; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", value, got, want)
		}
	}
}

func TestUnderAnAcceptanceHeadingATaskNeedsAnID(t *testing.T) {
	if got := mustParse(t, "## 3. Acceptance\n- [ ] It works\n- [ ] 3.1 Try it\n").Tasks; len(got) != 1 || got[0].ID != "3.1" {
		t.Errorf("got %+v", got)
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"- [ ] a\n```\n- [ ] b\n":               ":2: this code block",
		"- [\u00a0] a\n":                        "no-break space",
		"- [] a\n":                              "needs a space",
		"- [ ] a\n  - Human reveiw: true\n":     `:2: this is no field of a task; did you mean "Human review"`,
		strings.Repeat("- [ ] a\n", MaxTasks+1): "limit of 5000",
	} {
		if _, err := Parse("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDefinitionIsMetByItsCommands(t *testing.T) {
	title, text := Task{ID: "T1", Title: "A", Verification: []string{"echo `a` :: b", "cd x\nmake"}, Acceptance: []string{"x :: y"}}.Definition()
	d, err := dod.Parse("n", "f", []byte(text))
	if err != nil || title != "T1 A" || len(d.Criteria) != 2 || d.Criteria[0].Command != "echo `a` :: b" ||
		d.Criteria[1].Command != "cd x\nmake" || d.Criteria[0].Text != "Verified: x:: y" {
		t.Errorf("%v: %+v", err, d)
	}
}

func TestNamedTests(t *testing.T) {
	top := t.TempDir()
	for name, text := range map[string]string{
		"pkg/tests/test_x.py": "class Cart:\n  def test_tax(self): pass", "cart/a_test.go": "func TestTax(t *testing.T) {}",
		"web/cart.test.ts": "", "tests/api.rs": "fn adds_tax() {}",
	} {
		_ = os.MkdirAll(filepath.Join(top, filepath.Dir(name)), 0o777)
		if err := os.WriteFile(filepath.Join(top, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for command, missing := range map[string]bool{
		"python3 -m unittest tests.test_x.Cart.test_tax": false, "python3 -m unittest -v tests.test_nope": true,
		"uv run pytest -q tests/test_x.py::test_tax[1]": false, "pytest pkg/tests/test_x.py::test_nope": true,
		"pytest --ignore tests/test_nope.py": false, "pytest tests/test_$X.py": false, "cd ../b && pytest test_nope.py": false,
		"pytest tests/test_promised.py": false, "pytest tests/test_later.py": true,
		"go test ./cart/... -run '^TestTax$/sub'": false, "go test -run 'Ta.' ./...": false, "go test -run=TestNope ./...": true,
		"go test ./nope": true, "go test ./fresh -run TestPromised": false, "go test -run XXX -bench .": false,
		"npx vitest run dist/cart.test.js": false, "node --test nope.test.js": true,
		"cargo test --test api adds_tax": false, "cargo test -p nope": false, "cargo test tax::nope": true,
		"python3 -m unittest discover -k test_nope": true, "python3 -m unittest -k test_tax": false, "pytest -k Test_Ta": false,
		"pytest -k test_nope": true, "pytest -k 'test_nope or tax'": false, "pytest -k euro": false, "pytest -k test_promised": false,
		"cargo test --test=nope": true, "cargo test --test nope": true,
	} {
		p := mustParse(t, "- [x] T1 Write test_promised.py and TestPromised\n- [x] T2 b\n  - Depends on: T1\n- [x] T4 Write test_later.py\n- [ ] T3 c\n  - Depends on: T2\n  - Verification: ´"+command+"´\n")
		if got := p.Check(top); (len(got) == 1 && got[0].Code == UnknownTest && got[0].Blocking) != missing || len(got) > 0 != missing {
			t.Errorf("%s: %+v", command, got)
		}
	}
}

func TestCyclesHoldOnlyTasksThatReachThemselves(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		edges := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 6), 0, 2), 7, 7).Draw(t, "edges")
		var text string
		var want []int
		for i, deps := range edges {
			text += fmt.Sprintf("- [ ] T%d a\n", i+1)
			for _, k := range deps {
				text += fmt.Sprintf("  - Depends on: T%d\n", k+1)
			}
			reached := slices.Clone(deps)
			for n := 0; n < len(reached); n++ {
				for _, k := range edges[reached[n]] {
					if !slices.Contains(reached, k) {
						reached = append(reached, k)
					}
				}
			}
			if slices.Contains(reached, i) {
				want = append(want, i)
			}
		}
		p, _ := Parse("f", []byte(text))
		if got := slices.Sorted(slices.Values(slices.Concat(p.cycles()...))); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

// checkTick fails unless a tick changes one byte, and no other task.
func checkTick(t rapid.TB, data []byte, p *Plan, i int) {
	if _, err := p.Task(p.Tasks[i].ID); err != nil || p.Tasks[i].Done {
		return
	}
	ticked, err := Tick(data, p.Tasks[i].ID)
	if err != nil {
		t.Fatal(err)
	}
	if box := p.Tasks[i].box; !bytes.Equal(ticked[:box], data[:box]) || !bytes.Equal(ticked[box+1:], data[box+1:]) {
		t.Fatalf("%q became %q", data, ticked)
	}
	after, err := Parse("f", ticked)
	if err != nil || len(after.Tasks) != len(p.Tasks) {
		t.Fatalf("%q: %v", ticked, err)
	}
	for k, task := range after.Tasks {
		if task.ID != p.Tasks[k].ID || task.Done != (k == i || p.Tasks[k].Done) {
			t.Fatalf("%q: %+v", ticked, task)
		}
	}
}

func TestTickChangesOneByte(t *testing.T) {
	lines := []string{"- [ ] é", "* [x] T002 a", "\t- [ ] T1 [ ] b", "1. [ ] 1.1 c", "  - Acceptance:", "    - [ ] d", "", "## e", "```\n- [ ] T1\n```"}
	rapid.Check(t, func(t *rapid.T) {
		data := []byte(rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "mark") +
			strings.Join(rapid.SliceOf(rapid.SampledFrom(lines)).Draw(t, "lines"), rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "end")))
		p, err := Parse("f", data)
		if err != nil {
			t.Fatal(err)
		}
		for i := range p.Tasks {
			checkTick(t, data, p, i)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(md(sample)))
	f.Add([]byte("## Scope\n- S1: a\n- [ ] a\n  - Verification: `cargo test a:: && go test -run A ./b; pytest a.py::b`\n"))
	top := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Parse(filepath.Join(top, "tasks.md"), data)
		if err != nil {
			return
		}
		p.Check(top)
		for i, task := range p.Tasks {
			if task.ID == "" || strings.Trim(strings.ToLower(task.ID), "abcdefghijklmnopqrstuvwxyz0123456789.-") != "" {
				t.Fatalf("id %q", task.ID)
			}
			checkTick(t, data, p, i)
		}
	})
}

func TestAStarMarksAnOptionalTask(t *testing.T) {
	for line, want := range map[string]Task{
		"- [ ]* 1.1 Test it":  {ID: "1.1", Title: "Test it", Optional: true},
		`- [ ]\* 1.1 Test it`: {ID: "1.1", Title: "Test it", Optional: true},
		"- [ ] * 1.1 Test it": {ID: "1.1", Title: "Test it", Optional: true},
		"- [ ]*1.1 Test it":   {ID: "1.1", Title: "Test it", Optional: true},
		"- [-]*\tTest it":     {ID: "T001", Title: "Test it", Optional: true},
		"- [ ]* **2.** Test":  {ID: "2", Title: "Test", Optional: true},
		"- [ ] **T7** Test":   {ID: "T7", Title: "Test"},
		"- [ ] *T7* Test":     {ID: "T7", Title: "Test"},
		"- [ ] *.go files":    {ID: "T001", Title: "*.go files"},
	} {
		if got := mustParse(t, line).Tasks[0]; got.ID != want.ID || got.Title != want.Title || got.Optional != want.Optional {
			t.Errorf("%s: got %q, %q, %v", line, got.ID, got.Title, got.Optional)
		}
	}
}
