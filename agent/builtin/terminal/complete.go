package terminal

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"rein/agent/builtin"
	"rein/internal/git"
	"rein/internal/text"
)

const maxChoices = 8

// A completer finishes a command at the start of a line, and a file's name after an @. The first Tab gives the best match, and
// each further one the next.
type completer struct {
	dir      string
	commands []string

	files   func() []candidate // of the repository; nil until an @ is typed
	lead    string             // the line up to the word that was last completed
	choices []string
	chosen  int
}

// A candidate is a name, and the same in lower case and without accents. A folder's ends in a slash.
type candidate struct{ name, folded string }

func fold(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		name = strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Mn, r) {
				return -1
			}
			return r
		}, norm.NFD.String(name))
	}
	return strings.ToLower(name)
}

// expect has git list the files while the person types the name.
func (c *completer) expect() {
	if dir := c.dir; c.files == nil {
		c.files = sync.OnceValue(func() []candidate { return repositoryFiles(dir) })
		go c.files()
	}
}

// forget is for when the files may have changed.
func (c *completer) forget() { c.files, c.choices = nil, nil }

// offered returns the choices, if there are several and the line still ends in one of them.
func (c *completer) offered(before string) (choices []string, chosen int) {
	if len(c.choices) < 2 || before != c.lead+c.choices[c.chosen] {
		return nil, 0
	}
	return c.choices, c.chosen
}

// tab returns what is to stand before the cursor.
func (c *completer) tab(before string) string {
	if choices, chosen := c.offered(before); choices != nil {
		c.chosen = (chosen + 1) % len(choices)
		return c.lead + choices[c.chosen]
	}
	c.lead, c.choices, c.chosen = "", nil, 0
	if lead, typed, ok := builtin.OpenMention(before); ok {
		c.lead = lead
		for _, name := range c.match(typed) {
			c.choices = append(c.choices, builtin.Mention(name))
		}
	} else if strings.HasPrefix(before, "/") {
		c.choices = slices.DeleteFunc(slices.Clone(c.commands), func(name string) bool { return !strings.HasPrefix(name, fold(before)) })
	}
	switch {
	case len(c.choices) == 0:
		return before
	case len(c.choices) == 1 && !strings.HasSuffix(strings.TrimSuffix(c.choices[0], `"`), "/"):
		return c.lead + c.choices[0] + " "
	default:
		return c.lead + c.choices[0]
	}
}

// match falls back on the folder that is named, for files that git ignores or that lie elsewhere.
func (c *completer) match(typed string) []string {
	c.expect()
	if names := c.best(c.files(), typed); len(names) > 0 {
		return names
	}
	folder, _ := path.Split(typed)
	entries, _ := os.ReadDir(builtin.Absolute(c.dir, folder))
	var here []candidate
	for _, entry := range entries {
		name := folder + entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		here = append(here, candidate{name, fold(name)})
	}
	return c.best(here, typed)
}

// best ranks a match at the start of the path first, then one at the start of a name in it, then any other. Among equals, the
// shortest wins.
func (c *completer) best(all []candidate, typed string) (names []string) {
	typed = fold(typed)
	var ranks [3][]string
	for _, one := range all {
		at := strings.LastIndex(one.folded, typed)
		// Where a folder's name matches, the folder stands for all that is in it.
		isDeeper := func(from int) bool {
			return strings.Contains(strings.TrimSuffix(one.folded[from+len(typed):], "/"), "/")
		}
		switch {
		case at < 0: // no match
		case strings.HasSuffix(typed, "/") && strings.HasSuffix(one.folded, typed): // the folder that has been entered
		case strings.HasPrefix(one.folded, typed) && !isDeeper(0):
			ranks[0] = append(ranks[0], one.name)
		case typed == "" || isDeeper(at):
		case at > 0 && one.folded[at-1] == '/':
			ranks[1] = append(ranks[1], one.name)
		default:
			ranks[2] = append(ranks[2], one.name)
		}
	}
	for _, rank := range ranks {
		slices.SortFunc(rank, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
		for _, name := range rank {
			if len(names) == maxChoices {
				return names
			}
			// A name with control characters must not reach the editor, which prints its line as it is.
			if _, err := os.Lstat(builtin.Absolute(c.dir, name)); err == nil && text.Safe(name) == name {
				names = append(names, name)
			}
		}
	}
	return names
}

// repositoryFiles lists the files that git does not ignore, and their folders, as seen from dir.
func repositoryFiles(dir string) (all []candidate) {
	repo, err := git.Open(dir)
	if err != nil {
		return nil
	}
	defer repo.Close()
	files, _ := repo.WorkFiles(nil)
	below, _ := filepath.Rel(repo.WorkTree, dir)
	folders := map[string]bool{}
	for _, name := range files {
		if below != "." {
			name, _ = filepath.Rel(below, name)
		}
		all = append(all, candidate{name, fold(name)})
		for folder := path.Dir(strings.TrimSuffix(name, "/")); folder != "." && !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
			all = append(all, candidate{folder + "/", fold(folder + "/")})
		}
	}
	return all
}
