// Package e2e tests the whole binary where a script cannot: against real clients, forges,
// browsers and toolchains, and under crashes, races and full disks.
package e2e

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"rein/cmd/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"rein": func() { os.Exit(cli.Main(os.Args[1:])) }})
}
