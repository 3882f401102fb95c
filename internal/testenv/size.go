package testenv

// Size returns how many games, rounds or processes a costly test uses: few in a plain
// `go test`, which must stay quick, and all with the build tag integration.
func Size(few, all int) int {
	if Integration {
		return all
	}
	return few
}

// Heavy skips a test that has no quick size, unless it was built with the tag integration.
func Heavy(t Skipper) {
	t.Helper()
	if !Integration {
		t.Skipf("this test is heavy: run it with -tags integration")
	}
}
