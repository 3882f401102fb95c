package gemini

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"rein/internal/git"
)

// hooksOn undoes the empty core.hooksPath that the client sets in its agent's shell, with which a commit would pass no gate.
// It leaves the client's other settings for git as they are.
const hooksOn = `for k in ${!GIT_CONFIG_KEY_@}; do [ "${!k}" != core.hooksPath ] || export "$k=` + git.NoSetting + `"; done` +
	" # rein: run git's hooks\n"

// withGitHooks returns the input of a command that may commit or push, with hooksOn before it. For any other it returns "",
// as the user's rules for what runs unasked do not fit a changed command.
func withGitHooks(command string) (input string) {
	words := strings.FieldsFunc(command, func(r rune) bool { return !unicode.IsLetter(r) && r != '-' && r != '_' })
	start := slices.Index(words, "git")
	runsHooks := func(word string) bool { return word == "commit" || word == "push" || word == "merge" || word == "pull" }
	if start < 0 || !slices.ContainsFunc(words[start:], runsHooks) {
		return ""
	}
	data, _ := json.Marshal(struct { // any string can be written
		Command string `json:"command"`
	}{hooksOn + command})
	return string(data)
}
