package plan

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"rein/internal/config"
	"rein/internal/generated"
)

// sources are a repository's files, listed and read only when a question needs them.
type sources struct {
	top     string
	all     []string            // files and folders
	byStem  map[string][]string // the same, by name without the extension
	content map[string]string   // the text of all files that end in a suffix
	goTests []string
}

func (s *sources) files() []string {
	if s.byStem != nil {
		return s.all
	}
	s.byStem = map[string][]string{}
	_ = fs.WalkDir(os.DirFS(s.top), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && isToolFolder(d.Name()) {
			return fs.SkipDir
		}
		s.all, s.byStem[stem(name)] = append(s.all, name), append(s.byStem[stem(name)], name)
		return nil
	})
	return s.all
}

// isToolFolder says no to a plain venv, which may be a project's own package.
func isToolFolder(name string) bool {
	isHiddenEnvironment := strings.HasPrefix(name, ".") && generated.IsFolder(name, generated.Environment)
	return name == ".git" || isHiddenEnvironment || generated.IsFolder(name, generated.Packages, generated.Cache)
}

func (s *sources) hasStem(name string) bool {
	s.files()
	return len(s.byStem[name]) > 0
}

// has looks for a path from any folder, as the command may start in one.
func (s *sources) has(name string) bool {
	if _, err := os.Stat(filepath.Join(s.top, name)); err == nil {
		return true
	}
	return s.hasStem(stem(name)) && slices.ContainsFunc(s.byStem[stem(name)], func(file string) bool { return strings.HasSuffix(file, "/"+path.Clean(name)) })
}

func (s *sources) text(suffix string) string {
	if text, ok := s.content[suffix]; ok {
		return text
	}
	var all strings.Builder
	for _, name := range s.files() {
		if strings.HasSuffix(name, suffix) && (suffix != ".py" || strings.Contains(strings.ToLower(name), "test")) {
			data, _ := readRegular(filepath.Join(s.top, name))
			all.Write(data)
			all.WriteByte('\n')
		}
	}
	s.content[suffix] = all.String()
	return all.String()
}

// readRegular never waits on a pipe or a device.
func readRegular(file string) ([]byte, error) {
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return nil, Error(file + " is not a file")
	}
	return config.ReadFile(file)
}

func (s *sources) mentions(suffix, name string) bool { return strings.Contains(s.text(suffix), name) }

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func (s *sources) hasGoTest(selector string) bool {
	if s.goTests == nil {
		s.goTests = []string{}
		for line := range strings.Lines(s.text("_test.go")) {
			rest, ok := strings.CutPrefix(line, "func ")
			if name, _, _ := strings.Cut(rest, "("); ok && (strings.HasPrefix(name, "Test") || strings.HasPrefix(name, "Example") || strings.HasPrefix(name, "Fuzz")) {
				s.goTests = append(s.goTests, name)
			}
		}
		slices.Sort(s.goTests)
	}
	if _, found := slices.BinarySearch(s.goTests, strings.Trim(selector, "^$")); found {
		return true
	}
	pattern, err := regexp.Compile(selector)
	return err != nil || slices.ContainsFunc(s.goTests, pattern.MatchString)
}
