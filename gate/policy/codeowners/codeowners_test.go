package codeowners_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"rein/gate/policy/codeowners"
)

const (
	github = codeowners.GitHub
	gitlab = codeowners.GitLab
	gitea  = codeowners.Gitea
)

// required writes what a path needs, as in "@a @b; 2 of @c".
func required(f *codeowners.File, path string) string {
	var entries []string
	for _, e := range f.For(path) {
		entries = append(entries, strings.TrimPrefix(fmt.Sprint(e.Approvals, " of ", strings.Join(e.Owners, " ")), "1 of "))
	}
	return strings.Join(entries, "; ")
}

func parse(content string, d codeowners.Dialect) *codeowners.File {
	return codeowners.Parse("CODEOWNERS", []byte(content), d)
}

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		dialect               codeowners.Dialect
		pattern, hits, misses string
	}{
		{github, "*", "a,.a,a/b", ""},
		{github, "*.js", "a.js,a/.js,a.js/b", "a.jsx,a.JS"},
		{github, "docs/*", "docs/a", "docs/a/b,x/docs/a,docs"},
		{github, "apps/", "apps/a,x/apps/a/b", "apps,Apps/a"},
		{github, "/apps/github", "apps/github,apps/github/a", "apps/github2,x/apps/github"},
		{github, "**/logs", "logs,a/b/logs/c", "blogs/a"},
		{github, "a/**/b?", "a/b1,a/x/y/b2/c", "a/b,x/a/b1"},
		{github, "a/**", "a/b,a/b/c", "a"},
		{github, `/my\ docs/\[id\]/c#`, "my docs/[id]/c#/a", "my docs/i/c#"},
		{gitlab, "*", "a,.a,a/b", ""},
		{gitlab, "/", "a,a/b", ""},
		{gitlab, "a/b.md", "a/b.md,x/a/b.md", "xa/b.md,a/B.md"},
		{gitlab, "/docs", "docs", "docs/a"},
		{gitlab, "docs/", "docs/a,x/docs/a/b", "docs"},
		{gitlab, "/docs/**", "docs/a", "docs/a/b"},
		{gitlab, "/docs/**/*.md", "docs/a.md,docs/a/b/c.md", "x/docs/a.md"},
		{gitlab, "/a[-_][!0-9][x-]", "a-bx,a_b-", "a-1x,a.bx"},
		{gitlab, "*[a.]go", "x.go,xago", "xbgo"},
		{gitlab, `\#a\ b`, "#a b", "a b"},
		{gitlab, "*.{a,b}", "", "x.a"},
		{gitea, `.*\\.go`, "a.go,a/b.go", "ago,a.gox"},
		{gitea, `.*\.go`, "a.go,ago", "go"},
		{gitea, "/docs/.*", "docs/a,docs/a/b", "x/docs/a"},
		{gitea, "docs", "docs", "docs/a"},
		{gitea, "!docs/.*", "a,x/docs/a", "docs/a"},
		{gitea, "a/?bé?", "ab,a/bé", "a/"},
		{gitea, "a/x|b", "a/xy,yb", "by"},
		{gitea, "*.md", "a/b.md", "a.go"},
		{gitea, `a\ b\#`, "a b#", "a"},
	} {
		f := parse(c.pattern+" @a", c.dialect)
		if faults := f.Faults(); len(faults) > 0 {
			t.Errorf("%s %s: %v", c.dialect, c.pattern, faults)
		}
		for paths, want := range map[string]string{c.hits: "@a", c.misses: ""} {
			for path := range strings.FieldsFuncSeq(paths, func(r rune) bool { return r == ',' }) {
				if got := required(f, path); got != want {
					t.Errorf("%s %s: %s needs %q, want %q", c.dialect, c.pattern, path, got, want)
				}
			}
		}
	}
}

