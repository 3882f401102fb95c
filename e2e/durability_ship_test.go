package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	"rein/internal/testenv"
)

func TestShipSurvivesKillsAtAnyMoment(t *testing.T) {
	testenv.Heavy(t)
	w := newWorkplace(t)
	const tasks = 8
	plan := "# Change: many\n"
	for i := 1; i <= tasks; i++ {
		plan += fmt.Sprintf("- [ ] T%d Write file %[1]d\n  - Verification: `test -e T%[1]d.txt`\n", i)
		if i%3 == 0 {
			plan += fmt.Sprintf("  - Depends on: T%d\n", i-2)
		}
	}
	w.Write("tasks.md", plan)
	// A worker that starts on a task which the branch already has leaves a mark.
	w.Write("../home/ann/.config/rein/config.toml", `[reviewer]
command = 'echo "{\"verdict\":\"approve\"}"'
[worker]
command = 'if git cat-file -e ship/many:{task}.txt; then touch ~/repeated; fi; echo {task} >{task}.txt'
`)
	w.Sh("git add -A; rein review approve; git commit -qm plan")
	random := rand.New(rand.NewPCG(1, 2))
	for kills := 0; ; kills++ {
		var said strings.Builder
		cmd := w.command(".", "ship")
		cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &said, &said, &syscall.SysProcAttr{Setpgid: true}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		// Half the kills take its children too. The time grows, so that a slow machine gets through.
		target := cmd.Process.Pid * (1 - kills%2*2)
		kill := time.AfterFunc(time.Duration(random.IntN(100+10*kills))*time.Millisecond, func() { _ = syscall.Kill(target, syscall.SIGKILL) })
		err := cmd.Wait()
		if kill.Stop(); err == nil {
			break
		} else if cmd.ProcessState.Exited() {
			t.Fatalf("after %d kills: %v\n%s", kills, err, &said)
		}
	}
	if got := w.Sh("git rev-list --count main..ship/many; git show ship/many:tasks.md | grep -c '\\[x'; git worktree list | grep -c .; ls ~"); got != fmt.Sprintf("%d\n%[1]d\n2", tasks) {
		t.Errorf("commits, ticks, worktrees and marks:\n%s", got)
	}
	w.Sh("rein verify main..ship/many; git fsck --no-dangling")
}
