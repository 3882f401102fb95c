package guard

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
)

// A gitCall is a git subcommand, and the work tree that it acts on.
type gitCall struct {
	*scope
	command
	flags    command
	operands []value
	work     *work // nil where it cannot be looked at
}

// git follows the subcommands that lose work, rewrite a remote or get round rein.
func (s *scope) git(c command) value {
	rest := c.afterFlags(gitGlobalOptions)
	own := command{args: c.args[:len(c.args)-len(rest)]}
	if len(rest) == 0 || own.has("--help") {
		return unknownValue
	}
	g := gitCall{scope: s.subshell(), command: command{rest[0].text, rest[1:], c.stdin}}
	for _, dir := range own.values("-C --work-tree") {
		g.dir = g.absolute(dir.text)
	}
	for _, dir := range own.values("--git-dir") {
		g.exported["GIT_DIR"] = dir.text
	}
	for _, setting := range own.values("-c --config-env") {
		key, text, _ := strings.Cut(setting.text, "=")
		if strings.EqualFold(key, "alias."+g.name) {
			return g.alias(text)
		}
		g.exported["git "+strings.ToLower(key)] = text
	}
	if s.place == here && !strings.Contains(g.dir, unknown) {
		g.dir = s.real(g.dir)
		g.work = s.workAt(g.dir)
	}
	if usage := g.readOptions(); usage {
		return unknownValue
	}
	g.noteRepository()
	throwaway := g.isThrowaway()
	if !throwaway || g.isGated() || g.flags.has("--global --system") || (g.name == "push" && !g.isThrowawayRemote(g.remote())) {
		g.skipsHooks()
		g.writesNotes()
		g.changesRefs()
		g.config()
	}
	// What leaves a throwaway repository, or runs from it, is judged as anywhere.
	if throwaway && !oneOf("push show cat-file diff add archive rev-parse ls-files submodule bisect rebase", g.name) && !strings.HasPrefix(g.name, "credential") {
		return unknownValue
	}
	if g.applyPacks(command{"git", append([]value{rest[0]}, g.args...), c.stdin}) && !asksForMadeUpHost(c.stdin) {
		return secretValue
	}
	g.movesRef()
	out := g.follow()
	out.patch = g.patched()
	g.noteCheckout()
	return out
}

func (g gitCall) alias(text string) value {
	if script, ok := strings.CutPrefix(text, "!"); ok {
		return g.script(script, g.stdin)
	}
	return g.run(slices.Concat(value{text: "git " + text}.split(), g.args), g.stdin)
}

func (g gitCall) follow() value {
	switch g.name {
	case "reset":
		if g.flags.has("--hard") {
			g.discard(nil, (*work).tracked)
		}
	case "checkout", "switch", "restore", "checkout-index", "read-tree":
		g.checkout()
	case "clean":
		g.clean()
	case "rm":
		if g.flags.has("-f --force") && !g.flags.has("--cached -n --dry-run") {
			g.discard(g.operands, (*work).tracked)
		}
		for _, file := range g.operands {
			if g.guarded(g.absolute(file.text), true); !g.flags.has("--cached -n --dry-run") && g.place == here {
				g.noteDeleted(g.absolute(file.text))
			}
		}
	case "add":
		g.add()
	case "commit":
		if g.work != nil && len(g.operands) == 0 && (g.work.added || g.flags.has("-a --all")) && !g.flags.has("--dry-run") {
			g.work.later = append(g.work.later, g.work.added)
		}
	case "stash":
		g.stash()
	case "branch":
		g.branch()
	case "push":
		g.push()
	case "worktree":
		if g.word(0) == "remove" && len(g.operands) > 1 && g.place == here {
			g.removeWorkTree(g.operands[1])
		}
	case "submodule":
		if oneOf("update deinit", command{args: g.operands}.word(0)) && g.flags.has("-f --force") {
			g.discard(g.operands[1:], func(w *work) []string {
				return slices.DeleteFunc(w.tracked(), func(file string) bool { return !disk.IsFolder(filepath.Join(w.top, file)) })
			})
		}
		if i := slices.IndexFunc(g.args, func(v value) bool { return v.text == "foreach" }); i >= 0 {
			g.on(elsewhere).code(joined(command{args: g.args[i+1:]}.afterFlags("")), unknownValue)
		}
	case "mv":
		if g.flags.has("-f --force") && !g.flags.has("-n --dry-run") {
			g.copy(command{name: "mv"}, command{}, g.operands)
		}
	case "archive":
		return g.archive()
	case "bisect":
		if g.word(0) == "run" {
			g.run(g.args[1:], unknownValue)
		}
	case "rebase":
		for _, code := range g.values("-x --exec") {
			g.code(code, unknownValue)
		}
	case "show", "cat-file":
		for _, v := range g.operands {
			if _, file, ok := strings.Cut(v.text, ":"); ok {
				return value{text: unknown, stored: true, leaks: g.read(value{text: file})}
			}
		}
	case "apply":
		if g.flags.has("-R --reverse") && !g.flags.has("--check --cached") {
			g.revert(g.inputOf(g.command, g.operands).picks) // the input is git diff's
		}
	case "ls-files", "diff", "status":
		if g.flags.has("--no-index") {
			for _, file := range g.operands {
				g.read(file)
			}
		}
		return g.listed()
	case "rev-parse":
		if g.has("--show-toplevel") && g.work != nil {
			return value{text: g.work.top}
		}
	}
	return unknownValue
}

