package outcome

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestEnv(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "saved"), []byte("GOPROXY=off\r\nGOFLAGS=-tags=db -short\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ given, name, want string }{
		{"", "GOFLAGS", ""},
		{"GOFLAGS=-short", "GOFLAGS", "-test.v=false"},
		{"GOFLAGS=-race -run=A --skip=B -test.short -list=. -v=false -count=0 '-ldflags=-X a=b -v'",
			"GOFLAGS", "-race '-ldflags=-X a=b -v'"},
		{"GOENV=saved", "GOFLAGS", "-tags=db"},
		{"GOENV=saved;GOFLAGS=-count=1", "GOFLAGS", "-count=1"},
		{"PYTEST_ADDOPTS=-k fast", "PYTEST_ADDOPTS", ""},
		{"GNUMAKEFLAGS=-n", "GNUMAKEFLAGS", ""},
		{`NODE_OPTIONS=--test-only --test-name-pattern "a b" --require "a  b.js"`, "NODE_OPTIONS", `--require "a  b.js"`},
		{"", "CI", ""},
		{"CI=woodpecker", "CI", "woodpecker"},
		{"LANG=de_DE.UTF-8", "LANGUAGE", "en"},
		{"LC_ALL=de_DE.UTF-8", "LC_ALL", "de_DE.UTF-8"},
		{"LANG=en_GB.UTF-8", "LANGUAGE", ""},
	} {
		given := strings.Split("HOME="+dir+";"+c.given, ";")
		before := slices.Clone(given)
		if got := getenv(Env(dir, given), c.name); got != c.want || !slices.Equal(given, before) {
			t.Errorf("with %s: %s=%s, want %s", c.given, c.name, got, c.want)
		}
	}
}
