package codeowners

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	library "github.com/hmarr/codeowners"
)

// The library is too slow for rein and refuses a whole file for one line, but it is an independent reading of GitHub's patterns.
func TestGitHubAgreesWithLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	path := func(from ...string) string {
		names := make([]string, 1+random.IntN(4))
		for i := range names {
			names[i] = pick(from...)
		}
		return strings.Join(names, "/")
	}
	for range 2000 {
		var content string
		for range 4 {
			pattern := pick("", "/") + path("a", "b", "a.go", "*", "**", "*.go", "a*", "?") + pick("", "/")
			// The library lets ** before ** or before a final slash match nothing.
			if !strings.Contains(pattern, "**/**") && !strings.HasSuffix(pattern, "**/") {
				content += pattern + " @a\n"
			}
		}
		theirs, err := library.ParseFile(strings.NewReader(content))
		if err != nil {
			t.Fatal(err)
		}
		ours := Parse("CODEOWNERS", []byte(content), GitHub)
		for range 10 {
			file := path("a", "b", "ab", "a.go", "b.go")
			got, want := 0, 0
			for _, e := range ours.For(file) {
				got = e.Line
			}
			if rule, _ := theirs.Match(file); rule != nil {
				want = rule.LineNumber
			}
			if got != want {
				t.Fatalf("%s matches line %d, want %d, of\n%s", file, got, want, content)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("* @a\n/docs/**/*.md @B c@example.com # c\n/docs/a\\ b\n", "docs/a.md")
	f.Add("^[One][2] @a\n*.[!a-]d\n[one]\n!docs/\nx/ @@owners\n", "x/docs/a.md")
	f.Add("docs/?a.*\\\\.md a\n!src/(a|b) @b\n", "docs/a.md")
	f.Fuzz(func(t *testing.T, content, path string) {
		for _, d := range []Dialect{"", GitHub, GitLab, Gitea} {
			file := Parse("CODEOWNERS", []byte(content), d)
			found := file.For(path)
			for _, e := range found {
				if len(e.Owners) == 0 || e.Approvals < 1 {
					t.Fatalf("%s: %+v asks for nothing", d, e)
				}
			}
			checkEveryLineCounts(t, file, content)

			// The index and the prefixes only save time.
			file.index = index{"": file.Entries}
			for _, e := range file.Entries {
				if e.expression != nil && !e.expression.looksAround() {
					e.expression.prefix = ""
				}
			}
			if all := file.For(path); !slices.Equal(found, all) {
				t.Fatalf("%s: the index finds %v, and a full search %v", d, found, all)
			}
		}
	})
}

// checkEveryLineCounts fails for a line that is neither a rule, a heading nor a fault.
func checkEveryLineCounts(t *testing.T, file *File, content string) {
	counts := map[int]bool{}
	for _, e := range file.Entries {
		counts[e.Line] = true
	}
	for _, fault := range file.Faults() {
		counts[fault.Line] = true
	}
	for _, l := range new(File).linesOf([]byte(content)) {
		isHeading := file.Dialect == GitLab && startsHeading(l.text)
		if !counts[l.number] && !isHeading {
			t.Fatalf("%s: line %d has vanished", file.Dialect, l.number)
		}
	}
}

// BenchmarkParseAndMatch reads 5,000 rules and asks for 50 paths.
func BenchmarkParseAndMatch(b *testing.B) {
	rules := func(forms ...string) []byte {
		var content []byte
		for i := range 5000 {
			content = fmt.Appendf(content, forms[i%len(forms)]+" @acme/team-%d @ann\n", i, i%200)
		}
		return content
	}
	globs := rules("/services/s%d/src/", "/services/*/api%d/*.go", "**/part%d/", "*.x%d", "/docs/page%d.md")
	expressions := rules("services/s%d/src/.*", `services/s%d/api/.*\\.go`, `docs/page%d\\.md`, "lib/part%d/.*", "tools/t%d.*")
	var paths []string
	for i := range 50 {
		paths = append(paths, fmt.Sprintf("services/s%d/src/deep/main.go", i*100))
	}
	for d, content := range map[Dialect][]byte{GitHub: globs, GitLab: globs, Gitea: expressions} {
		b.Run(string(d), func(b *testing.B) {
			for b.Loop() {
				file := Parse("CODEOWNERS", content, d)
				for _, path := range paths {
					if len(file.For(path)) != 1 {
						b.Fatal("no rule for", path)
					}
				}
			}
		})
	}
	b.Run("library", func(b *testing.B) {
		for b.Loop() {
			file, err := library.ParseFile(strings.NewReader(string(globs)))
			if err != nil {
				b.Fatal(err)
			}
			for _, path := range paths {
				if rule, _ := file.Match(path); rule == nil {
					b.Fatal("no rule for", path)
				}
			}
		}
	})
}