func TestRules(t *testing.T) {
	for _, c := range []struct {
		dialect codeowners.Dialect
		content string
		want    string // for docs/a.md
		fault   string // the line and a part of the cause
	}{
		{github, "docs/ @a\n*.md @B Cat@Example.museum @o/T.x # not @d", "@b cat@example.museum @o/t.x", ""},
		{github, "* @a\n/docs/ # free", "", ""},
		{github, "* @a\n*.md @b@c @d_e", "@b@c @d_e", ""},
		{github, "* @a\n*.md @b, @c", "@b @c", "2 only spaces"},
		{github, "* @a\n*.md bob @c", "@a", "2 `bob` is no owner"},
		{github, "Code owners\n* @a", "@a", "1 is no owner"},
		{github, "* @a\n!*.md", "@a", "2 no !"},
		{github, "* @a\n*.[m]d @b", "@a", "2 no ranges"},
		{github, "* @a\n***.md @b", "@a", "2 no ***"},
		{github, `\#a @a`, "", "1 starts with #"},
		{github, "/ @a", "", "1 write *"},
		{github, "./docs/ @a", "", "1 matches no file"},
		{github, `docs\a.md @a`, "", "1 backslash"},
		{github, "@org/team", "", "1 put * before it"},
		{github, "*.md\u00a0@a", "@a", "1 U+00A0"},
		{github, "docs/\u00a0 @a", "@a", "1 U+00A0"},
		{gitlab, "*.md\u3000a@example.com\u00a0@b", "a@example.com @b", "1 U+3000"},
		{github, "docs/\u00a0b.md @a", "", "1 U+00A0"},
		{github, "caf\xe9 @a", "", "1 UTF-8"},
		{github, "* @a\n" + strings.Repeat("#", codeowners.MaxSize), "", "1 larger than 3 MB"},

		{gitlab, "* @a\n[One]\n* @b\n*.md @c\n[Two][2] @d @e\ndocs/", "@a; @c; 2 of @d @e", ""},
		{gitlab, "[Docs] @a\n*\n[Other]\n[DOCS][3] @b\n*.md", "3 of @b", ""},
		{gitlab, "[Docs] @a\n*\n[Docs]\n*.md", "", ""},
		{gitlab, "[Docs][0] @a # not @b\n*", "@a", ""},
		{gitlab, "^[Docs]\n* @a", "", ""},
		{gitlab, "^[Docs]\n* @a\n[docs]\n*.go @b", "@a", ""},
		{gitlab, "* @a\n!*.md\ndocs/ @b\n[Two]\n* @c", "@c", ""},
		{gitlab, "*.md @a\n*.md @b", "@b", ""},
		{gitlab, "*.md @a\ndocs/ @b\n*.md @c", "@b", ""},
		{gitlab, "* @@Maintainers @g/s/t,@b # or ask @c.", "@@maintainer @g/s/t @b @c", ""},
		{gitlab, "* bob @a", "@a", "1 `bob` is ignored"},
		{gitlab, "[Docs] @a\n*.md # manuals", "", "2 even a comment"},
		{gitlab, "[Docs] @a, @b\n*", "@a", "1 from `, @b` on"},
		{gitlab, "[Docs][two] @a\n* @b", "@b", "1 from `[two] @a` on"},
		{gitlab, "* @a\n[Docs\n*.md @b", "@b", "2 no ]"},
		{gitlab, "a[b @a", "", "1 left open"},

		{gitea, ".* @a\ndocs/.* B o/t # not @c\n!src/.* @d", "@a; @b @o/t; @d", ""},
		{gitea, ".* @a\ndocs/.*", "@a", "2 both a pattern and an owner"},
		{gitea, "docs/ @a", "", "1 end it in /.*"},
		{gitea, "docs/** @a", "", "1 no regular expression"},
		{gitea, "!docs( @a", "", "1 no regular expression"},
		{gitea, "docs/(?!b).* @a", "@a", "1 look ahead"},
		{gitea, "src/(?!b).* @a", "", "1 look ahead"},

		{"", "* @a\ndocs/a.md @b", "@b", "2 more files on gitlab"},
		{"", "/src/ @a\ndocs/.* @b", "", "2 more files on gitea"},
		{"", "/docs.* @b", "", "1 more files on gitea"},
		{"", "[Docs]\n/docs @a", "", "2 more files on github"},
		{"", "src/.* @a\ndocs @b", "", "2 more files on github"},
		{"", "* @a\n/docs/ @b\nREADME @c", "@b", ""},
	} {
		f := parse(c.content, c.dialect)
		if got := required(f, "docs/a.md"); got != c.want {
			t.Errorf("%s %.80q needs %q, want %q", c.dialect, c.content, got, c.want)
		}
		faults := f.Faults()
		line, cause, hasFault := strings.Cut(c.fault, " ")
		isNamed := len(faults) == 1 && fmt.Sprint(faults[0].Line) == line && strings.Contains(faults[0].Message, cause)
		if hasFault != (len(faults) > 0) || hasFault != isNamed {
			t.Errorf("%s %.80q has the faults %v, want %q", c.dialect, c.content, faults, c.fault)
		}
	}
}

