package affected

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"rein/internal/disk"
)

// pytestConfigs are in the order in which pytest prefers them.
var pytestConfigs = []struct{ name, section string }{
	{"pytest.toml", ""}, {".pytest.toml", ""}, {"pytest.ini", ""}, {".pytest.ini", ""},
	{"pyproject.toml", ""}, {"tox.ini", "[pytest]"}, {"setup.cfg", "[tool:pytest]"},
}

// pytestSettings are what the command and pytest's configuration say.
type pytestSettings struct {
	patterns []string // python_files
	words    []string // of the command, its variables, addopts and testpaths
}

func (t tree) pytestSettings(c call) (s pytestSettings, err error) {
	var nearest *pytestConfig
	for _, dir := range upward(t.Dir) {
		for _, candidate := range pytestConfigs {
			if file := path.Join(dir, candidate.name); t.has(file) {
				source, err := t.read(file)
				if err != nil {
					return s, err
				}
				if containsAny(source, "pytest11", "DJANGO_SETTINGS_MODULE") {
					return s, doubtf("%s has pytest load code that no test imports", file)
				}
				if nearest == nil && strings.Contains(source, candidate.section) {
					if nearest, err = parsePytestConfig(file, source); err != nil {
						return s, err
					}
				}
			}
		}
	}
	config := cmp.Or(nearest, &pytestConfig{})
	s.patterns = config.PythonFiles
	if len(s.patterns) == 0 {
		s.patterns = []string{"test_*.py", "*_test.py"}
	}
	s.words = slices.Concat(c.args, settingWords(c.head), config.Addopts, config.Testpaths)
	for _, variable := range t.Env {
		if containsAny(variable, "PYTEST_ADDOPTS=", "PYTEST_PLUGINS=", "DJANGO_SETTINGS_MODULE=") {
			s.words = append(s.words, settingWords(variable)...)
		}
	}
	for _, word := range s.words {
		for _, prefix := range []string{"--doctest", "--pyargs", "--ds", "-c", "--config-file", "@", "PYTEST_PLUGINS", "DJANGO_SETTINGS_MODULE"} {
			if strings.HasPrefix(word, prefix) || strings.Contains(word, "python_files") {
				return s, doubtf("%s changes what pytest loads", word)
			}
		}
	}
	// Given a folder, pytest looks there first for its configuration.
	for _, file := range t.Files {
		if path.Base(file) == "manage.py" && disk.Holds(t.Dir, file) {
			return s, doubt("Django loads code that no test imports")
		}
		for _, candidate := range pytestConfigs {
			if path.Base(file) == candidate.name && path.Dir(file) != t.Dir && disk.Holds(t.Dir, file) {
				if source, err := t.read(file); err != nil || containsAny(source, "python_files", "--doctest") {
					return s, doubtf("%s may change what pytest loads", file)
				}
			}
		}
	}
	return s, nil
}

func settingWords(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"',=", r) })
}

// collects reports whether pytest may look for tests in a file.
func (s pytestSettings) collects(file string) bool {
	return slices.ContainsFunc(s.patterns, func(pattern string) bool {
		ok, err := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), path.Base(file))
		return ok || err != nil
	})
}

// names reports whether the command names a file, which pytest runs whatever it is called.
func (s pytestSettings) names(file string) bool {
	return slices.ContainsFunc(s.words, func(word string) bool {
		word, _, _ = strings.Cut(word, "::")
		ok, _ := path.Match(path.Base(word), path.Base(file))
		return ok && path.Ext(word) == ".py"
	})
}

func (t tree) narrowPytest(c call) (string, error) {
	settings, err := t.pytestSettings(c)
	if err != nil {
		return "", err
	}
	if slices.Contains(c.args, "--") {
		return "", doubt("pytest takes no option after --")
	}
	for _, pattern := range settings.patterns {
		if strings.Contains(pattern, "/") {
			return "", doubtf("python_files names a folder: %s", pattern)
		}
	}
	reached, err := t.reachPython(settings)
	if err != nil {
		return "", err
	}
	var patterns []string
	var named bool
	// Patterns are split as by a shell, then matched against the end of a path.
	escape := strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")
	for _, file := range t.Files {
		if !reached[file] || path.Ext(file) != ".py" {
			continue
		}
		named = named || settings.names(file)
		if settings.collects(file) {
			patterns = append(patterns, quote(escape.Replace(file)))
		}
	}
	if len(patterns) == 0 && !named {
		return "", nil
	}
	// Files given as arguments would override testpaths, --ignore and the
	// command's own paths. Narrowing python_files leaves those in force.
	args := append(slices.Clone(c.args), "-o", "python_files="+strings.Join(patterns, " "))
	if slices.ContainsFunc(settings.words, func(word string) bool { return strings.HasPrefix(word, "--cov") }) {
		args = append(args, "--cov-fail-under=0")
	}
	// pytest exits with 5 when its own settings leave none of these tests.
	return c.with(args...) + " || { s=$?; [ $s = 5 ] || exit $s; }", nil
}
