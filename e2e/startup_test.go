package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Every tool call pays for what any linked package does as it is initialised.
func TestStartUpStaysWithinItsBudget(t *testing.T) {
	const mostAllocations, mostBytes = 1850, 224 << 10
	binary := filepath.Join(t.TempDir(), "rein")
	build := exec.Command("go", "build", "-tags=urfave_cli_no_docs", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "..")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	cmd := exec.Command(binary, "--version")
	cmd.Env = []string{"GODEBUG=inittrace=1"}
	trace, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, trace)
	}
	allocations, bytes := 0, 0
	for line := range strings.Lines(string(trace)) {
		var name, at, clock string
		var size, count int
		if _, err := fmt.Sscanf(line, "init %s %s ms, %s ms clock, %d bytes, %d allocs", &name, &at, &clock, &size, &count); err == nil {
			allocations, bytes = allocations+count, bytes+size
		}
	}
	t.Logf("%d allocations, %d bytes", allocations, bytes)
	if allocations == 0 || allocations > mostAllocations || bytes > mostBytes {
		t.Errorf("the budget is %d allocations and %d bytes:\n%s", mostAllocations, mostBytes, trace)
	}
}
