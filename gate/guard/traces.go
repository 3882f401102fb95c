package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rein/internal/disk"
	"rein/internal/text"
)

// setTracing follows the options of set that switch the shell's trace on and off.
func (s *scope) setTracing(c command) {
	for i, arg := range c.args {
		if arg.text == "--" {
			return
		}
		isOption := matchesOne("-* +*", arg.text) && !strings.HasPrefix(arg.text, "--")
		if isOption && (strings.Contains(arg.text, "x") || c.word(i+1) == "xtrace") {
			s.tracing = arg.text[0] == '-'
		}
	}
}

// trace judges words that the shell prints if set -x is on.
func (s *scope) trace(words ...value) {
	if s.tracing && slices.ContainsFunc(words, value.showsSecret) {
		s.flag(printSecret, "set -x shows it").safer = "set +x"
	}
}

// noteVerboseRequest notes the secrets that curl and wget print of their own request.
func (s *scope) noteVerboseRequest(c command) {
	isVerbose := (c.name == "curl" && c.has("-v --verbose")) || (c.name == "wget" && c.has("-d --debug"))
	tracesAll := slices.ContainsFunc(c.values("--trace --trace-ascii"), func(v value) bool { return oneOf("- %", v.text) || isStandardOutput(v.text) })
	if !isVerbose && !tracesAll {
		return
	}
	show := func(start string, v value) {
		if v.exposes == secret {
			s.stderr = joinLeaks(s.stderr, []leak{{line: start + strings.ReplaceAll(v.text, unknown, standIn), secret: standIn, exact: true}})
		}
	}
	for _, header := range c.values("-H --header") {
		show("> ", header)
	}
	for _, login := range c.values("-u --user --oauth2-bearer -b --cookie") {
		show("> Authorization: ", login)
	}
	for _, arg := range c.args {
		if tracesAll || strings.Contains(arg.text, "://") {
			show("> GET ", arg)
		}
	}
}

// redirectErrors takes the secrets that a statement has printed as errors. It returns
// those that join its output, and those that stay errors.
func redirectErrors(redirects []*syntax.Redirect, leaks []leak) (output, errs []leak) {
	outputLeft := false
	for _, r := range redirects {
		ofErrors := r.N != nil && r.N.Value == "2"
		toFile := r.Op == syntax.RdrOut || r.Op == syntax.AppOut
		switch {
		case ofErrors && r.Op == syntax.DplOut && !outputLeft:
			return leaks, nil
		case ofErrors, r.Op == syntax.RdrAll, r.Op == syntax.AppAll:
			return nil, nil
		case toFile:
			outputLeft = true
		}
	}
	return nil, leaks
}

// listsEnvironments knows BSD's option e of ps, which has no dash, and -E on macOS.
func listsEnvironments(c command) bool {
	for i, arg := range c.args {
		isOptions := i == 0 || strings.Trim(arg.text, "auxwe") == ""
		if arg.text == "-E" || (isOptions && !isFlag(arg.text) && strings.Contains(arg.text, "e") && !oneOf("-u -U -C", c.word(i-1))) {
			return true
		}
	}
	return false
}

// composeConfig returns what docker compose config prints, if that holds secrets of the project's .env.
func (s *scope) composeConfig(c command) (value, bool) {
	if s.place != here || !oneOf(dockers+" docker-compose podman-compose", c.name) {
		return value{}, false
	}
	flags, words := c.parse("-f --file -p --project-name --profile --env-file --project-directory --format --context -o --output")
	verb := joined(words).text + " "
	if strings.HasSuffix(c.name, "-compose") {
		verb = "compose " + verb
	}
	if !strings.HasPrefix(verb, "compose config ") && !strings.HasPrefix(verb, "compose convert ") {
		return value{}, false
	}
	if flags.has("-q --quiet --services --volumes --networks --images --profiles --hash -o --output") {
		return value{}, false
	}
	read := func(files []value) (all string) {
		for _, file := range files {
			all += text.Decode([]byte(disk.Start(s.absolute(file.text), maxList))) + "\n"
		}
		return strings.TrimSpace(all)
	}
	files := c.values("-f --file")
	if len(files) == 0 {
		files = s.expanded([]value{{text: "*compose*.y*ml", glob: true}})
	}
	settings := c.values("--env-file")
	if len(settings) == 0 && len(files) > 0 {
		settings = []value{{text: filepath.Join(filepath.Dir(files[0].text), ".env")}}
	}
	services := read(files)
	takesAll := services == "" || (strings.Contains(services, "env_file") && !flags.has("--no-env-resolution"))
	out := value{text: unknown, exposes: secret}
	for line := range strings.Lines(read(settings)) {
		name, setting, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		isUsed := takesAll || (strings.Contains(services, name) && !flags.has("--no-interpolate"))
		if isUsed && name != "" && name[0] != '#' && holdsSecret(name, strings.Trim(setting, `"'`)) {
			out.leaks = joinLeaks(out.leaks, []leak{{line: "      " + name + ": " + standIn, secret: standIn, exact: true}})
		}
	}
	return out, len(out.leaks) > 0
}
