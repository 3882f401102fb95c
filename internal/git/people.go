package git

import (
	"fmt"
	"strings"
)

// A Person is a name and an email as a commit spells them.
type Person struct{ Name, Email string }

// A Credit is everyone whom a commit names as its maker.
type Credit struct {
	Author, Committer Person
	CoAuthors         []Person
	Squashed          []Person // the authors that `git merge --squash` lists in its message
}

// People returns each commit's credit. No mailmap applies.
func (r *Repo) People(commits []ID) ([]Credit, error) {
	credits := make([]Credit, len(commits))
	return credits, r.ReadAll(commits, func(i int, o Object) error {
		if o.Type != "commit" {
			return fmt.Errorf("%s is a %s, not a commit", o.ID.Short(), o.Type)
		}
		credits[i] = parseCredit(string(o.Data))
		return nil
	})
}

// parseCredit takes co-authors from any line of the message, since a squash
// indents trailers and leaves them in the middle.
func parseCredit(commit string) (c Credit) {
	header, message, _ := strings.Cut(commit, "\n\n")
	for line := range strings.Lines(header) {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "author":
			c.Author = parsePerson(value)
		case "committer":
			c.Committer = parsePerson(value)
		}
	}
	seen := map[Person]bool{{}: true}
	isSquash := strings.Contains(message, "Squashed commit of the following:")
	for line := range strings.Lines(message) {
		key, value, _ := strings.Cut(line, ":")
		if isSquash && key == "Author" {
			c.Squashed = append(c.Squashed, parsePerson(value))
		}
		if !strings.EqualFold(strings.TrimSpace(key), "co-authored-by") {
			continue
		}
		if p := parsePerson(value); !seen[p] {
			seen[p] = true
			c.CoAuthors = append(c.CoAuthors, p)
		}
	}
	return c
}

// parsePerson reads "Name <email>", and also either part alone or without the brackets.
func parsePerson(text string) Person {
	text = strings.TrimSpace(text)
	name, rest, bracketed := strings.Cut(text, "<")
	email, _, _ := strings.Cut(rest, ">")
	if lastWord := strings.LastIndexAny(text, " \t") + 1; !bracketed && strings.Contains(text[lastWord:], "@") {
		name, email = text[:lastWord], text[lastWord:]
	}
	// The copies let the commit's text be freed.
	return Person{strings.Clone(strings.TrimSpace(name)), strings.Clone(strings.TrimSpace(email))}
}
