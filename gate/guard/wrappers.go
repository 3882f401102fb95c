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
	{"nohup exec builtin setsid time unbuffer caffeinate chronic busybox noglob fakeroot shx", "", "-a -f -o", 0},
	{"nice ionice stdbuf strace ltrace taskset chrt", "", "-n -c -o -e -i", 0},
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
	{"su runuser script", "", "-c --command", here},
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
		switch {
		case c.name == "npx" && c.word(0) == "-c" && len(rest) > 0:
			return s.subshell().code(rest[0], c.stdin), true
		case len(rest) > 1 && rest[0].text == "-c":
			return s.subshell().code(rest[1], c.stdin), true
		case len(rest) == 0 && c.has("-s -i") && c.name == "sudo":
			return s.subshell().code(c.stdin, unknownValue), true
		}
		return s.withAssignments(rest, c.stdin), true
	}
	switch c.name {
	case "command":
		if oneOf("-v -V", c.word(0)) {
			return joined(c.args[1:]), true
		}
		return s.run(c.afterFlags(""), c.stdin), true
	case "env", "cross-env":
		return s.env(c), true
	case "xargs", "parallel":
		return s.xargs(c), true
	case "watch":
		return s.subshell().code(joined(c.afterFlags("-n --interval")), unknownValue), true
	case "at", "batch":
		return s.subshell().code(c.stdin, unknownValue), true
	case "tmux":
		if len(c.args) > 0 && matchesOne("new* split* run*", c.word(0)) {
			s.subshell().code(joined(command{args: c.args[1:]}.afterFlags("-s -n -t -c -x -y -e -l")), unknownValue)
		}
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

func (s *scope) env(c command) value {
	const valued = "-u --unset -C --chdir -S --split-string"
	rest := c.afterFlags(valued)
	own := command{args: c.args[:len(c.args)-len(rest)]}
	sub := s.subshell()
	for _, dir := range own.values("-C --chdir") {
		sub.dir = sub.absolute(dir.text)
	}
	if len(rest) == 0 && len(own.values("-S")) == 0 {
		return s.printEnvironment(nil)
	}
	return sub.withAssignments(append(joined(own.values("-S --split-string")).split(), rest...), c.stdin)
}

func (s *scope) xargs(c command) value {
	const valued = "-I -n -P -L -d -s -E -a -j --max-args --max-procs --delimiter"
	rest := c.afterFlags(valued)
	own := command{args: c.args[:len(c.args)-len(rest)]}
	items := c.stdin.split()
	if i := slices.IndexFunc(rest, func(v value) bool { return v.text == ":::" }); i >= 0 {
		rest, items = rest[:i], rest[i+1:]
	}
	if len(items) == 0 || len(items) > 200 {
		items = []value{c.stdin.filtered()}
	}
	marker := "{}"
	if given := own.values("-I"); len(given) > 0 && given[0].text != "" {
		marker = given[0].text
	}
	s.forEach(rest, marker, items)
	return unknownValue
}

// forEach runs a command with the items in place of the marker, or after its words.
func (s *scope) forEach(args []value, marker string, items []value) {
	if !slices.ContainsFunc(args, func(v value) bool { return strings.Contains(v.text, marker) }) {
		s.subshell().run(slices.Concat(args, items), unknownValue)
		return
	}
	for _, item := range items {
		sub, filled := s.subshell(), slices.Clone(args)
		// Inside shell code, the item goes by a name that keeps what is known of it.
		sub.vars[strings.Trim(unknownVariable, "${}")] = []value{item}
		for i, arg := range filled {
			if before, after, ok := strings.Cut(arg.text, marker); ok {
				filled[i] = value{text: before}.plus(item).plus(value{text: strings.ReplaceAll(after, marker, item.text)})
			}
		}
		sub.run(filled, unknownValue)
	}
}

func (s *scope) ssh(c command) value {
	rest := c.afterFlags("-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w")
	if len(rest) > 1 {
		rest = command{args: rest[1:]}.afterFlags("-i -l -o -p")
		return s.on(elsewhere).code(joined(rest), c.stdin)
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
	if len(inner) == 1 {
		inner = inner[0].split()
	}
	return s.on(where).withAssignments(inner, c.stdin).filtered(), true
}

// mountsOutside reports whether a mount gives a container more than the project.
func (s *scope) mountsOutside(mount value) bool {
	source, _, _ := strings.Cut(mount.text, ":")
	_, inProject := under(s.project, s.absolute(source))
	return !strings.HasSuffix(mount.text, ":ro") && (!inProject || !strings.ContainsAny(source, "/."))
}

// interpreter follows a shell, or another language's one-liner.
func (s *scope) interpreter(c command) (value, bool) {
	if !oneOf("sh bash zsh dash ksh ash fish", c.name) {
		return s.oneLiner(c)
	}
	const valued = "-o -O --rcfile --init-file"
	rest := c.afterFlags(valued)
	own, sub := command{args: c.args[:len(c.args)-len(rest)]}, s.subshell()
	switch {
	case own.has("-n --version --help"):
		return unknownValue, true
	case own.has("-c") && len(rest) > 0:
		sub.params = rest[min(2, len(rest)):]
		return sub.code(rest[0], c.stdin), true
	case len(rest) == 0 || own.has("-s") || oneOf("- /dev/stdin", rest[0].text):
		return sub.code(c.stdin, unknownValue), true
	default:
		sub.params = rest[1:]
		return sub.code(s.content(rest[0]), c.stdin), true
	}
}
