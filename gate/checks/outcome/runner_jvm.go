package outcome

import "strings"

// jvm reads whether Maven or Gradle ran tests. Their reports have the names and the counts.
//
//	[INFO] Tests are skipped.
//	> Task :app:test NO-SOURCE
type jvm struct {
	hasTested bool
	hasReused bool // Gradle kept an earlier result, whose report is stale
	isBroken  bool // the code does not compile
	compiler  quote
}

func (j *jvm) read(l *line, t *tally) {
	text := strings.TrimPrefix(l.text, "[INFO] ")
	switch {
	case strings.HasPrefix(text, "[ERROR] COMPILATION ERROR"),
		strings.HasPrefix(text, "> Task :") && strings.Contains(text, ":compile") && strings.HasSuffix(text, " FAILED"):
		j.isBroken = true
	case j.isBroken && (prefixes{"[ERROR] /", "/", "e: ", "  symbol:"}).start(text):
		j.compiler.add(text)
	case text == "Tests are skipped.", text == "No tests to run.":
		t.foundNone(idleness{why: "Maven skipped its tests, or found none"})
	case strings.HasPrefix(text, "Tests run: 0, "):
		t.foundNone(idleness{why: "Maven found no test to run"})
	case strings.HasPrefix(text, "Tests run: "):
		j.hasTested = true
	case strings.HasPrefix(text, "> Task :"):
		task, state, _ := strings.Cut(text[strings.LastIndexByte(text, ':')+1:], " ")
		switch {
		case !isGradleTest(task):
		case state == "NO-SOURCE", state == "SKIPPED":
			t.foundNone(idleness{why: "Gradle skipped its tests, or found none"})
		default:
			j.hasTested, j.hasReused = true, j.hasReused || state == "UP-TO-DATE"
		}
	}
}

func (j *jvm) end(t *tally) {
	if j.isBroken {
		r := run{runner: "jvm", Counts: Counts{Failed: 1}}
		r.add(Test{Result: Failed, Failure: string(j.compiler)})
		t.add(r.checked())
	}
}

// isGradleTest knows test, integrationTest and testDebugUnitTest, but not testClasses or cleanTest.
func isGradleTest(task string) bool {
	return task == "test" || (strings.HasSuffix(task, "Test") && !prefixes{"clean", "compile", "assemble", "link", "lint", "generate",
		"checkstyle", "pmd", "spotbugs", "detekt", "javaPre"}.start(task))
}
