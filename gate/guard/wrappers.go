package guard

import (
	"slices"
	"strings"
)

// launchers run the command that follows their own words.
var launchers = []struct {
	programs string
	verb     string // the words that must come first, if any
	valued   string // the flags that take a value
	skip     int    // operands before the command
}{
	{"sudo doas pkexec", "", "-u -g -h -p -C -D -R -T -U --user --group", 0},
	{"nohup exec setsid time gtime nocorrect rlwrap valgrind proxychains proxychains4 torsocks xvfb-run dbus-run-session eatmydata arch unbuffer caffeinate chronic busybox toybox noglob fakeroot shx", "", "-a -f -o", 0},
	{"nice ionice stdbuf strace ltrace taskset chrt", "", "-n -c -o -e -i", 0},
	{"unshare nsenter setpriv prlimit numactl firejail", "", "-t -S -G --target --reuid --regid", 0},
	{"gosu su-exec setuidgid", "", "", 1},
	{"entr", "", "", 0},
	{"watchexec", "", "-e -w -i -f", 0},
	{"pixi devbox", "run", "-e", 0},
	{"systemd-run screen sshpass", "", "-p -u -f -S --unit --property", 0},
	{"timeout gtimeout", "", "-k -s --kill-after --signal", 1},
	{"flock chroot", "", "-w -E", 1},
	{"npx bunx pnpx uvx", "", "-p --package --from --with", 0},
	{"npm pnpm yarn bun", "exec dlx x", "-p --package -w --workspace --filter -F -C", 0},
	{"uv poetry pipenv pdm hatch rye pipx conda mamba micromamba doppler op infisical railway", "run", "--with --project --python -p -n --name --env-file --config -c -e", 0},
	{"bundle mise asdf rbenv pyenv", "exec x", "", 0},
	{"direnv aws-vault", "exec", "", 1},
	{"dotenv", "", "-e -f -c", 0},
}

// carriers take shell code as a flag's value.
var carriers = []struct {
	programs string
	verb     string // a word that must be among its arguments, if any
	flags    string
	place    place
}{
	{"su runuser script sg", "", "-c --command", here},
	{"nodemon", "", "-x --exec", here},
	{"nix-shell", "", "--run --command", here},
	{"gcloud vagrant fly flyctl", "ssh", "-c -C --command", elsewhere},
	{"ansible", "", "-a --args", elsewhere},
}

// carried follows the code that a program is given to run.
func (s *scope) carried(c command) {
	for _, row := range carriers {
		if !oneOf(row.programs, c.name) || row.verb != "" && !slices.ContainsFunc(c.args, func(v value) bool { return v.text == row.verb }) {
			continue
		}
		sub := s.subshell()
		if row.place != here {
			sub = s.on(row.place)
		}
		sub.code(joined(c.values(row.flags)), c.stdin)
	}
}

// wrapper follows a command that runs another.
func (s *scope) wrapper(c command) (value, bool) {
	if startsAfresh(c) && !s.unmarked {
		s.unmarked = true
		defer func() { s.unmarked = false }()
	}
	s.carried(c)
	for _, l := range launchers {
		if !oneOf(l.programs, c.name) {
			continue
		}
		rest := c.afterFlags(l.valued)
		if l.verb != "" {
			if len(rest) == 0 || !oneOf(l.verb, rest[0].text) {
				continue
			}
			rest = command{args: rest[1:]}.afterFlags(l.valued)
		}
		if rest = rest[min(l.skip, len(rest)):]; len(rest) > 0 && rest[0].text == "--" {
			rest = rest[1:]
		}
		if oneOf("doppler infisical railway dotenv aws-vault", c.name) {
			s.secretsLoaded = "the secrets of " + c.name
		}
		switch {
		case c.name == "npx" && c.word(0) == "-c" && len(rest) > 0:
			return s.subshell().code(rest[0], c.stdin), true
		case len(rest) > 1 && rest[0].text == "-c":
			return s.subshell().code(rest[1], c.stdin), true
		case len(rest) == 0 && c.has("-s -i --shell --login") && oneOf("sudo doas", c.name):
			return s.subshell().code(c.stdin, unknownValue), true
		}
		return s.withAssignments(rest, c.stdin), true
	}
	switch c.name {
	case "command", "builtin":
		if oneOf("-v -V", c.word(0)) {
			return joined(c.args[1:]), true
		}
		return s.run(c.afterFlags(""), c.stdin), true
	case "env", "cross-env":
		return s.env(c), true
	case "xargs", "gxargs":
		return s.xargs(c), true
	case "parallel":
		return s.parallel(c), true
	case "concurrently", "hyperfine":
		_, scripts := c.parse("-n -c -w -r -m -M --names --warmup --runs --export-json --export-markdown")
		s.scripts(append(scripts, c.values("-p --prepare --cleanup --setup")...))
		return unknownValue, true
	case "nix", "runuser":
		if i := slices.IndexFunc(c.args, func(v value) bool { return v.text == "--" || (c.name == "nix" && oneOf("-c --command", v.text)) }); i >= 0 {
			return s.subshell().run(c.args[i+1:], c.stdin), true
		}
	case "watch":
		return s.subshell().code(joined(c.afterFlags("-n --interval")), unknownValue), true
	case "at", "batch":
		return s.subshell().code(c.stdin, unknownValue), true
	case "tmux":
		s.tmux(c)
		return unknownValue, true
	case "ssh":
		return s.ssh(c), true
	case "pnpm", "yarn", "bun":
		// These also run a package's program by its bare name.
		s.applyPacks(c)
		if rest := c.afterFlags("--filter -F -C --cwd"); len(rest) > 0 && !oneOf("rm remove unlink", rest[0].text) && c.name != "bun" {
			return s.run(rest, c.stdin), true
		}
	}
	return s.container(c)
}

