package git

import (
	"slices"
	"strings"
)

// A CommitLine is the command line of a git commit.
type CommitLine struct {
	start   []string   // as far as the word "commit"
	options [][]string // each with its value; short ones that were run together are apart
	paths   []string
}

const (
	// gitValued are git's own options whose value is the next word, and commitValued those of git commit.
	gitValued    = "-C -c --git-dir --work-tree --namespace --config-env --attr-source"
	commitValued = "-m -F -C -c -t -U --message --file --reuse-message --reedit-message --template --author --date --fixup --squash " +
		"--cleanup --trailer --pathspec-from-file --unified --inter-hunk-context"
	// mayBeValued take the rest of their own word, and never the next.
	mayBeValued = "-S -u"
	// plainOptions say no more than whether to take all files, and what the message is.
	plainOptions = "-a --all -m --message -q --quiet -v --verbose -e --edit"
	// typedMessage give the message's text, and takenMessage a commit that it comes from.
	typedMessage = "-m --message -F --file"
	takenMessage = "-C -c --reuse-message --reedit-message --fixup --squash"
)

func isAmong(list, option string) bool {
	name, _, _ := strings.Cut(option, "=")
	return slices.Contains(strings.Fields(list), name)
}

// ParseCommitLine reads the words after "git". It reports false for any other command of git's.
func ParseCommitLine(args []string) (line CommitLine, ok bool) {
	i := 0
	for ; i < len(args) && strings.HasPrefix(args[i], "-"); i++ {
		if slices.Contains(strings.Fields(gitValued), args[i]) {
			i++
		}
	}
	if i >= len(args) || args[i] != "commit" {
		return line, false
	}
	line.start = args[:i+1]
	for rest := args[i+1:]; len(rest) > 0; {
		word := rest[0]
		rest = rest[1:]
		switch {
		case word == "--":
			line.paths, rest = append(line.paths, rest...), nil
		case word == "-" || !strings.HasPrefix(word, "-"):
			line.paths = append(line.paths, word)
		default:
			line.options = append(line.options, splitOptions(word)...)
			last := &line.options[len(line.options)-1]
			if len(*last) == 1 && len(rest) > 0 && slices.Contains(strings.Fields(commitValued), (*last)[0]) {
				*last, rest = append(*last, rest[0]), rest[1:]
			}
		}
	}
	return line, true
}

// splitOptions takes apart a word such as -qamText.
func splitOptions(word string) (options [][]string) {
	if strings.HasPrefix(word, "--") {
		return [][]string{{word}}
	}
	for i := 1; i < len(word); i++ {
		option, rest := "-"+word[i:i+1], word[i+1:]
		switch {
		case isAmong(mayBeValued, option):
			return append(options, []string{option + rest})
		case isAmong(commitValued, option) && rest != "":
			return append(options, []string{option, rest})
		}
		options = append(options, []string{option})
	}
	return options
}

// IsPlain reports whether it adds an ordinary commit of the user's, with what is staged or with all tracked files.
func (l CommitLine) IsPlain() bool {
	return len(l.paths) == 0 && !slices.ContainsFunc(l.options, func(option []string) bool {
		readsInput := slices.Equal(option, []string{"-F", "-"}) // its message, which cannot be read again
		return !isAmong(plainOptions, option[0]) && !readsInput
	})
}

// WithoutMessage returns the words after "git" with no option that gives the message's text, or keeps the editor
// shut. More options may go between them and the paths. isTaken is set where the message comes from another commit.
func (l CommitLine) WithoutMessage() (words, paths []string, isTaken bool) {
	words = slices.Clone(l.start)
	for _, option := range l.options {
		isTaken = isTaken || isAmong(takenMessage, option[0])
		if !isAmong(typedMessage+" -e --edit --no-edit", option[0]) {
			words = append(words, option...)
		}
	}
	return words, l.paths, isTaken
}
