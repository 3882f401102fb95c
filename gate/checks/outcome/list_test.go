package outcome

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

func spell(tests []Test) string {
	var words []string
	for _, test := range tests {
		words = append(words, fmt.Sprintf("%s %s:%s", test.Result, test.Group, test.Name))
	}
	return strings.Join(words, ", ")
}

func TestNamesInOutput(t *testing.T) {
	all := captures(t)
	for name, want := range map[string]struct {
		tests      string
		isComplete bool
		failure    string
	}{
		"go-panic":       {"fail m/panics:TestA", true, "panic: boom"},
		"go-plain-fail":  {"fail m/bad:TestB, fail m/bad:TestB/x, pass m/skip:", false, "frob"},
		"nextest-fail":   {"pass m:ok_a, fail m:bad", true, "sums differ"},
		"pytest-fail":    {"fail test_bad.py:T/test_b", false, "sums differ"},
		"unittest-fail":  {"fail test_bad.T:test_b", false, "sums differ"},
		"jest-ok":        {"", false, ""},
		"node-spec-bad":  {"pass :a, fail :b", true, "sums differ"},
		"node-spec-bare": {"", true, ""},
		"bats":           {"pass :adds, fail :sums, skip :later", true, "[ 1 = 2 ]"},
		"prove-v":        {"pass t/a.t:adds, fail t/a.t:inner/sums, pass t/a.t:inner/(unnamed), pass t/b.t:b", true, ""},
		"tape":           {"pass :sums/should be strictly equal, fail :sums/differ", true, "expected: 2"},
		"ava":            {"skip :c, pass :a, fail :b", true, "t.is()"},
		"rspec":          {"fail :Cart sums", false, "expected: 2"},
		"minitest":       {"fail CartTest:test_sums", false, "Expected: 1"},
		"phpunit":        {"fail CartTest:testSums", false, "identical to 1"},
		"mix":            {"fail CartTest:test sums", false, "1 == 2"},
		"dotnet":         {"fail :Shop.CartTests.Sums", false, "sums differ"},
		"xctest":         {"pass ShopTests.CartTests:testAdds, fail CartTests:testSums", true, ""},
		"swift":          {"fail :sums()", false, ""},
		"ctest":          {"pass :adds, fail :sums, skip :later", true, ""},
		"bazel":          {"pass //shop:adds:, pass //shop:more:, fail //shop:sums:", false, ""},
		"deno":           {"pass a_test.ts:adds, fail a_test.ts:sums, skip a_test.ts:later, pass a_test.ts:p", true, ""},
		"gradle-reused":  {"", false, ""},
	} {
		list := read(all[name].output, all[name].exitCode, 64).List
		isExplained := strings.Contains(fmt.Sprint(list.Tests), want.failure)
		if spell(list.Tests) != want.tests || list.IsComplete != want.isComplete || !isExplained {
			t.Errorf("%s: got %+v", name, list)
		}
	}
}

func TestARunThatBreaksOffIsNotComplete(t *testing.T) {
	before := captures(t)["go-pass"].output
	for _, output := range []string{
		"=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestB\nFAIL\tm\t0.1s\n",
		"=== RUN   TestA\n",
		`{"Action":"run","Package":"m","Test":"TestA"}`,
		"running 2 tests\ntest a ... ok\n",
		"1..3\nok 1 a\n",
		"TAP version 13\n1..3\nok 1 - a\n",
		"TAP version 13\n",
		"✔ a (1.4ms)\n",
		"===== test session starts =====\n",
	} {
		if read(before+output, 1, 64).List.IsComplete {
			t.Errorf("complete after %q", output)
		}
	}
}

func TestTestsOfOneNameAllStay(t *testing.T) {
	if got := spell(read("1..2\nok 1 a\nnot ok 2 a\n", 1, 64).List.Tests); got != "pass :a, fail :a" {
		t.Errorf("got %s", got)
	}
}

func TestAListIsCutAtItsLimit(t *testing.T) {
	list := read(fmt.Sprintf("1..%d\n", mostTests+1)+strings.Repeat("ok a\n", mostTests+1), 0, 1<<20).List
	if len(list.Tests) != mostTests || list.IsComplete {
		t.Errorf("%d tests, complete: %t", len(list.Tests), list.IsComplete)
	}
}