func (s *scope) withAssignments(args []value, stdin value) value {
	sub := s.subshell()
	for ; len(args) > 0; args = args[1:] {
		name, setting, ok := strings.Cut(args[0].text, "=")
		if !ok || strings.Contains(name, "/") {
			break
		}
		sub.vars[name], sub.exported[name] = []value{args[0].with(setting)}, setting
	}
	return sub.run(args, stdin)
}

// scripts follows those of the texts that are shell code.
func (s *scope) scripts(texts []value) (out value) {
	for _, text := range texts {
		if text.typed || mayBeShell(strings.ReplaceAll(text.text, unknown, unknownVariable)) {
			out = out.plus(s.subshell().code(text, unknownValue))
		}
	}
	return out.perhaps()
}

// tmux follows the command of a new window, and the keys that are sent to one.
func (s *scope) tmux(c command) {
	rest := c.afterFlags("-L -S -f")
	if len(rest) == 0 {
		return
	}
	verb, own := rest[0].text, command{args: rest[1:]}
	switch {
	case matchesOne("new* split* run*", verb):
		input := c.stdin
		input.typed = input.typed && oneOf("new new-session", verb) && !own.has("-d")
		s.subshell().code(joined(own.afterFlags("-s -n -t -c -x -y -e -l")), input)
	case oneOf("send-keys send", verb):
		var keys value
		for _, key := range own.afterFlags("-t -N") {
			switch key.text {
			case "Enter", "C-m":
				key.text = "\n"
			case "Space":
				key.text = " "
			}
			keys = keys.plus(key)
		}
		s.scripts([]value{keys})
	}
}

func (s *scope) env(c command) value {
	const valued = "-u --unset -C --chdir -S --split-string"
	rest := c.afterFlags(valued)
	if len(rest) > 0 && rest[0].text == "-" { // the old spelling of -i
		c.args = slices.Concat(c.args[:len(c.args)-len(rest)], []value{{text: "-i"}}, rest[1:])
		rest = c.afterFlags(valued)
	}
	own := command{args: c.args[:len(c.args)-len(rest)]}
	sub := s.subshell()
	for _, dir := range own.values("-C --chdir") {
		sub.dir = sub.absolute(dir.text)
	}
	sub.unsets(own.values("-u --unset"))
	for _, name := range own.values("-u --unset") {
		sub.vars[name.text] = []value{unknownValue}
	}
	if own.has("-i --ignore-environment") {
		sub.emptied, sub.exported = true, map[string]string{}
	}
	runsNothing := len(own.values("-S")) == 0 && !slices.ContainsFunc(rest, func(v value) bool { return !strings.Contains(v.text, "=") })
	if runsNothing && (own.has("-i --ignore-environment") || own.asksForHelp()) {
		return unknownValue
	} else if runsNothing {
		return sub.printEnvironment(nil)
	}
	return sub.withAssignments(append(joined(own.values("-S --split-string")).split(), rest...), c.stdin)
}

