package guard

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// selecting returns the output of a search for the names, or for anything, under the roots.
func (s *scope) selecting(roots []value, names []string) value {
	if len(roots) == 0 {
		roots = []value{{text: "."}}
	}
	found := &selection{}
	for _, root := range roots {
		if root.picks != nil {
			found.roots = append(found.roots, root.picks.roots...)
			continue
		}
		for _, path := range s.matches(root) {
			found.roots = append(found.roots, s.real(path))
		}
	}
	if len(names) > 0 {
		found.picks = named(names, true)
		found.ofKeys = slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, ".pem") })
		found.junk = !slices.ContainsFunc(names, func(name string) bool { return !isJunk(name) || strings.HasSuffix(name, ".log") })
	}
	return value{text: unknown, picks: found}
}

func (s *scope) listing(c command, operands []value) value {
	out := s.selecting(operands, nil)
	if !c.has("-a -A -d") && !slices.ContainsFunc(operands, func(v value) bool { return v.glob }) {
		out.picks.picks = func(root, file string) bool { return !strings.HasPrefix(file, root+"/.") }
	}
	return out
}

// find follows find's roots, its -name, -path and -maxdepth tests, and its actions. Other
// tests can only pick fewer files, so they are left out.
func (s *scope) find(c command) value {
	args := c.args
	for len(args) > 0 && oneOf("-H -L -P -E -x", args[0].text) {
		args = args[1:]
	}
	n := slices.IndexFunc(args, func(v value) bool { return isFlag(v.text) || v.text == "(" || v.text == "!" })
	if n < 0 {
		n = len(args)
	}
	roots, tests := args[:n], command{args: args[n:]}
	var names, spared []string
	pruned, wide, branchNamed, onlyEmpty := false, false, false, false
	selected := func() value {
		out := s.selecting(roots, names)
		if wide || !branchNamed {
			out = s.selecting(roots, nil)
		}
		if picks, skip := out.picks.picks, named(spared, true); len(spared) > 0 {
			out.picks.picks = func(root, file string) bool { return !skip(root, file) && (picks == nil || picks(root, file)) }
		}
		out.picks.junk = out.picks.junk || onlyEmpty
		hasExtensions := branchNamed && !wide && !slices.ContainsFunc(names, func(name string) bool { return !strings.HasPrefix(name, "*.") })
		out.picks.onlyFiles = tests.after("-type") == "f" || (hasExtensions && tests.after("-type") == "")
		if depth, err := strconv.Atoi(tests.after("-maxdepth")); err == nil && depth >= 0 {
			out.picks.limitTo(depth)
		}
		return out
	}
	for i := 0; i < len(tests.args); i++ {
		switch test := tests.word(i); test {
		case "-name", "-iname", "-path", "-ipath", "-wholename":
			if i++; oneOf("! -not", tests.word(i-2)) {
				spared = append(spared, tests.word(i))
			} else {
				names, branchNamed = append(names, tests.word(i)), true
			}
		case "-prune":
			pruned = true
		case "-o", "-or":
			if pruned {
				spared, names = append(spared, names...), nil
			}
			wide, branchNamed, pruned = wide || !branchNamed && !pruned, false, false
		case "-empty":
			onlyEmpty = true
		case "-delete":
			s.remove(selected(), true)
		case "-exec", "-execdir", "-ok", "-okdir":
			start := i + 1
			for i = start; i < len(tests.args) && !oneOf("; +", tests.word(i)); {
				i++
			}
			if start <= len(tests.args) && !strings.Contains(joined(tests.args[start:i]).text, "{}") {
				s.subshell().run(tests.args[start:i], c.stdin)
			} else if start <= len(tests.args) {
				s.forEach(tests.args[start:i], "{}", []value{s.withSecrets(selected(), names)}, c.stdin)
			}
		}
	}
	return s.withSecrets(selected(), names)
}

// limitTo makes a search look only so many levels below its roots.
func (found *selection) limitTo(depth int) {
	picks, onlyFiles := found.orAll(), found.onlyFiles
	found.picks = func(root, file string) bool {
		rel, _ := under(root, file)
		names := strings.Split(rel, "/")
		if len(names) <= depth || file == root {
			return picks(root, file)
		}
		return !onlyFiles && picks(root, filepath.Join(root, filepath.Join(names[:depth]...)))
	}
}

// withSecrets lets a search for a secret file stand for that file when it is read.
func (s *scope) withSecrets(found value, names []string) value {
	if i := slices.IndexFunc(names, func(name string) bool { return isSecretName(strings.TrimSuffix(name, "*")) }); i >= 0 {
		found.text = unknown + "/" + strings.TrimSuffix(names[i], "*")
	}
	return found
}

func (s *scope) fd(c command) value {
	own, action := c, []value(nil)
	if i := slices.IndexFunc(c.args, func(v value) bool { return oneOf("-x -X --exec --exec-batch", v.text) }); i >= 0 {
		own.args, action = c.args[:i], c.args[i+1:]
	}
	_, operands := own.parse("-e -t -d -E --extension --type --max-depth --exclude")
	var names []string
	for _, extension := range own.values("-e --extension") {
		names = append(names, "*."+extension.text)
	}
	if len(names) == 0 && len(operands) > 0 && !strings.ContainsAny(operands[0].text, `.*\^$[(|`) && operands[0].text != "" {
		names = []string{"*" + operands[0].text + "*"}
	}
	found := s.selecting(operands[min(1, len(operands)):], names)
	if len(action) > 0 {
		s.forEach(action, "{}", []value{found}, unknownValue)
	}
	return found
}
