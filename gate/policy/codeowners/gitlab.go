package codeowners

import (
	"slices"
	"strconv"
	"strings"
)

// A section gathers the entries under all the headings of one name.
type section struct {
	name       string
	isRequired bool // whether any entry is under a heading that is not optional
}

// A heading is a line such as ^[Docs][2] @ann. It holds for the entries up to the next one.
type heading struct {
	name       string
	isOptional bool
	approvals  int
	defaults   []string
}

func (f *File) readGitLab(lines []line) {
	above, current := heading{approvals: 1}, &section{}
	sections := map[string]*section{"codeowners": current} // GitLab's name for what comes before any heading
	for _, l := range lines {
		if !startsHeading(l.text) {
			current.isRequired = current.isRequired || !above.isOptional
			f.addGlob(f.gitLabEntry(l, above, current))
			continue
		}
		if !strings.Contains(l.text, "]") {
			f.report(l.number, "the heading is skipped, because it has no ]; its rules join the section above")
			continue
		}
		above = f.readHeading(l)
		key := strings.ToLower(above.name)
		if sections[key] == nil {
			sections[key] = &section{name: above.name}
		}
		current = sections[key]
	}
}

func startsHeading(s string) bool { return strings.HasPrefix(s, "[") || strings.HasPrefix(s, "^[") }

func (f *File) readHeading(l line) heading {
	rest, isOptional := strings.CutPrefix(l.text, "^")
	name, rest, _ := strings.Cut(rest[1:], "]")
	h := heading{name: name, isOptional: isOptional, approvals: 1}
	if count, after, isClosed := strings.Cut(rest, "]"); isClosed && strings.HasPrefix(count, "[") {
		if n, err := strconv.ParseUint(strings.TrimSpace(count[1:]), 10, 31); err == nil || strings.TrimSpace(count) == "[" {
			h.approvals, rest = max(1, int(n)), after
		}
	}
	unread := strings.TrimLeftFunc(rest, fitsDefaultOwners)
	if unread != "" && unread[0] != '#' {
		f.report(l.number, "GitLab ignores the heading from %#q on; write it as [Name][2] @owner @owner", unread)
	}
	h.defaults = f.gitLabOwners(l.number, strings.TrimSuffix(rest, unread))
	return h
}

// fitsDefaultOwners reports whether GitLab reads on past a character in a heading's owners.
func fitsDefaultOwners(r rune) bool {
	return strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@.-/ \t", r)
}

func (f *File) gitLabEntry(l line, above heading, in *section) *Entry {
	written, rest := cutWord(l.text)
	pattern, isNegated := strings.CutPrefix(written, "!")
	e := &Entry{
		Pattern: written, Section: in.name, Line: l.number, Approvals: above.approvals,
		glob: gitLabGlob(pattern), section: in, isNegated: isNegated,
	}
	switch {
	case isNegated:
	case rest == "":
		e.Owners = above.defaults
	default:
		e.Owners = f.gitLabOwners(l.number, rest)
		if len(e.Owners) == 0 && len(above.defaults) > 0 {
			f.report(l.number, "the rule has no owners, because any text after a path, even a comment, replaces those of the section")
		}
	}
	return e
}

// gitLabOwners reads the names in a comment too, as GitLab does.
func (f *File) gitLabOwners(number int, written string) []string {
	list := f.lists.read(written)
	if list.plainWord != "" {
		if word := readOwners(withoutComment(written)).plainWord; word != "" {
			f.report(number, `%#q is ignored, because it is no owner; write @login or an email, and put \ before a space in a path`, word)
		}
	}
	for i, owner := range list.owners {
		switch owner {
		case "@@developers", "@@maintainers", "@@owners":
			list.owners[i] = strings.TrimSuffix(owner, "s")
		}
	}
	return list.owners
}

// gitLabGlob follows Ruby's File.fnmatch: a name with no slash after it is a file, and a final ** is a plain *.
func gitLabGlob(pattern string) glob {
	if pattern == "" {
		return glob{""}
	}
	g := newGlob(withGoRanges(pattern), pattern[0] != '/')
	if g.last() == anyNames {
		g[len(g)-1] = "*"
	}
	return g
}

// withGoRanges rewrites the ranges that path.Match spells differently: [!a], [-a] and [a-].
func withGoRanges(pattern string) string {
	if !strings.Contains(pattern, "[") {
		return pattern
	}
	var rewritten strings.Builder
	for {
		open := indexUnescaped(pattern, "[")
		length := indexUnescaped(pattern[open+1:], "]")
		if open < 0 || length < 0 {
			return rewritten.String() + pattern
		}
		rewritten.WriteString(pattern[:open+1])
		set := pattern[open+1:][:length]
		pattern = pattern[open+length+2:]
		if strings.IndexAny(set, "!^") == 0 {
			rewritten.WriteString("^")
			set = set[1:]
		}
		if strings.HasPrefix(set, "-") {
			set = `\` + set
		}
		if strings.HasSuffix(set, "-") && !strings.HasSuffix(set, `\-`) {
			set = set[:len(set)-1] + `\-`
		}
		rewritten.WriteString(set + "]")
	}
}

// lastOfEachSection picks, from the entries that match a path, those that decide.
func lastOfEachSection(matches []*Entry) []*Entry {
	deciding := map[*section]*Entry{}
	for _, e := range withoutRepeats(matches) {
		if earlier := deciding[e.section]; earlier == nil || !earlier.isNegated {
			deciding[e.section] = e
		}
	}
	return slices.DeleteFunc(matches, func(e *Entry) bool { return deciding[e.section] != e || !e.section.isRequired })
}

// withoutRepeats does as GitLab does with a pattern that a section repeats: the last line takes the place of the first.
func withoutRepeats(entries []*Entry) []*Entry {
	type rule struct {
		section *section
		pattern string
	}
	var kept []*Entry
	places := map[rule]int{}
	for _, e := range entries {
		r := rule{e.section, strings.Join(e.glob, "/")}
		if place, isRepeat := places[r]; isRepeat {
			kept[place] = e
			continue
		}
		places[r], kept = len(kept), append(kept, e)
	}
	return kept
}
