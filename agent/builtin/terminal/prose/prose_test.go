package prose

import (
	"reflect"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func render(r Reply, markdown string) []Row { return append(r.Add(markdown), r.End()...) }

// sketch writes a style as its initials, as in <bi:words>.
func sketch(rows []Row) string {
	var lines []string
	for _, row := range rows {
		line, open := "", Style(0)
		for _, span := range append(row, Span{"\n", 0}) {
			if span.Text != "" && span.Style != open {
				if open != 0 {
					line += ">"
				}
				if open = span.Style; open != 0 {
					line += "<" + initials(open) + ":"
				}
			}
			line += span.Text
		}
		lines = append(lines, line)
	}
	return strings.TrimSuffix(strings.Join(lines, ""), "\n")
}

func initials(style Style) (all string) {
	for i, letter := range "bisucf" {
		if style&(1<<i) != 0 {
			all += string(letter)
		}
	}
	return all
}

// An empty want means that the text stays as written.
var layouts = []struct{ markdown, want string }{
	{"\n# Title\r\n\r\n\r\n### A `b`\n\n", "<bu:Title>\n\n<b:A ><bc:b>"},
	{"**b** *i* _i_ ***both*** ~~no~~", "<b:b> <i:i> <i:i> <bi:both> <s:no>"},
	{"**a *b*** and ***c* d**", "<b:a ><bi:b> and <bi:c><b: d>"},
	{"**Note:** __two words__ **s**s", "<b:Note:> <b:two words> <b:s>s"},
	{"これは**重要**です", "これは<b:重要>です"},
	{"`a*b*` ``x ` y`` `open", "<c:a*b*> <c:x ` y> `open"},
	{"a*b*c 2 * 3 * 4 snake_case_name", ""},
	{"src/**/*.go *.md dir/* ~/a ~/b", ""},
	{`__init__.py C:\a\.b #1 a[0]`, ""},
	{"<!-- **open\n<T> a | b\nc | d", ""},
	{`\*not\*`, "*not*"},
	{"[a **b**](http://x/(y) \"t\")", "<u:a ><bu:b><f: (http://x/(y))>"},
	{"[http://x](http://x) ![p](q)", "<u:http://x> <u:p><f: (q)>"},
	{"- one two three four five six seven\n  * in\n    more *so*\n- [x] done",
		"• one two three four five six\n  seven\n  • in\n    more <i:so>\n• [x] done"},
	{"10. one two three four five six seven", "10. one two three four five six\n    seven"},
	{"> - quoted\n>> twice", "<f:│ >• quoted\n<f:│ │ >twice"},
	{"see /a/path/that/is/longer/than/the/terminal", "see\n/a/path/that/is/longer/than/the/terminal"},
	{"* * *", "<f:" + strings.Repeat("─", 32) + ">"},
	{"````go\n# a *b* | c\n\n```\n\tx\n````\n*d*", "<f:─── go>\n<c:# a *b* | c>\n\n<c:```>\n<c:    x>\n<f:───>\n<i:d>"},
	{"code:\n\n    a *b* c", ""},
	{"| a | n |\n|---|--:|\n| 日本 | 100 |\n| `x|y` |\nend", "<b:a>   <f: │ >  <b:n>\n<f:─────┼────>\n日本<f: │ >100\n<c:x|y> <f: │>\nend"},
	{"k | v\n-|-\na | one two three four five six seven", "<b:k><f: │ ><b:v>\n<f:──┼─────────────────────────────>\n" +
		"a<f: │ >one two three four five six\n <f: │ >seven"},
	{"\x1b[2J\u009b\u202e a\rb", `\x1b[2J\u009b\u202e a\rb`},
}

func TestLayout(t *testing.T) {
	for _, c := range layouts {
		if c.want == "" {
			c.want = c.markdown
		}
		if got := sketch(render(Reply{Width: 32}, c.markdown)); got != c.want {
			t.Errorf("%q:\n%s\nwant:\n%s", c.markdown, got, c.want)
		}
	}
}

func TestMarksStayWhereNoStyleShows(t *testing.T) {
	rows := render(Reply{Width: 80, KeepsMarks: true}, "## A\n- **b** `c` [d](e)")
	if len(rows) != 2 || rows[0].String() != "## A" || rows[1].String() != "• **b** `c` d (e)" {
		t.Errorf("got %v", rows)
	}
}

func TestAnUnfinishedLineIsOnlyPreviewed(t *testing.T) {
	r := Reply{Width: 80}
	if final, preview := sketch(r.Add("one\n**two** th")), sketch(r.Preview()); final != "one" || preview != "<b:two> th" {
		t.Errorf("%q is final, and %q previewed", final, preview)
	}
}

// However a text is cut into pieces, it gives the same rows, with all its letters and no control character.
func FuzzReply(f *testing.F) {
	for i, c := range layouts {
		f.Add(c.markdown, uint8(i), uint8(4*i), i%4 == 0)
	}
	f.Fuzz(func(t *testing.T, markdown string, piece, width uint8, keepsMarks bool) {
		r := Reply{Width: int(width), KeepsMarks: keepsMarks}
		whole := render(r, markdown)
		var rows []Row
		for rest := markdown; rest != ""; {
			size := min(len(rest), int(piece)+1)
			rows, rest = append(rows, r.Add(rest[:size])...), rest[size:]
			r.Preview()
		}
		if rows = append(rows, r.End()...); !reflect.DeepEqual(rows, whole) {
			t.Fatalf("in pieces:\n%s\nwhole:\n%s", sketch(rows), sketch(whole))
		}
		var shown string
		for _, row := range rows {
			for _, part := range row.Fold(int(width)) {
				shown += part.String()
			}
		}
		isControl := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
		if !utf8.ValidString(shown) || strings.ContainsFunc(shown, isControl) {
			t.Fatalf("%q is not safe", shown)
		}
		// A link's title is left out, and so is a label that repeats the address.
		for letter := 'a'; letter <= 'z' && !strings.Contains(markdown, "]("); letter++ {
			if strings.Count(shown, string(letter)) < strings.Count(markdown, string(letter)) {
				t.Fatalf("%q has lost a %c", shown, letter)
			}
		}
	})
}
