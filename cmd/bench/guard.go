package main

// guardRows put shell commands to the guard. They are text in an event, and never run.
func guardRows() []row {
	const (
		// 16,384 lines of 64 bytes, each ending in JSON's escape for a newline.
		megabyte = `body=$(awk 'BEGIN { for (i = 0; i < 16384; i++) printf "line %058d\\n", i }'); `
		// A fresh index keeps git from rereading files in either contender.
		unsaved = "echo unsaved >>" + editedFile + "; sleep 1; git status; "
	)
	event := func(command string) string { return writeEvent(hookCall.stdin, "Bash", shellInput(command)) }
	all := []row{{
		name: "guard, ordinary command", shape: toolCallShape, needs: "cc-safety-net", rounds: 31, target: 0.05,
		setUp: event(ordinaryCommand), rein: hookCall,
		peer: contender{name: "cc-safety-net", command: "cc-safety-net hook --coding-cli", stdin: hookCall.stdin},
	}, {
		name: "guard, 1 MB heredoc", shape: toolCallShape, rounds: 31,
		setUp: megabyte + event("cat >data.txt <<'EOF'\n${body}EOF"), rein: hookCall, peer: emptyProgram,
	}}
	ordinary := contender{command: hookCall.command, stdin: "../ordinary"}
	stopped := contender{command: hookCall.command, stdin: hookCall.stdin, says: editedFile}
	for _, call := range []struct {
		name, state, command string
		rein                 contender
	}{
		{"rm -rf of committed files", "sleep 1; git status; ", "rm -rf module0", hookCall},
		{"rm -rf over work", unsaved, "rm -rf module0", stopped},
		{"reset --hard over work", unsaved, "git reset --hard", stopped},
	} {
		all = append(all, row{
			name: "guard, " + call.name, shape: toolCallShape, rounds: 51, target: 1,
			setUp: call.state + event(call.command) + writeEvent(ordinary.stdin, "Bash", shellInput(ordinaryCommand)),
			rein:  call.rein, peer: gitStatus, floor: &ordinary, reinsFloor: true,
		})
	}
	return all
}
