package outcome

import "strings"

// jvm reads whether Maven or Gradle ran tests. Their reports have the names and the counts.
//
//	[INFO] Tests are skipped.
//	> Task :app:test NO-SOURCE
type jvm struct {
	hasTested bool
	hasReused bool // Gradle kept an earlier result, whose report is stale
}

func (j *jvm) read(l *line, t *tally) {
	text := strings.TrimPrefix(l.text, "[INFO] ")
	switch {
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

// isGradleTest knows test, integrationTest and testDebugUnitTest, but not testClasses or cleanTest.
func isGradleTest(task string) bool {
	return task == "test" || (strings.HasSuffix(task, "Test") && !prefixes{"clean", "compile", "assemble", "link", "lint", "generate",
		"checkstyle", "pmd", "spotbugs", "detekt", "javaPre"}.start(task))
}