func TestEntry(t *testing.T) {
	f := parse("# Owners\n[Docs]\n\n[DOCS][2]\n*.md @a", gitlab)
	e := f.For("a.md")[0]
	if e != f.Entries[0] || e != f.For("b.md")[0] || e.Pattern != "*.md" || e.Section != "Docs" || e.Line != 5 {
		t.Errorf("got %+v", e)
	}
}

func TestDialect(t *testing.T) {
	for _, c := range []struct {
		location, content string
		want              codeowners.Dialect
	}{
		{".github/CODEOWNERS", "[Docs]", github},
		{".gitlab/CODEOWNERS", "* @a", gitlab},
		{".gitea/CODEOWNERS", "* @a", gitea},
		{".forgejo/CODEOWNERS", "* @a", gitea},
		{"CODEOWNERS", "", github},
		{"CODEOWNERS", "/.* @a\nREADME.* @b", github},
		{"CODEOWNERS", "* @a\n.* @b", github},
		{"CODEOWNERS", "[Dd]ocs/ @a\n!a", github},
		{"CODEOWNERS", "^[My docs][2] @a", gitlab},
		{"docs/CODEOWNERS", "* @@owner", gitlab},
		{"docs/CODEOWNERS", "src/.* @a", gitea},
		{"CODEOWNERS", `.*\\.go @a`, gitea},
	} {
		f := codeowners.Parse(c.location, []byte(c.content), "")
		if f.Dialect != c.want || f.Guessed == strings.HasPrefix(c.location, ".") {
			t.Errorf("%s %q: got %s, guessed: %v", c.location, c.content, f.Dialect, f.Guessed)
		}
	}
}

func TestLocationsKeepEachForgesOrder(t *testing.T) {
	for _, d := range []codeowners.Dialect{github, gitlab, gitea} {
		own := codeowners.Locations(d)
		shared := slices.DeleteFunc(codeowners.Locations(""), func(place string) bool { return !slices.Contains(own, place) })
		if !slices.Equal(shared, own) {
			t.Errorf("%s: got %v, want %v", d, shared, own)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "/café.md @a\n# A comment\n/other @b\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	variants := map[string]string{
		"clean": clean, "BOM": "\ufeff" + clean, "UTF-16": wide, "NFD": norm.NFD.String(clean),
		"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "tabs": "\t" + strings.ReplaceAll(clean, " ", "\t "),
	}
	for _, name := range slices.Sorted(maps.Keys(variants)) {
		for _, d := range []codeowners.Dialect{github, gitlab, gitea} {
			f := parse(variants[name], d)
			got := required(f, "café.md") + required(f, norm.NFD.String("café.md")) + required(f, "other")
			if got != "@a@a@b" || len(f.Faults()) > 0 {
				t.Errorf("%s on %s: got %q and %v", name, d, got, f.Faults())
			}
		}
	}
}

// A matcher that tried every way to share out the path among the wildcards would never finish.
func TestManyWildcards(t *testing.T) {
	path := strings.Repeat("a/", 200) + strings.Repeat("a", 200)
	for d, patterns := range map[codeowners.Dialect][]string{
		github: {strings.Repeat("**/a*/", 50) + "b*", strings.Repeat("*a", 50) + "b"},
		gitlab: {strings.Repeat("**/a*/", 50) + "b*", strings.Repeat("*a", 50) + "b"},
		gitea:  {"(.*a*)*b"},
	} {
		if got := required(parse(strings.Join(patterns, " @a\n")+" @a", d), path); got != "" {
			t.Errorf("%s: got %q", d, got)
		}
	}
}
