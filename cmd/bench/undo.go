package main

import "fmt"

// undoRows time the hook after a call, which takes the snapshot, and rein undo.
func undoRows() []row {
	const (
		events = `sed s/PreToolUse/PostToolUse/ ../event >../after; sleep 1; git status; rein hook claude <../event; rein hook claude <../after; `
		before = "rein hook claude <../event; "
		change = "echo $$ >>" + editedFile + "; "
		step   = before + change + "rein hook claude <../after; "
	)
	setUp := defineTask + writeEvent(hookCall.stdin, "Bash", shellInput(ordinaryCommand)) + change + events
	after := func(script string) contender {
		return contender{before: script, command: "rein hook claude", stdin: "../after"}
	}
	var all []row
	for _, s := range []shape{toolCallShape, sizes[1].of(1)} {
		for _, c := range []struct {
			name string
			rein contender
		}{
			{"after a call that changed nothing", after(before)},
			{"after a call that changed a file", after(before + change)},
			{"before a turn's first call", contender{before: `sed s/PreToolUse/Stop/ ../event | rein hook claude`, command: hookCall.command, stdin: hookCall.stdin}},
			{"undo", contender{before: step, command: "rein undo --yes", says: "Took back"}},
			{"undo list", contender{before: step, command: "rein undo list", says: editedFile}},
			{"undo diff", contender{before: step, command: "rein undo diff", says: editedFile}},
			{"undo show", contender{before: step + "rein undo list | sed -n '1s/ .*//p'", command: "rein undo show $ARGUMENT " + editedFile}},
			{"undo dismiss", contender{command: "rein undo dismiss"}},
		} {
			all = append(all, row{
				name: fmt.Sprintf("snapshot, %d files, %s", s.files, c.name), shape: s, rounds: 31,
				setUp: setUp, reuses: true, rein: c.rein, peer: gitStatus,
			})
		}
	}
	return all
}
