package prose

import (
	"slices"
	"strings"

	"rein/internal/text"
)

const (
	maxColumns      = 40
	narrowestColumn = 6
	columnBorder    = " │ "
)

// alignments matches the line below a table's heads.
var alignments = text.Pattern{Source: `^ *\|? *:?-+:? *(?:\| *:?-+:? *)*\|? *$`}

// joinsTable holds a line back if it may be part of a table, since a column's width depends on every row.
func (r *Reply) joinsTable(line string) bool {
	fits := strings.Contains(line, "|") && strings.Count(line, "|") <= maxColumns
	if !fits || (len(r.table) == 1 && !alignments.Compiled().MatchString(line)) {
		r.endTable()
	}
	if fits {
		r.table = append(r.table, line)
	}
	return fits
}

func (r *Reply) endTable() {
	lines := r.table
	r.table = nil
	if len(lines) < 2 {
		for _, line := range lines {
			r.line(line)
		}
		return
	}
	var rows [][]Row
	var widths []int
	for _, line := range slices.Concat(lines[:1], lines[2:]) {
		var row []Row
		for column, cell := range cells(line) {
			if column == len(widths) {
				widths = append(widths, 1)
			}
			row = append(row, inline(cell, r.KeepsMarks))
			widths[column] = max(widths[column], row[column].width())
		}
		rows = append(rows, row)
	}
	narrow(widths, r.Width-3*(len(widths)-1))
	for _, head := range rows[0] {
		head.with(Bold)
	}
	var rules []string
	for _, width := range widths {
		rules = append(rules, strings.Repeat("─", width))
	}
	aligned := cells(lines[1])
	r.tableRow(rows[0], widths, aligned)
	r.emit(Row{{strings.Join(rules, "─┼─"), Faint}})
	for _, row := range rows[1:] {
		r.tableRow(row, widths, aligned)
	}
}

// cells splits a line at each | that is neither escaped nor in code.
func cells(line string) (all []string) {
	line = strings.TrimPrefix(strings.TrimSpace(line), "|")
	pairedTicks := strings.Count(line, "`")%2 == 0
	start, inCode := 0, false
	add := func(cell string) { all = append(all, strings.TrimSpace(strings.ReplaceAll(cell, `\|`, "|"))) }
	for i := range len(line) {
		switch {
		case line[i] == '`' && pairedTicks:
			inCode = !inCode
		case line[i] == '|' && !inCode && !strings.HasSuffix(line[:i], `\`):
			add(line[start:i])
			start = i + 1
		}
	}
	if start < len(line) {
		add(line[start:])
	}
	return all
}

// narrow takes from the widest columns until all fit.
func narrow(widths []int, room int) {
	total := 0
	for i := range widths {
		widths[i] = min(widths[i], max(room, narrowestColumn))
		total += widths[i]
	}
	for ; total > room && len(widths) > 0 && slices.Max(widths) > narrowestColumn; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
}

// tableRow takes as many rows of the terminal as its longest cell needs.
func (r *Reply) tableRow(row []Row, widths []int, aligned []string) {
	wrapped, height := make([][]Row, len(widths)), 1
	for column, cell := range row {
		for _, part := range cell.wrap(widths[column]) {
			wrapped[column] = append(wrapped[column], part.Fold(widths[column])...)
		}
		height = max(height, len(wrapped[column]))
	}
	for level := range height {
		var line Row
		for column, width := range widths {
			var part Row
			if level < len(wrapped[column]) {
				part = wrapped[column][level]
			}
			if column > 0 {
				line = append(line, Span{columnBorder, Faint})
			}
			spare, before := max(0, width-part.width()), 0
			if column < len(aligned) {
				before = spaceBefore(aligned[column], spare)
			}
			line = append(append(line, Span{strings.Repeat(" ", before), 0}), part...)
			line = append(line, Span{strings.Repeat(" ", spare-before), 0})
		}
		r.emit(line.trimmed())
	}
}

func spaceBefore(alignment string, spare int) int {
	switch {
	case !strings.HasSuffix(alignment, ":"):
		return 0
	case strings.HasPrefix(alignment, ":"):
		return spare / 2
	default:
		return spare
	}
}
