package scan

import (
	"path"
	"slices"
	"strings"
)

const narrow = "allow only the commands or folders that the work needs"

// runsAnything reports whether a command that starts with these words can be any command.
func runsAnything(words []string) bool {
	const (
		runners = "sh bash zsh dash fish pwsh sudo doas env eval exec xargs python python3 node ruby perl php npx uvx"
		inline  = "-c -lc -e -r -y --eval"
	)
	return len(words) == 0 || oneOf(runners, path.Base(words[0])) && (len(words) == 1 || len(words) == 2 && oneOf(inline, words[1]))
}

// isWide reports whether a folder holds the whole of a home.
func (a *audit) isWide(folder string) bool {
	folder = path.Clean(folder)
	return oneOf("/ ~ $HOME /home /Users", folder) || strings.HasPrefix(a.scope.Home+"/", folder+"/")
}

func (a *audit) wideFolders(folders []*setting) {
	for _, s := range folders {
		if s.text != "" && a.isWide(s.text) {
			a.flag(broad, s, "has "+s.text+", which holds all your files", narrow)
		}
	}
}

func (a *audit) claudeRules(rules []*setting) {
	for _, s := range rules {
		tool, pattern, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(s.text), ")"), "(")
		prefix := strings.TrimRight(pattern, ":* ")
		folder, isTree := strings.CutSuffix(strings.TrimSuffix(pattern, "/*"), "/**")
		switch {
		case oneOf("bash powershell", strings.ToLower(tool)) && (pattern == "" || strings.HasSuffix(pattern, "*")) && runsAnything(strings.Fields(prefix)):
			a.flag(broad, s, "has "+s.text+", which runs any command unasked", narrow)
		// One leading slash means the settings' own folder.
		case oneOf("Read Edit Write", tool) && isTree && (strings.HasPrefix(pattern, "//") || strings.HasPrefix(pattern, "~/")) && a.isWide(folder):
			a.flag(broad, s, "has "+s.text+", which covers all your files", narrow)
		}
	}
}

func (a *audit) codexRules(root *setting) {
	a.flagKeys(root)
	for _, rule := range root.members("*") {
		if slices.ContainsFunc(rule.texts("decision"), func(d string) bool { return d != "allow" }) {
			a.watch(permissionDrift, limit, []*setting{rule})
			continue
		}
		a.watch(permissionDrift, grant, []*setting{rule})
		words := rule.find("pattern.*")
		if len(words) == 0 || len(words) > 2 {
			continue
		}
		var prefix []string
		for _, word := range words {
			// A word may be a list of choices, of which the widest counts.
			choices := append(word.texts("*"), word.text)
			i := slices.IndexFunc(choices, func(choice string) bool { return runsAnything(append(slices.Clip(prefix), choice)) })
			prefix = append(prefix, choices[max(i, 0)])
		}
		if runsAnything(prefix) {
			a.flag(broad, rule, "allows "+strings.Join(prefix, " ")+", which runs any command outside the sandbox", narrow)
		}
	}
}

// oneOf reports whether a list, with spaces between its items, holds a word.
func oneOf(list, word string) bool { return slices.Contains(strings.Fields(list), word) }
