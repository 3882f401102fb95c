package guard

import (
	"slices"
	"strings"
)

const gitGlobalOptions = "-C -c --git-dir --work-tree --namespace --config-env"

// gitOptions lists, for each subcommand, the options that decide a verdict. Git takes any
// start of a long option that fits no other. One that fits several is an error, so
// which of them the guard takes does not matter.
var gitOptions = []struct {
	subcommands string
	long        string
	valued      string // those, long or short, that take a value
}{
	{"reset", "--hard --merge --keep --recurse-submodules --pathspec-from-file", "--pathspec-from-file"},
	{"checkout", "--force --patch --ours --theirs --merge --orphan --track --detach --recurse-submodules --pathspec-from-file", "-b -B --orphan --pathspec-from-file"},
	{"switch", "--force --force-create --discard-changes --merge --orphan --create --detach --recurse-submodules", "-c -C --create --force-create --orphan"},
	{"restore", "--staged --worktree --source --patch --ours --theirs --merge --recurse-submodules --pathspec-from-file", "-s --source --pathspec-from-file"},
	{"checkout-index", "--force --all --stdin --prefix", "--prefix"},
	{"read-tree", "--reset --dry-run", ""},
	{"clean", "--force --dry-run --no-dry-run --interactive --exclude", "-e --exclude"},
	{"rm", "--force --cached --dry-run --no-dry-run --pathspec-from-file", "--pathspec-from-file"},
	{"mv add", "--force --all --dry-run --no-dry-run", ""},
	{"apply", "--reverse --check --cached", ""},
	{"branch", "--delete --force --remotes --move --copy", ""},
	{"push", "--force --force-with-lease --delete --mirror --prune --all --dry-run --no-dry-run --no-verify --push-option --repo",
		"-o --push-option --repo --receive-pack --exec"},
	{"commit merge", "--all --dry-run --no-dry-run --no-verify --message --file", "-m -F -C -c -t --message --file --author --date --trailer --fixup --squash"},
	{"fetch pull rebase am cherry-pick revert", "--force --no-verify --exec", "--exec"},
	{"stash", "--all --include-untracked --keep-index --patch --message", "-m --message"},
	{"tag notes", "--ref --message --file", "-m -F -C -c --message --file --ref"},
	{"worktree", "--force", "-b -B"},
	{"gc prune reflog", "--prune --dry-run --no-dry-run", ""},
	{"update-ref symbolic-ref refs", "--stdin --delete --no-reflog --dry-run --message", "-m --message"},
	{"history", "--dry-run --no-dry-run", ""},
	{"config", "--unset --unset-all --get --get-all --global --system", ""},
	{"init clone", "--bare", "-b -o -c --branch --initial-branch --origin --config --depth --filter --template --reference --object-format"},
	{"archive", "--output --prefix --format", "-o --output --prefix --format"},
}

// readOptions writes each abbreviated option in full, and separates flags from operands.
// It reports whether git would only print its usage.
func (g *gitCall) readOptions() (usage bool) {
	var long, valued string
	for _, row := range gitOptions {
		if oneOf(row.subcommands, g.name) {
			long, valued = row.long, row.valued
		}
	}
	g.args = slices.Clone(g.args)
	for i := 0; i < len(g.args) && g.word(i) != "--"; i++ {
		g.args[i].text = spelledOut(g.word(i), long)
		if oneOf(valued, g.word(i)) {
			i++
		}
	}
	g.flags, g.operands = g.parse(valued)
	if g.flags.has("--no-dry-run") {
		isRehearsal := func(v value) bool { return v.text == "--dry-run" || v.text == "-n" && g.name != "commit" }
		g.args, g.flags.args = slices.DeleteFunc(g.args, isRehearsal), slices.DeleteFunc(g.flags.args, isRehearsal)
	}
	for _, list := range g.values("--pathspec-from-file") {
		g.operands = append(g.operands, g.pathspecsIn(list)...)
	}
	isHelp := func(v value) bool { return oneOf("-h --help --help-all", v.text) }
	// git config takes what follows a key for its value.
	if long == "" || g.name == "config" {
		return len(g.args) > 0 && isHelp(g.args[0])
	}
	return slices.ContainsFunc(g.flags.args, isHelp) || (g.name == "clean" && g.flags.has("-h"))
}

func spelledOut(word, options string) string {
	name, _, _ := strings.Cut(word, "=")
	if len(name) < 3 || !strings.HasPrefix(name, "--") || oneOf(options, name) {
		return word
	}
	for option := range strings.FieldsSeq(options) {
		if strings.HasPrefix(option, name) {
			return option + word[len(name):]
		}
	}
	return word
}

// pathspecsIn returns the lines of a file. Where they cannot be told, it returns a pathspec for all files.
func (g gitCall) pathspecsIn(file value) []value {
	list := g.stdin
	if file.text != "-" {
		list = g.content(file)
	}
	if lines := g.lines(list); len(lines) > 0 && lines[0].known() {
		return lines
	}
	return []value{{text: ":/"}}
}
