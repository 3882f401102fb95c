package clean

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"rein/internal/generated"
	"rein/internal/text"
)

const (
	// usualSettings and sources are what a check often needs without naming it.
	usualSettings = ".env .env.test .env.local .env.test.local .env.* *.env local_settings.py local.properties master.key database.yml"
	sources       = "*.go *.rs *.py *.ts *.tsx *.java *.kt *.cs *.c *.cc *.cpp *.h *.rb *.php *.ex *.swift *.dart"
	secrets       = ".env* *secret* *credential* *token* *key* *.local* *.pem *.p12 *.pfx *.jks *.tfvars id_* .*rc *.db *.sqlite*"

	// Suspects looks at this many paths, the nearest to the top first.
	maxCandidates = 20_000
)

// A Suspect is a file or a folder of the work tree whose absence may have failed a check.
type Suspect struct {
	Path      string
	Mentioned bool // by the check's output
}

// MayBeSecret goes by the name.
func (s Suspect) MayBeSecret() bool {
	return text.Matches(usualSettings+" "+secrets, strings.ToLower(path.Base(s.Path)))
}

// Suspects lists, the likeliest first, what a check with that output may have missed in the checkout.
func (e Extras) Suspects(output string) (suspects []Suspect) {
	candidates := e.candidates()
	for _, name := range e.mentioned(output, candidates) {
		suspects = append(suspects, Suspect{name, true})
	}
	for pattern := range strings.FieldsSeq(usualSettings + " " + sources) {
		for _, name := range candidates {
			if matched, _ := path.Match(pattern, path.Base(name)); matched && !generated.WhenIgnored(path.Dir(name)+"/") {
				suspects = append(suspects, Suspect{Path: name})
			}
		}
	}
	return suspects
}

// candidates lists what was left out of the checkout, with what is inside the folders.
func (e Extras) candidates() []string {
	names := slices.Clone(e.Left)
	for i := 0; i < len(names) && len(names) < maxCandidates; i++ {
		full := filepath.Join(e.top, names[i])
		if !isRealFolder(full) {
			continue
		}
		entries, _ := os.ReadDir(full)
		for _, inner := range entries {
			if name := names[i] + "/" + inner.Name(); inner.Name() != ".git" && !e.Allows(name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// mentioned returns the candidates that the output names by their whole path, and then those that it names by its end.
func (e Extras) mentioned(output string, candidates []string) []string {
	inTree := map[string]bool{}
	for _, file := range e.contents.Files {
		inTree[path.Base(file)], inTree[withoutExtension(path.Base(file))] = true, true
	}
	byPath, byEnd := map[string]string{}, map[string]string{}
	for _, name := range slices.Backward(candidates) {
		for _, form := range []string{withoutExtension(name), name} {
			byPath[form] = name
			for _, end := range ends(form) {
				if !inTree[end] {
					byEnd[end] = name
				}
			}
		}
	}
	var whole, partial []string
	for _, name := range namesIn(output) {
		if found, ok := byEnd[name]; ok {
			partial = append(partial, found)
		}
		for _, end := range ends(name) {
			if e.contents.Has(end) {
				break
			}
			if found, ok := byPath[end]; ok {
				whole = append(whole, found)
				break
			}
		}
	}
	// A file says more than the folder that holds it.
	slices.SortStableFunc(whole, func(a, b string) int { return strings.Count(b, "/") - strings.Count(a, "/") })
	return append(whole, partial...)
}

// namesIn returns the words that may name a file or a module, each once and as a relative path.
// A plain word, such as "build", counts only in quotes or before a colon.
func namesIn(output string) (names []string) {
	seen := map[string]bool{"": true}
	endsWord := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("()[]{}<>,;=", r) }
	for _, word := range strings.FieldsFunc(output, endsWord) {
		if !strings.ContainsAny(strings.TrimRight(word, "."), "./:'\"`‘") {
			continue
		}
		for name := range strings.FieldsFuncSeq(word, func(r rune) bool { return strings.ContainsRune(":'\"`‘’", r) }) {
			name = strings.TrimRight(name, "./")
			for _, form := range []string{name, strings.ReplaceAll(name, ".", "/")} {
				if form = strings.TrimLeft(path.Clean("/"+form), "/@~"); !seen[form] {
					seen[form], names = true, append(names, form)
				}
				if strings.Contains(name, "/") || strings.HasPrefix(name, ".") {
					break
				}
			}
		}
	}
	return names
}

// ends returns a path, and what remains of it as each folder is taken from its start.
func ends(name string) (all []string) {
	for found := true; found; _, name, found = strings.Cut(name, "/") {
		all = append(all, name)
	}
	return all
}

func withoutExtension(name string) string {
	if extension := path.Ext(name); extension != path.Base(name) {
		return strings.TrimSuffix(name, extension)
	}
	return name
}
