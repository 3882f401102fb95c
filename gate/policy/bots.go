package policy

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"rein/notes"
)

// A Bot is a program that may land some files with no reviewer.
type Bot struct {
	Email Name    `toml:"email"` // listed with `rein trust add --automatic`
	Paths []Grant `toml:"paths"` // files, or folders that end in `/`, from the top and in their exact letter case; `*` and `**` work
}

// A Grant is a path that a bot may change. It gives a right, so it is read more narrowly than a
// gitignore pattern, by which VERSION would take in the folder src/version too.
type Grant struct {
	text  string
	parts []string
}

// UnmarshalText refuses a pattern that would silently match nothing.
func (g *Grant) UnmarshalText(text []byte) error {
	var p Pattern
	if err := p.UnmarshalText(text); err != nil {
		return err
	}
	if p.negated {
		return fmt.Errorf("%q takes paths away; list only those that the bot may change", text)
	}
	pattern := negatedClass.Replace(norm.NFC.String(strings.TrimPrefix(p.text, "/")))
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	if strings.HasSuffix("/"+pattern, "/**") {
		pattern += "/*"
	}
	*g = Grant{p.text, strings.Split(pattern, "/")}
	return nil
}

func (g Grant) String() string { return g.text }

// BotWith returns the bot that holds a key, or nil.
func (r Rules) BotWith(key notes.Key) *Member {
	if m := r.Member(key, notes.Auto); r.IsBot(m) {
		return m
	}
	return nil
}

// IsBot reports whether the policy names the member as a bot.
func (r Rules) IsBot(m *Member) bool {
	return m != nil && slices.ContainsFunc(r.Review.Bots, func(b Bot) bool { return r.Named(string(b.Email)) == m })
}

// Bots lists the members that the policy names as bots.
func (r Rules) Bots() []*Member {
	if len(r.Review.Bots) == 0 {
		return nil
	}
	return slices.DeleteFunc(r.Without(nil), func(m *Member) bool { return !r.IsBot(m) })
}

// Grants reports whether a bot may change a file with no reviewer.
func (r Rules) Grants(bot *Member, file string) bool {
	names := strings.Split(norm.NFC.String(file), "/")
	matches := func(g Grant) bool { return matchParts(g.parts, names) }
	return !r.IsOwnFile(file) && slices.ContainsFunc(r.Review.Bots, func(b Bot) bool {
		return r.Named(string(b.Email)) == bot && slices.ContainsFunc(b.Paths, matches)
	})
}

// fault says what is wrong with a bot's settings, or returns "".
func (b Bot) fault(team Team) string {
	switch m := team.Named(string(b.Email)); {
	case b.Email == "" || b.Email[0] == '@':
		return "a bot needs the email that its key is listed under"
	case len(b.Paths) == 0:
		return "the bot " + string(b.Email) + " needs the paths that it may change"
	case m != nil && m.IsPerson:
		return string(b.Email) + " is listed as a person; a bot needs an email of its own, listed with: rein trust add --automatic"
	default:
		return ""
	}
}
