package testenv

import "flag"

// Size returns how many games, rounds or processes a costly test uses: few in a plain
// `go test`, which must stay quick, and all with the build tag integration.
func Size(few, all int) int {
	if Integration {
		return all
	}
	return few
}

// IsQuick reports whether this run leaves out what is heavy. One that names its tests
// with -run leaves out nothing, so that whoever works on a test sees all of it.
func IsQuick() bool {
	return !Integration && flag.Lookup("test.run").Value.String() == ""
}

// Heavy leaves a test out of a quick run.
func Heavy(t Skipper) {
	t.Helper()
	if IsQuick() {
		t.Skipf("this test is heavy: name it with -run, or use -tags integration")
	}
}
