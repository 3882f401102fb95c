package cli

// examples returns a command's own, or else one each of its first subcommands'.
func (n node) examples() []string {
	lines := exampleTable()[n.path]
	if lines == nil {
		for _, child := range n.children()[:min(3, len(n.Subcommands))] {
			borrowed := child.examples()
			lines = append(lines, borrowed[:min(1, len(borrowed))]...)
		}
	}
	return lines
}

// exampleTable is a function so that only help pays for it.
func exampleTable() map[string][]string {
	return map[string][]string{
		"rein":                 {"rein demo", "rein init", "rein help review approve"},
		"rein demo":            {"rein demo"},
		"rein init":            {"rein init", "rein init --profile lean --agents claude,codex", "rein -C /srv/git/shop.git init"},
		"rein trust key":       {"rein trust key"},
		"rein trust add":       {"rein trust add bob@example.com bob.pub", "rein trust add ci@example.com ci.pub --automatic"},
		"rein trust remove":    {"rein trust remove bob@example.com"},
		"rein trust list":      {"rein trust list"},
		"rein doctor":          {"rein doctor"},
		"rein uninstall":       {"rein uninstall"},
		"rein completion bash": {`eval "$(rein completion bash)"`},
		"rein completion zsh":  {`eval "$(rein completion zsh)"`},
		"rein completion fish": {"rein completion fish >~/.config/fish/completions/rein.fish"},
		"rein version":         {"rein version"},
		"rein help":            {"rein help review approve"},
		"rein status":          {"rein status"},
		"rein review diff":     {"rein review diff", "rein review diff origin/main..origin/topic --stat"},
		"rein review approve":  {"rein review approve", `rein review approve origin/main..origin/topic -m "Read it, and ran it"`},
		"rein review reject":   {`rein review reject origin/main..origin/topic -m "The total leaves out tax"`},
		"rein review override": {`rein review override -m "Checkout is down, and this reverts the cause"`},
		"rein review queue":    {"rein review queue", "rein review queue --fetch"},
		"rein review brief":    {"rein review brief", "rein review brief origin/main..origin/topic --full"},
		"rein review open":     {"rein review open", "rein review open origin/main..origin/topic", "rein review open --wait --json"},
		"rein review comment": {
			`rein review comment cart.go:12 -m "This leaves out tax"`,
			`rein review comment 3fa9c1d2e0 -m "It is added now"`,
		},
		"rein review comments": {"rein review comments", "rein review comments origin/main..origin/topic --resolved"},
		"rein review resolve":  {"rein review resolve 3fa9c1d2e0"},
		"rein review run":      {"rein review run", "rein review run main..topic --reviewer codex", "rein review run --plan tasks.md"},
		"rein review check":    {"rein review check", "rein review check main..topic --merge"},
		"rein review list":     {"rein review list HEAD", "rein review list --everything --json"},
		"rein log":             {"rein log -n 5", "rein log main..topic"},
		"rein sync":            {"rein sync", "rein sync origin"},
		"rein verify":          {"rein verify", "rein verify origin/main..HEAD --run-checks"},
		"rein detect":          {"rein detect"},
		"rein gate":            {"rein gate", "rein gate --staged --only lint,test", "rein gate --affected"},
		"rein undo":            {"rein undo", "rein undo notes.md .env", "rein undo --to 12 --yes"},
		"rein undo list":       {"rein undo list", "rein undo list notes.md"},
		"rein undo diff":       {"rein undo diff", "rein undo diff 12 notes.md"},
		"rein undo show":       {"rein undo show 12 notes.md >old-notes.md"},
		"rein undo dismiss":    {"rein undo dismiss"},
		"rein dod new":         {`rein dod new "Add tax" --criterion "The total includes tax :: go test ./cart" --scope cart/`},
		"rein dod use":         {"rein dod use add-tax"},
		"rein dod list":        {"rein dod list"},
		"rein dod show":        {"rein dod show", "rein dod show add-tax"},
		"rein dod check":       {"rein dod check", "rein dod check --met 2"},
		"rein dod finish":      {"rein dod finish"},
		"rein trail add": {
			`rein trail add "Moved the tax table to the database"`,
			`rein trail add --decision "Round half up, as the law requires"`,
			"rein trail add --incident - <outage.md",
		},
		"rein trail index":     {"rein trail index"},
		"rein trail rotate":    {"rein trail rotate"},
		"rein trail incidents": {"rein trail incidents", "rein trail incidents accept review-stale-rule"},
		"rein agent": {
			"rein agent",
			"rein agent --continue",
			"rein agent --provider openai --base-url http://localhost:11434/v1 --model qwen3-coder",
		},
		"rein agent ask":         {`rein agent ask "Why does the cart test fail?"`},
		"rein agent sessions":    {"rein agent sessions"},
		"rein agent preset list": {"rein agent preset list"},
		"rein agent preset copy": {"rein agent preset copy minimal mine"},
		"rein ask": {
			`rein ask "Why does the cart test fail?"`,
			`rein ask --continue "Now fix it"`,
			`rein ask "Explain this failure" <test.log`,
		},
		"rein hook":       {"rein hook pre-commit", "rein hook openclaw install"},
		"rein plan-check": {"rein plan-check tasks.md", "rein plan-check add-tax --gate"},
		"rein next":       {"rein next", "rein next add-tax"},
		"rein close":      {"rein close T3", "rein close T3 add-tax"},
		"rein quick":      {`rein quick "Rename total to sum in the cart" --verify "go test ./cart"`},
		"rein ship":       {"rein ship add-tax --dry-run", "rein ship add-tax --jobs 2 --detach"},
		"rein watch":      {"rein watch add-tax", "rein watch --once --json"},
		"rein answer":     {"rein answer add-tax", `rein answer add-tax "Round half up"`, "rein answer add-tax --task T3 retry"},
		"rein done":       {"rein done add-tax --dry-run", "rein done add-tax"},
		"rein guard check": {
			"rein guard check 'git reset --hard'",
			"rein guard check --read .env",
			`rein guard check --tool mcp__github__delete_repository --input '{"repo":"shop"}'`,
		},
		"rein guard rules":      {"rein guard rules"},
		"rein guard pending":    {"rein guard pending"},
		"rein guard approve":    {"rein guard approve 3f9a1c07"},
		"rein guard deny":       {"rein guard deny 3f9a1c07"},
		"rein guard notify":     {"rein guard notify"},
		"rein guard accept":     {"rein guard accept"},
		"rein guard log":        {"rein guard log -n 50"},
		"rein guard stats":      {"rein guard stats"},
		"rein guard sign-ins":   {"rein guard sign-ins", "rein guard sign-ins --forget shop.example.com"},
		"rein guard export":     {"rein guard export", "rein guard export --retry"},
		"rein guard guidance":   {"rein guard guidance", "rein guard guidance --check"},
		"rein guard scan":       {"rein guard scan", "rein guard scan --fix", "rein guard scan --project --baseline .rein/scan.json"},
		"rein report":           {"rein report", "rein report --since 30d", "rein report v1.2..v1.3 -o release.html"},
		"rein token-report":     {"rein token-report", "rein token-report --since 7d --all", "rein token-report --dod add-tax"},
		"rein ledger":           {"rein ledger", "rein ledger add before --since 2h"},
		"rein ledger add":       {"rein ledger add before --since 2h"},
		"rein ledger remove":    {"rein ledger remove before"},
		"rein baseline mark":    {"rein baseline mark before"},
		"rein baseline show":    {"rein baseline show"},
		"rein baseline clear":   {"rein baseline clear"},
		"rein baseline compare": {"rein baseline compare after"},
	}
}
