package main

import (
	"flag"
	"runtime"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"rein/internal/testenv/script"
)

func TestMain(m *testing.M) {
	// Scripts also wait, for timeouts and the clock, so one to a core would leave cores idle.
	_ = flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0)))
	testscript.Main(m, map[string]func(){"rein": main})
}

// TestScripts runs the product's specification.
func TestScripts(t *testing.T) {
	testscript.Run(t, script.Params("testdata/script"))
}