// listed is the files that a listing prints, as far as it matters what they are.
func (g gitCall) listed() value {
	var names []string
	for _, v := range g.operands {
		if g.name == "ls-files" && strings.Contains(v.text, "*") {
			names = append(names, v.text)
		}
	}
	roots := slices.DeleteFunc(slices.Clone(g.operands), func(v value) bool { return g.isMissing(g.absolute(v.text)) })
	out := g.selecting(roots, names)
	picks := out.picks.picks
	out.picks.picks = func(root, file string) bool {
		return !strings.Contains(file, "/.git/") && (picks == nil || picks(root, file))
	}
	out.picks.junk = g.flags.has("-d --deleted") && g.name == "ls-files" && !g.flags.has("-m -o")
	return out
}

// discard flags the loss of those of the listed files that the pathspecs name.
func (g gitCall) discard(pathspecs []value, list func(*work) []string) {
	if g.place == throwaway || g.place == here && g.isMissing(g.dir) {
		return
	}
	if g.work == nil || g.work.load() != nil {
		if g.place != here || strings.Contains(g.dir, unknown) || g.work != nil {
			g.flag(discardWork, "rein cannot see what there is")
		}
		return
	}
	lost := slices.DeleteFunc(slices.Clone(list(g.work)), func(file string) bool {
		path := filepath.Join(g.work.top, file)
		return !g.selects(pathspecs, path) || oneOf("reset checkout switch restore", g.name) && !g.flags.has("--recurse-submodules") && disk.IsFolder(path)
	})
	for _, file := range lost {
		g.risk(filepath.Join(g.work.top, file), nil)
	}
	if oneOf("reset checkout switch restore", g.name) {
		lost = slices.DeleteFunc(lost, func(file string) bool { return g.survivesInBackup(filepath.Join(g.work.top, file)) })
	}
	rule := discardWork
	switch {
	case g.name == "submodule":
		rule.Alternative = "git submodule foreach git stash"
	case g.name == "worktree":
		rule.Alternative = filled("git -C PATH status --ignored", "PATH", g.pathWord(g.work.top))
	case g.name == "clean" && g.flags.has("-x -X"):
		rule.Alternative = "git clean -ndx" // a stash leaves ignored files behind
	}
	if len(lost) > 0 {
		g.flag(rule, "", lost...).because("it is in no commit", 15)
	}
}

// selects applies pathspecs, of which some may exclude.
func (g gitCall) selects(pathspecs []value, file string) bool {
	named, wanted := false, false
	for _, v := range pathspecs {
		i := slices.IndexFunc(exclusions, func(prefix string) bool { return strings.HasPrefix(v.text, prefix) })
		if i < 0 {
			named, wanted = true, wanted || g.names(v, file)
		} else if v.known() && g.names(v.with(v.text[len(exclusions[i]):]), file) {
			return false
		}
	}
	return wanted || !named
}

var exclusions = []string{":!", ":^", ":(exclude)"}

// names reports whether a pathspec may name the file.
func (g gitCall) names(pathspec value, file string) bool {
	if !pathspec.known() || strings.HasPrefix(pathspec.text, ":") {
		return true
	}
	path := g.absolute(pathspec.text)
	_, inside := under(path, file)
	flat := strings.NewReplacer("/", "\x01").Replace
	return inside || globMatch(flat(path), flat(file)) || globMatch(flat(path+"/*"), flat(file))
}

