package main

// bulkRows put one very large change through the gates.
func bulkRows() []row {
	const (
		// The tag names the approved change, and the one after it an edit that nobody saw.
		seal = "git add --all; " + approve + commit + "git tag -f bulk; git push -q origin topic; rein sync; " +
			edit + commit + "git tag -f edited; git reset -q --hard bulk; sleep 1; git status"
		landed  = noHooks + "git reset -q --soft bulk; git checkout -q bulk -- " + editedFile + "; "
		staged  = landed + uncommit
		stale   = staged + "git checkout -q edited -- " + editedFile + "; "
		unseen  = staged + "git update-ref refs/notes/rein/reviews $(cat ../first-records); "
		restore = "git update-ref refs/notes/rein/reviews refs/rein/remotes/origin/reviews; "
	)
	var all []row
	for _, change := range []struct {
		name   string
		shape  shape
		script string
	}{
		{"10000 files", shape{10_000, 20, 1}, `git ls-files 'module*' | while read -r file; do echo "// more" >>"$file"; done; `},
		{"a 500 MB file", shape{20, 21, 1}, "yes 'one of many lines in a very large file' | head -c 500000000 >large.txt; "},
	} {
		for _, u := range []struct {
			name string
			contender
		}{
			{"review approve", contender{before: unseen, command: "rein review approve", says: "Approved"}},
			{"review run", contender{before: unseen + scripted, command: "rein review run", exit: 126, says: "review-too-large"}},
			{"blocked commit", contender{before: unseen + reinHooks, command: "git commit -qm change", exit: 1, says: "commit blocked"}},
			{"review check", contender{before: staged, command: "rein review check"}},
			{"review diff", contender{before: stale, command: "rein review diff", says: editedFile}},
			{"status", contender{before: staged + reinHooks, command: "rein status"}},
			{"commit", contender{before: staged + reinHooks, command: "git commit -qm change"}},
			{"stale commit", contender{before: stale + reinHooks, command: "git commit -qm change", exit: 1, says: "commit blocked"}},
			{"pre-push", contender{before: landed + pushLine, command: prePush.command, stdin: prePush.stdin}},
			{"verify", contender{before: landed, command: "rein verify", says: "verified: 1 commit"}},
			{"log", contender{before: landed, command: "rein log"}},
			{"report", contender{before: landed, command: "rein report origin/main..bulk", says: "1 reviewed"}},
		} {
			u.before = restore + u.before
			all = append(all, row{
				name: "bulk, " + change.name + ", " + u.name, shape: change.shape, setUp: change.script + seal, reuses: true, rounds: 1, memory: true,
				rein: u.contender, peer: gitStatus,
			})
		}
	}
	return all
}
