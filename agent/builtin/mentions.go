package builtin

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"rein/agent/builtin/editor"
	"rein/agent/builtin/llm"
	"rein/agent/builtin/sessions"
)

// maxMentions is how many files go with one prompt. The model can view any others itself.
const maxMentions = 20

// mentions finds each @path or @"a path" at the start of a word, so not within an address.
func mentions(prompt string) [][]int {
	return regexp.MustCompile(`(?:^|[^\w@./+-])(@(?:"((?:[^"\\\n]|\\.)*)"?|([^\s"]*)))`).FindAllStringSubmatchIndex(prompt, -1)
}

// Mention writes a path as a prompt names it.
func Mention(path string) string {
	if strings.ContainsFunc(path, func(r rune) bool { return unicode.IsSpace(r) || r == '"' }) {
		return `@"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path) + `"`
	}
	return "@" + path
}

// mentioned returns the path in one match of mentions.
func mentioned(prompt string, match []int) string {
	if match[6] >= 0 {
		return prompt[match[6]:match[7]]
	}
	return strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(prompt[match[4]:match[5]])
}

// OpenMention splits a text that ends within a mention into what is before that, and the path so far. The path may go on after
// a closing quote, as it does when a folder has been completed.
func OpenMention(typed string) (lead, path string, ok bool) {
	matches := mentions(typed)
	if len(matches) == 0 {
		return "", "", false
	}
	last := matches[len(matches)-1]
	rest := typed[last[1]:]
	return typed[:last[2]], mentioned(typed, last) + rest, !strings.ContainsFunc(rest, unicode.IsSpace)
}

// mentionedFiles returns the files and folders that a prompt names, and that exist.
func mentionedFiles(dir, prompt string) (paths []string) {
	for _, match := range mentions(prompt) {
		// The sentence may go on at once, as in "(@a.go)", "@a.go's" or "@a.go:12".
		word := mentioned(prompt, match)
		start := word
		if end := strings.IndexAny(word, ",;:'’`)、。，"); end >= 0 {
			start = word[:end]
		}
		for _, name := range []string{word, strings.TrimRightFunc(word, unicode.IsPunct), start} {
			path := Absolute(dir, name)
			if _, err := os.Stat(path); err != nil || strings.Trim(name, "/.~") == "" {
				continue
			}
			if !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
			break
		}
		if len(paths) > maxMentions {
			break
		}
	}
	return paths
}

// attach gives the model each file that a prompt names, as if it had asked to view it, so the guard has the same say.
func (a *Agent) attach(ctx context.Context, prompt string) error {
	if !a.Attaches {
		return nil
	}
	room := (a.room() - estimate(len(prompt))) / 2
	for i, path := range mentionedFiles(a.Dir, prompt) {
		if i == maxMentions || room <= 0 {
			a.View.Notice("rein: only the first " + strconv.Itoa(i) + " files go with the prompt; the model can view the others")
			break
		}
		if ctx.Err() != nil {
			break
		}
		act := a.editing(editor.Input{Command: "view", Path: path})
		a.View.Calling("attach", act.subject)
		stop, err := a.judge(ctx, llm.Call{}, act)
		if err != nil {
			return err
		}
		var words string
		shown := Result{Note: "not attached", Failed: true}
		if stop == nil {
			words, shown = act.run(ctx)
		} else if words = "It is not attached. " + stop.Reason; stop.Reason != refusedByUser {
			shown.Note = stop.Reason
		}
		a.View.Result(shown)
		room -= estimate(len(words))
		if err := a.say(sessions.Informed, "rein: the user's next message names "+path+":\n"+words); err != nil {
			return err
		}
	}
	return nil
}
