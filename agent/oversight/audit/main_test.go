package audit

import (
	"flag"
	"testing"
)

// TestMain seeds the property tests. The command line can still choose another seed.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	m.Run()
}
