package scan

import (
	"path"
	"slices"
	"strings"

	"rein/agent/client"
	"rein/internal/document"
)

func (*audit) RunsAnything(words []string) bool {
	const (
		runners = "sh bash zsh dash fish pwsh sudo doas env eval exec xargs python python3 node ruby perl php npx uvx"
		inline  = "-c -lc -e -r -y --eval"
	)
	if len(words) == 0 {
		return true
	}
	takesScript := len(words) == 1 || (len(words) == 2 && oneOf(inline, words[1]))
	return takesScript && oneOf(runners, path.Base(words[0]))
}

func (a *audit) IsWide(folder string) bool {
	folder = path.Clean(folder)
	return oneOf("/ ~ $HOME /home /Users", folder) || strings.HasPrefix(a.scope.Home+"/", folder+"/")
}

func (a *audit) WideFolders(folders []*document.Value) {
	for _, s := range folders {
		if s.Text != "" && a.IsWide(s.Text) {
			a.flag(client.Broad, s, "has "+s.Text+", which holds all your files", client.Narrow)
		}
	}
}

// oneOf reports whether a list, with spaces between its items, holds a word.
func oneOf(list, word string) bool { return slices.Contains(strings.Fields(list), word) }
