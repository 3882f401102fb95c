package compare

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/gate/checks/outcome"
	"rein/notes"
)

// run reads words such as group:name, with ! after a test that fails and ? after one that is skipped.
func run(tests string) Run {
	r := Run{List: outcome.List{IsComplete: true}, Counts: &notes.Tests{}}
	for word := range strings.FieldsSeq(tests) {
		group, name, _ := strings.Cut(strings.TrimRight(word, "!?"), ":")
		t := outcome.Test{Group: group, Name: name, Result: outcome.Passed}
		switch word[len(word)-1] {
		case '!':
			t.Result, r.Failed = outcome.Failed, true
			r.Counts.Failed++
		case '?':
			t.Result = outcome.Skipped
			r.Counts.Skipped++
		default:
			r.Counts.Passed++
		}
		r.Tests = append(r.Tests, t)
	}
	return r
}

func words(findings []Finding) string {
	var all []string
	for _, f := range findings {
		all = append(all, strings.TrimSpace(f.Test+" "+string(f.How)))
	}
	return strings.Join(all, "; ")
}

func TestWeakened(t *testing.T) {
	texts := Texts{
		Old: []string{"def test_sum():\n    assert total(2, 3) == 5\n\ndef test_name():\n    assert label('pen') == 'a pen'\n"},
		New: []string{"def test_adds():\n  assert total(\n    2, 3\n  ) == 5\n\n" +
			"# def test_name(): label pen a\ndef test_idle():\n  assert True\n"},
	}
	for _, c := range []struct{ name, old, now, want string }{
		{"fails", "a:x! a:y", "a:x a:y", "a: x fails"},
		{"fails, and is deleted", "a:x! a:y", "a:y a:z", "a: x fails"},
		{"still fails", "a:x! a:y", "a:x! a:y", ""},
		{"does not build", "a:! b:y", "a:x b:y", "a broken"},
		{"skipped", "a:x a:y", "a:x? a:y", "a: x skipped"},
		{"always skipped", "a:x? a:y", "a:y", ""},
		{"one of two with a name", "a:x a:x", "a:x", "a: x vanished"},
		{"moved", "a:x a:y", "b:Suite/x a:y", ""},
		{"moved beside its namesake", "a:x b:x", "b:x", "a: x vanished"},
		{"renamed and reformatted", "a:test_sum", "a:test_adds", ""},
		{"swapped", "a:test_name", "a:test_idle", "a: test_name vanished"},
		{"given parameters", "a:x", "a:x[1] a:x[2]", ""},
		{"a case renamed", "a:TestX a:TestX/one", "a:TestX a:TestX/first", ""},
		{"a case dropped", "a:test_sum[1] a:test_sum[2]", "a:test_sum[1]", "a: test_sum[2] vanished"},
		{"a parent follows its subtest", "a:TestX/one! a:TestX!", "a:TestX/one a:TestX", "a: TestX/one fails"},
		{"the old run was narrower", "a:x", "a:x b:y", ""},
	} {
		if got := words(Weakened(run(c.old), run(c.now), texts)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestWeakenedAsAWhole(t *testing.T) {
	counted := func(passed int) Run { return Run{Counts: &notes.Tests{Passed: passed}} }
	for _, c := range []struct {
		old, now Run
		want     string
	}{
		{run("a:x"), Run{}, "uncounted"},
		{counted(3), counted(2), "fewer"},
		{counted(3), counted(3), ""},
		{Run{Failed: true}, Run{}, "fails"},
		{Run{Failed: true}, Run{Failed: true}, ""},
		{Run{}, Run{}, ""},
	} {
		if got := words(Weakened(c.old, c.now, Texts{})); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

// Adding and reordering tests weakens nothing, and an old test that fails is named whatever takes its place.
func TestWeakenedProperties(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		_ = flag.Set("rapid.seed", "1")
	}
	names := rapid.SliceOfN(rapid.StringMatching(`[ab]:[xyz][12]?`), 1, 8)
	rapid.Check(t, func(t *rapid.T) {
		old, more := names.Draw(t, "old"), names.Draw(t, "more")
		now := run(strings.Join(rapid.Permutation(slices.Concat(old, more)).Draw(t, "now"), " "))
		if got := Weakened(run(strings.Join(old, " ")), now, Texts{}); len(got) > 0 {
			t.Fatal(words(got))
		}
		old[0] += "!"
		failing := run(strings.Join(old, " "))
		want := Label(failing.Tests[0]) + " fails"
		if got := words(Weakened(failing, run(strings.Join(more, " ")), Texts{})); !strings.HasPrefix(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestFailedBefore(t *testing.T) {
	for _, c := range []struct {
		before, now Run
		want        bool
	}{
		{run("a:x! a:y!"), run("a:x! a:y"), true},
		{run("a:x! a:y"), run("a:x a:y!"), false},
		{run("a:x"), run("a:x!"), false},
		{run("a:x!"), Run{Failed: true}, false},
		{Run{Failed: true}, Run{Failed: true}, true},
		{Run{Failed: true, CannotTell: true}, Run{Failed: true}, false},
	} {
		if FailedBefore(c.before, c.now) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestFindRenames(t *testing.T) {
	for _, c := range []struct {
		code, test  string // with OLD|NEW where it changes
		didNotBuild bool
		want        Renames
	}{
		{"def total|sum(a):", "assert total|sum(1) == 1", false, Renames{"total": "sum"}},
		{"func (c Cart) Total|Sum() int {", "c.Total|Sum()", true, Renames{"Total": "Sum"}},
		{"return http.StatusOK|StatusCreated", "want := http.StatusOK|StatusCreated", true, Renames{}},
		{"return {name|title: 1}", "expect(a.name|title)", false, Renames{}},
		{"def total|sum(a):", "assertEqual|assertNotEqual(1, 2)", false, Renames{}},
	} {
		if got := FindRenames(versions(c.code), versions(c.test), c.didNotBuild); !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v", c.code, got)
		}
	}
	if got := (Renames{"a": "b"}).Apply(`a("a", aa, x.a)`); got != `b("a", aa, x.b)` {
		t.Error(got)
	}
}

func versions(line string) Texts {
	before, after, _ := strings.Cut(line, "|")
	head, tail := strings.TrimRightFunc(before, isWordRune), strings.TrimLeftFunc(after, isWordRune)
	return Texts{Old: []string{fmt.Sprintln(before + tail)}, New: []string{fmt.Sprintln(head + after)}}
}

// Any text can be cut into tokens and indexed, and no renames leave it as it is.
func FuzzSource(f *testing.F) {
	f.Add("it('a / b', () => {\n\té(\"x\n})", "suite/a / b")
	f.Fuzz(func(t *testing.T, source, name string) {
		if got := (Renames{}).Apply(source); got != source {
			t.Fatalf("got %q", got)
		}
		if body := indexOf([]string{source}).body(outcome.Test{Name: name}); len(body) > len(source)+1 {
			t.Fatalf("got %q", body)
		}
		FindRenames(Texts{Old: []string{source}, New: []string{name}}, Texts{Old: []string{name}, New: []string{source}}, true)
	})
}

func TestWithImportsOf(t *testing.T) {
	old := "from shop import cart\nimport json\n\nassert total() == 5\n"
	for now, want := range map[string]string{
		"from shop.sales import cart\nimport json\n\nassert total() == 6\n": "from shop.sales import cart\n" +
			"import json\n\nassert total() == 5\n",
		"from shop import cart\n\n": old,
	} {
		if got := WithImportsOf(old, now); got != want {
			t.Errorf("with %q, got %q", now, got)
		}
	}
}
