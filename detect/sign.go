package detect

import (
	"path"
	"slices"
	"strings"
)

// A sign is a file that shows something about a project. Letter case does not
// matter in a pattern or in a file's text.
type sign struct {
	files string // names or patterns, with spaces between; one is enough
	holds string // if set, the file must contain one of these texts, which have "|" between
}

// shows returns the file in dir that is the sign, or "".
func (t *tree) shows(dir string, s sign) string {
	for pattern := range strings.FieldsSeq(s.files) {
		for _, file := range t.glob(dir, pattern) {
			if s.holds == "" || containsAny(t.lowerText(file), strings.Split(strings.ToLower(s.holds), "|")...) {
				return file
			}
		}
	}
	return ""
}

func (t *tree) showsAny(dir string, signs []sign) bool {
	return slices.ContainsFunc(signs, func(s sign) bool { return t.shows(dir, s) != "" })
}

func (t *tree) showsAll(dir string, signs []sign) bool {
	return !slices.ContainsFunc(signs, func(s sign) bool { return t.shows(dir, s) == "" })
}

// lowerText is for searching: each line ends in one "\n", with no space before it.
// Dropping the zero bytes makes the ASCII in Visual Studio's UTF-16 files readable.
func (t *tree) lowerText(file string) string {
	data, _ := t.Read(file)
	var text strings.Builder
	for line := range strings.Lines(strings.ToLower(strings.ReplaceAll(string(data), "\x00", ""))) {
		text.WriteString(strings.TrimRight(line, " \t\r\n") + "\n")
	}
	return text.String()
}

// glob returns the files from dir down that a pattern matches, leaving out other people's code.
func (t *tree) glob(dir, pattern string) (files []string) {
	if !strings.Contains(pattern, "*") {
		file := path.Join(dir, pattern)
		if _, listed := slices.BinarySearch(t.Paths, file); listed {
			return []string{file}
		}
		if _, err := t.Read(file); err != nil {
			return nil
		}
		return []string{file}
	}
	among := t.under(dir)
	if !strings.Contains(pattern, "/") {
		among = t.children(dir)
	}
	ending := pattern[strings.LastIndexAny(pattern, "*/")+1:]
	parts := strings.Split(strings.ToLower(pattern), "/")
	for _, file := range among {
		if !strings.HasSuffix(file, ending) || passes(dir, folder(file), isForeign) {
			continue
		}
		if matches(parts, strings.Split(strings.ToLower(relative(dir, file)), "/")) {
			files = append(files, file)
		}
	}
	// The shortest name is the main one: Shop.sln, not Shop.Samples.sln.
	slices.SortStableFunc(files, func(a, b string) int { return len(a) - len(b) })
	return files
}
