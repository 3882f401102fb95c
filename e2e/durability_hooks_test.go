package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"rein/internal/testenv"
)

func (w workplace) shell(dir, script string) *exec.Cmd {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = w.In(dir).Dir, w.Env
	return cmd
}

// toolCall is a script that puts a shell command to the guard, as Codex does. Nothing runs it.
func toolCall(session, command string) string {
	return fmt.Sprintf(`printf '{"session_id":"%s","cwd":"%%s","hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"%s"}}' "$PWD" | rein hook codex`, session, command)
}

// afterCall reports the end of such a call in the session "s".
func afterCall(command string) string {
	return strings.Replace(toolCall("s", command), "PreToolUse", "PostToolUse", 1)
}

func TestManyCommitsAtOnceAreEachJudged(t *testing.T) {
	w := newWorkplace(t)
	commits := testenv.Size(12, 100)
	for i := range commits {
		w.Sh(fmt.Sprintf("git worktree add -q ../tree%d; cd ../tree%[1]d; echo %[1]d >file; git add file", i))
	}
	atOnce(t, commits, func(i int) *exec.Cmd {
		script := "git commit -qm Unreviewed 2>&1 | grep -E 'review-(missing|stale)'"
		if i%4 == 0 {
			script = "rein review approve; git commit -qm Reviewed"
		}
		return w.shell(fmt.Sprint("../tree", i), script)
	})
	w.prints(t, `git log --branches --not main --format=%s | uniq -c | tr -d ' '; git grep -h '"kind":"approve"' refs/notes/rein/reviews | grep -c .
		find .git/refs .git/worktrees -name '*.lock'; git fsck --strict --no-dangling`,
		fmt.Sprintf("%dReviewed\n%d", commits/4, commits/4+1))
}

func TestManyToolCallsAtOnceAreEachJudged(t *testing.T) {
	w := newWorkplace(t)
	call := func(i int) string { return toolCall(fmt.Sprint("s", i), "terraform destroy") }
	w.Sh(call(0) + `; rein guard approve "$(rein guard pending | cut -d' ' -f1)"`)
	calls := testenv.Size(12, 100)
	atOnce(t, calls, func(i int) *exec.Cmd { return w.shell(".", fmt.Sprintf("%s >../answer%d", call(i), i)) })
	// The one approval lets one call through.
	if denied := strings.Count(w.Sh("cat ../answer*"), `"deny"`); denied != calls-1 {
		t.Errorf("%d of %d calls were denied", denied, calls)
	}
	w.prints(t, `rein guard stats --json | grep -o '"calls":[0-9]*'; rein guard pending | grep -c terraform`,
		fmt.Sprintf("\"calls\":%d\n1", calls+1))
}
