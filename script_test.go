package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"rein/internal/testenv/script"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"rein": main})
}

// TestScripts runs the product's specification.
func TestScripts(t *testing.T) {
	testscript.Run(t, script.Params("testdata/script"))
}