func (s *scope) ssh(c command) value {
	c.stdin = c.stdin.copied()
	rest := c.afterFlags("-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w")
	if remote := (command{args: rest[min(1, len(rest)):]}).afterFlags("-i -l -o -p -L -R"); len(remote) > 0 {
		return s.on(elsewhere).code(joined(remote), c.stdin)
	}
	// These start no shell, and neither does a forge's account.
	if len(rest) == 0 || c.has("-N -G -V -O -Q -W -n -f") || strings.HasPrefix(rest[0].text, "git@") {
		c.stdin.typed = false
	}
	return s.on(elsewhere).code(c.stdin, unknownValue)
}

const containerFlags = "-e --env -u --user -w --workdir -v --volume -p --publish --name --network --net --env-file --entrypoint --platform --mount " +
	"-f --file -n --namespace -c --container --context -H --host --project-name --profile -a --app -l --label"

// container follows a command into a container. Any other use of these tools is
// left to the packs.
func (s *scope) container(c command) (value, bool) {
	if !oneOf("docker podman nerdctl docker-compose podman-compose kubectl oc heroku", c.name) {
		return value{}, false
	}
	rest := c.afterFlags(containerFlags)
	if len(rest) > 0 && oneOf("compose container", rest[0].text) {
		rest = command{args: rest[1:]}.afterFlags(containerFlags)
	}
	if len(rest) == 0 || !oneOf("exec run", rest[0].text) {
		return value{}, false
	}
	after := command{args: rest[1:]}
	inner := after.afterFlags(containerFlags)
	if i := slices.IndexFunc(after.args, func(v value) bool { return v.text == "--" }); i >= 0 && oneOf("kubectl oc heroku", c.name) {
		inner = after.args[i+1:]
	} else if c.name != "heroku" {
		inner = inner[min(1, len(inner)):]
	}
	where := elsewhere
	mounts := command{args: after.args[:len(after.args)-len(inner)]}.values("-v --volume --mount")
	if rest[0].text == "run" && !slices.ContainsFunc(mounts, s.mountsOutside) {
		where = throwaway
	}
	own := command{args: after.args[:len(after.args)-len(inner)]}
	c.stdin.typed = c.stdin.typed && !own.has("-d --detach")
	sub := s.on(where)
	sub.mounted = own.has("-i --interactive") && slices.ContainsFunc(mounts, func(v value) bool { return !matchesOne("*:ro *readonly*", v.text) })
	if len(inner) == 0 && (where == elsewhere || sub.mounted) && own.has("-i --interactive") {
		s.code(c.stdin, unknownValue) // the image's own command is often a shell
	}
	if len(inner) == 1 {
		inner = inner[0].split()
	}
	return sub.withAssignments(inner, c.stdin).perhaps(), true
}

// mountsOutside reports whether a mount gives a container more than the project.
func (s *scope) mountsOutside(mount value) bool {
	source, _, _ := strings.Cut(mount.text, ":")
	_, inProject := under(s.project, s.absolute(source))
	return !strings.HasSuffix(mount.text, ":ro") && (!inProject || !strings.ContainsAny(source, "/."))
}

// interpreter follows a shell, or another language's one-liner.
func (s *scope) interpreter(c command) (value, bool) {
	if !oneOf("sh bash rbash zsh dash ksh mksh ash yash csh tcsh fish nu xonsh elvish", c.name) {
		return s.oneLiner(c)
	}
	const valued = "-o -O --rcfile --init-file"
	// An option that is switched off, as in +x, is no script's name.
	for strings.HasPrefix(c.word(0), "+") {
		skip := 1
		if oneOf("+o +O", c.word(0)) {
			skip = 2
		}
		c.args = c.args[min(skip, len(c.args)):]
	}
	rest := c.afterFlags(valued)
	own, sub := command{args: c.args[:len(c.args)-len(rest)]}, s.subshell()
	sub.tracing = false
	sub.setTracing(own)
	switch {
	case own.has("-n --version --help"):
		return unknownValue, true
	case own.has("-c") && len(rest) > 0:
		sub.params = rest[min(2, len(rest)):]
		return sub.code(rest[0], c.stdin), true
	case len(rest) == 0 || own.has("-s") || isStandardInput(rest[0].text):
		return sub.code(c.stdin, unknownValue), true
	default:
		sub.params = rest[1:]
		return sub.code(s.content(rest[0]), c.stdin), true
	}
}