func (g gitCall) checkout() {
	unstaged := func(w *work) []string { return w.Unstaged }
	paths := g.operands
	dashes := slices.IndexFunc(g.args, func(v value) bool { return v.text == "--" })
	switch force := g.flags.has("-f --force --discard-changes"); {
	case g.flags.has("-p --patch --ours --theirs -m --merge") && !force:
	case g.name == "restore" && g.flags.has("-S --staged") && !g.flags.has("-W --worktree"):
	case g.name == "restore" && len(paths) > 0 && g.flags.has("-S --staged -s --source"):
		g.discard(paths, (*work).tracked)
	case g.name == "restore" && len(paths) > 0:
		g.discard(paths, unstaged)
	case g.name == "checkout" && g.flags.has("--pathspec-from-file"):
		g.discard(paths, (*work).tracked)
	case g.name == "checkout" && dashes >= 0 && dashes < len(g.args)-1:
		if paths = g.args[dashes+1:]; len(g.operands) > len(paths) {
			g.discard(paths, (*work).tracked)
		} else {
			g.discard(paths, unstaged)
		}
	case g.name == "read-tree" && g.flags.has("--reset") && g.flags.has("-u"), force && g.name != "read-tree" && len(paths) < 2:
		g.discard(nil, (*work).tracked)
	case g.name == "checkout" && len(paths) > 0 && !g.flags.has("-b -B --orphan --track -t --detach"):
		// A word that is no file is a branch, and switching loses nothing.
		paths = slices.DeleteFunc(slices.Clone(paths), func(v value) bool {
			return v.picks == nil && (!v.known() || !strings.ContainsAny(v.text, "*:") && g.isMissing(g.absolute(v.text)) || g.work == nil && v.text != ".")
		})
		if len(paths) > 0 {
			g.discard(paths, (*work).tracked)
		}
	}
}

func (g gitCall) add() {
	if g.work != nil && (g.flags.has("-A --all") && len(g.operands) == 0 || g.dir == g.work.top && joined(g.operands).text == ".") {
		g.work.added = true
	}
	for _, file := range g.operands {
		if g.flags.has("-f --force") {
			g.read(file)
		}
	}
}

func (g gitCall) stash() {
	verb := "push"
	if len(g.operands) > 0 {
		verb = g.operands[0].text
	}
	switch w := g.work; {
	case verb == "clear", verb == "drop" && w == nil:
		g.flag(dropStash, "")
	case w == nil:
	case verb == "push" && len(g.operands) < 2 && !g.flags.has("-k --keep-index -p --patch"), verb == "save":
		w.stashed, w.later = true, append(w.later, g.flags.has("-u -a --include-untracked --all"))
		w.stashedIgnored = g.flags.has("-a --all")
	case verb == "apply" || verb == "pop":
		w.stashedIgnored = false
		w.applied, w.stashed, w.later, w.asked = verb == "apply", false, nil, false
	case verb != "drop" || w.applied:
	case w.stashed:
		g.flag(dropStash, "the one that this command makes")
	case w.open() == nil:
		g.flag(dropStash, "")
	default:
		if files, err := w.repo.OnlyInStash(cmp.Or(command{args: g.operands}.word(1), "stash@{0}")); err != nil || len(files) > 0 {
			g.flag(dropStash, "", files...).because("it is in no commit", 15)
		}
	}
}

func (g gitCall) skipsHooks() {
	// git history fixup commits what is staged, and runs no hook.
	fixesUp := g.name == "history" && command{args: g.operands}.word(0) == "fixup"
	if (!fixesUp && !oneOf("commit push merge pull rebase am cherry-pick revert", g.name)) || g.flags.has("--dry-run") {
		return
	}
	skips := fixesUp || g.flags.has("--no-verify") || (g.name == "commit" && g.flags.has("-n"))
	for name, setting := range g.exported {
		skips = skips || oneOf("HUSKY LEFTHOOK", name) && oneOf("0 false", setting) || name == "git core.hookspath" ||
			oneOf("SKIP HUSKY_SKIP_HOOKS LEFTHOOK_EXCLUDE OVERCOMMIT_DISABLE SKIP_SIMPLE_GIT_HOOKS", name) && setting != "" ||
			strings.HasPrefix(name, "GIT_CONFIG_") && strings.Contains(strings.ToLower(setting), "core.hookspath")
	}
	// A temporary folder that is no repository yet has no gate to get round.
	if skips && (!g.isTemporary(g.dir) || g.work != nil || g.name == "push") {
		g.flag(skipHooks, "")
	}
}

func (g gitCall) config() {
	words := command{args: g.operands}
	if oneOf("set unset", words.word(0)) {
		words.args = append(words.args[1:len(words.args):len(words.args)], value{})
	}
	key := strings.ToLower(words.word(0))
	if g.name == "config" && matchesOne("core.hookspath rein.* hook.*", key) && !g.flags.has("--get --get-all") && (len(words.args) > 1 || g.flags.has("--unset --unset-all -h")) {
		g.flag(removeHooks, words.word(0))
	}
}
