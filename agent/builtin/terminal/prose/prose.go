// Package prose lays out a model's Markdown for a terminal, a line at a time, so that a reply can be shown while it comes.
// What it does not know as Markdown stays as written.
//
// It is no CommonMark parser. Those want the whole text, and build their tables whenever the binary starts, which every hook would pay for.
package prose

import (
	"bytes"
	"slices"
	"strings"

	"rein/internal/markdown"
	"rein/internal/text"
)

// How much of what is unfinished a preview lays out. No screen shows more.
const (
	previewBytes = 8 << 10
	previewRows  = 100
)

var (
	// lead matches the marks of quotes, the indent, and a list item's bullet or number and box.
	lead = text.Pattern{Source: `^((?: {0,3}> ?)*)( *)(?:([-*+]|\d{1,9}[.)]) +(\[[ xX]\] +)?)?`}
	rule = text.Pattern{Source: `^ *(?:(?:- *){3,}|(?:\* *){3,}|(?:_ *){3,})$`}
)

// A Reply is one text of the model's, as it comes in.
type Reply struct {
	Width int // of the terminal, in cells
	// KeepsMarks is for a terminal that shows no styles: the marks of headings, emphasis and code then stay.
	KeepsMarks bool

	pending []byte // the unfinished line
	blocks  markdown.Blocks
	table   []string // lines that are, or may yet become, a table
	inList  bool
	begun   bool // a row has been given
	gap     bool // an empty row is due before the next
	rows    []Row
}

// Add takes more text, and returns the rows that are now final.
func (r *Reply) Add(more string) []Row {
	for line := range strings.Lines(more) {
		line, ended := strings.CutSuffix(line, "\n")
		r.pending = append(r.pending, line...)
		if ended {
			r.endLine()
		}
	}
	return r.take()
}

// End returns the last rows.
func (r *Reply) End() []Row {
	if len(r.pending) > 0 {
		r.endLine()
	}
	r.endTable()
	return r.take()
}

// Preview returns what End would, or the last of it if that is long.
func (r *Reply) Preview() []Row {
	trial := *r
	if extra := len(r.pending) - previewBytes; extra > 0 {
		trial.pending = bytes.ToValidUTF8(r.pending[extra:], nil)
	}
	trial.table = slices.Clone(r.table)
	if extra := len(r.table) - previewRows; extra > 2 {
		trial.table = slices.Delete(trial.table, 2, extra)
	}
	return trial.End()
}

func (r *Reply) take() (rows []Row) {
	rows, r.rows = r.rows, nil
	return rows
}

func (r *Reply) emit(row Row) {
	if r.gap {
		r.rows = append(r.rows, nil)
	}
	r.rows, r.begun, r.gap = append(r.rows, row), true, false
}

func (r *Reply) endLine() {
	line := text.Safe(strings.ReplaceAll(strings.TrimRight(string(r.pending), "\r"), "\t", "    "))
	r.pending = r.pending[:0]
	trimmed := strings.TrimSpace(line)
	indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
	wasInFence := r.blocks.InFence()
	// An HTML comment is text here, so only fences are followed.
	if wasInFence || strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~") {
		r.blocks.Skips(trimmed)
	}
	switch {
	case wasInFence != r.blocks.InFence():
		r.endTable()
		r.emit(Row{{strings.TrimRight(indent+"─── "+strings.TrimLeft(trimmed, "`~ "), " "), Faint}})
	case wasInFence:
		r.emit(Row{{line, Code}})
	case !r.joinsTable(line):
		r.line(line)
	}
}

// line lays out what is neither fenced code nor a table.
func (r *Reply) line(line string) {
	if strings.TrimSpace(line) == "" {
		r.gap = r.begun
		return
	}
	if rule.Compiled().MatchString(line) {
		r.emit(Row{{strings.Repeat("─", max(3, min(r.Width, 40))), Faint}})
		return
	}
	parts := lead.Compiled().FindStringSubmatch(line)
	quotes, indent, marker, box := strings.Repeat("│ ", strings.Count(parts[1], ">")), parts[2], parts[3], parts[4]
	r.inList = marker != "" || (r.inList && indent != "")
	if isCode := len(indent) >= 4 && quotes == "" && !r.inList; isCode {
		r.emit(Row{{line, 0}})
		return
	}
	if len(marker) == 1 {
		marker = "•"
	}
	if marker != "" {
		indent += marker + " " + box
	}
	first := Row{{quotes, Faint}, {indent, 0}}
	later := Row{{quotes, Faint}, {strings.Repeat(" ", first[1:].width()), 0}}
	if later.width() > r.Width/2 {
		later = nil
	}
	for _, row := range r.content(line[len(parts[0]):]).wrap(r.Width - later.width()) {
		r.emit(slices.Concat(first, row))
		first = later
	}
}

func (r *Reply) content(words string) Row {
	title, level := markdown.Heading(words)
	switch {
	case level == 0 || level > 6 || r.KeepsMarks:
		return inline(words, r.KeepsMarks)
	case level <= 2:
		return inline(title, false).with(Bold | Underlined)
	default:
		return inline(title, false).with(Bold)
	}
}