func TestEachTestIsTakenOnce(t *testing.T) {
	of := func(names ...string) (r roll) {
		for _, name := range names {
			r.add(Test{Name: name, Result: Passed})
		}
		return r
	}
	named := run{runner: "tap", Counts: Counts{Passed: 2}, roll: of("sums/adds", "sums/takes"), isNamed: true}
	counted := run{runner: "jest", Counts: Counts{Passed: 2}}
	hooked := run{runner: "jest", Counts: Counts{Passed: 2}, roll: of("a", "b"), isNamed: true}
	for name, c := range map[string]struct {
		heard         []run
		found         reports
		passed, named int
		isComplete    bool
	}{
		"a report repeats the output":  {[]run{named}, reports{junit: []roll{of("sums > adds", "takes")}}, 2, 2, true},
		"a report of other tests":      {[]run{named}, reports{junit: []roll{of("other")}}, 3, 3, true},
		"a report names what counted":  {[]run{counted}, reports{junit: []roll{of("a"), of("b")}}, 2, 2, true},
		"a report names only some":     {[]run{counted}, reports{junit: []roll{of("a")}}, 2, 1, false},
		"a hook and a report":          {[]run{counted}, reports{hooked: []run{hooked}, junit: []roll{of("a", "b")}}, 2, 2, true},
		"one of two runs has the hook": {[]run{counted, counted}, reports{hooked: []run{hooked}}, 4, 2, false},
		"only the hook is heard":       {nil, reports{hooked: []run{hooked}}, 2, 2, true},
		"a run that a test started":    {[]run{{runner: "go", isNamed: true}}, reports{hooked: []run{hooked}}, 0, 0, false},
	} {
		var sum tally
		for _, r := range c.heard {
			sum.add(r)
		}
		if list := sum.merge(c.found); sum.Passed != c.passed || len(list.Tests) != c.named || list.IsComplete != c.isComplete {
			t.Errorf("%s: %d passed, %+v", name, sum.Passed, list)
		}
	}
}

const junitSample = `<?xml version="1.0" encoding="UTF-8"?>
<testsuites><testsuite name="Cart">
  <testcase classname="shop.Cart" name="café"><system-out>noise</system-out></testcase>
  <testcase name="sums"><failure message="sums differ"><![CDATA[sums differ
    at Cart.java:3]]></failure></testcase>
  <testcase name="later"><skipped/></testcase>
  <testcase name="flaky"><flakyFailure message="once"/></testcase>
</testsuite></testsuites>
`

func TestJUnitAsToolsSaveIt(t *testing.T) {
	want := []Test{
		{"shop.Cart", "café", Passed, ""}, {"Cart", "sums", Failed, "sums differ\nat Cart.java:3"},
		{"Cart", "later", Skipped, ""}, {"Cart", "flaky", Passed, ""},
	}
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(strings.Replace(junitSample, "UTF-8", "utf-16", 1))) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, report := range map[string]string{
		"plain":          junitSample,
		"CRLF and a BOM": "\ufeff" + strings.ReplaceAll(junitSample, "\n", "\r\n"),
		"long":           strings.Replace(junitSample, "noise", strings.Repeat("é&#27;", 1<<14), 1),
		"UTF-16":         string(wide),
		"Latin-1":        strings.NewReplacer("UTF-8", "ISO-8859-1", "é", "\xe9").Replace(junitSample),
		"XML 1.1":        strings.Replace(junitSample, `"1.0"`, `"1.1"`, 1),
		"raw output":     strings.Replace(junitSample, "noise", "\x1b[1m \x00 & \xff &#27; &#x1B;", 1),
	} {
		if got, err := readJUnit(strings.NewReader(report)); err != nil || !slices.Equal(got.tests, want) {
			t.Errorf("%s: %v, %v", name, got.tests, err)
		}
	}
	if got, err := readJUnit(strings.NewReader(`<project><testcase name="a"/>`)); err != nil || got.tests != nil {
		t.Errorf("other XML: %v, %v", got.tests, err)
	}
}

func TestNoticesVerbose(t *testing.T) {
	for source, want := range map[string]bool{
		`import "testing"; var v = testing.Verbose`:          true,
		`import t "testing"; var v = t.Verbose()`:            true,
		`import . "testing"; var v = Verbose()`:              true,
		`import "flag"; var v = flag.Lookup("test.v")`:       true,
		`import "os"; var v = os.Args[1] == "-test.v=true"`:  true,
		`import "testing" // testing.Verbose, "-test.v"`:     false,
		`import "testing"; var v = options.Verbose`:          false,
		`import "testing"; var v = test.value + latest.v(1)`: false,
	} {
		if got := noticesVerbose([]byte("package a; " + source)); got != want {
			t.Errorf("%s: %t", source, got)
		}
	}
}

func checkFit(t *testing.T, tests []Test) {
	for _, test := range tests {
		text := test.Group + test.Name + test.Failure
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\x1b\r") || strings.Count(text, "\n") >= failureLines {
			t.Errorf("not fit to print: %q", test)
		}
		if !slices.Contains([]Result{Passed, Failed, Skipped}, test.Result) || (test.Result != Failed && test.Failure != "") {
			t.Errorf("impossible: %q", test)
		}
	}
}

func FuzzReports(f *testing.F) {
	f.Add(junitSample)
	f.Add(`{"runner":"jest"}` + "\n" + `{"group":"a","name":"b","result":"fail","failure":"c"}` + "\n" + `{"end":true}`)
	f.Fuzz(func(t *testing.T, report string) {
		junit, _ := readJUnit(strings.NewReader(report))
		checkFit(t, junit.tests)
		hooked, err := readHookReport(strings.NewReader(report))
		checkFit(t, hooked.tests)
		if hooked.isNamed != (err == nil) || hooked.Counts != hooked.counts() {
			t.Errorf("%+v, %v", hooked, err)
		}
	})
}
