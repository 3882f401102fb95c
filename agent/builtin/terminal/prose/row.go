package prose

import (
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

// A Style is a set of ways in which text stands out.
type Style uint8

// The styles.
const (
	Bold Style = 1 << iota
	Italic
	Struck
	Underlined
	Code
	Faint
)

// A Span is text in one style. It holds no control character.
type Span struct {
	Text  string
	Style Style
}

// A Row is one line for the terminal.
type Row []Span

// String returns the row without its styles.
func (r Row) String() string {
	var b strings.Builder
	for _, span := range r {
		b.WriteString(span.Text)
	}
	return b.String()
}

func (r Row) width() int { return uniseg.StringWidth(r.String()) }

func (r Row) with(style Style) Row {
	for i := range r {
		r[i].Style |= style
	}
	return r
}

// cut splits a row at ascending offsets in its text.
func (r Row) cut(offsets []int) []Row {
	rows, at := []Row{nil}, 0
	add := func(text string, style Style) {
		if text != "" {
			rows[len(rows)-1] = append(rows[len(rows)-1], Span{text, style})
			at += len(text)
		}
	}
	for _, span := range r {
		for len(offsets) > 0 && offsets[0] < at+len(span.Text) {
			size := offsets[0] - at
			add(span.Text[:size], span.Style)
			rows, offsets, span.Text = append(rows, nil), offsets[1:], span.Text[size:]
		}
		add(span.Text, span.Style)
	}
	return rows
}

// wrap breaks a row at spaces. A word that is too long stays whole, so that a path or an address can be copied.
func (r Row) wrap(width int) []Row {
	var offsets []int
	at, used := 0, 0
	for word := range strings.SplitAfterSeq(r.String(), " ") {
		cells := uniseg.StringWidth(strings.TrimSuffix(word, " "))
		if used > 0 && cells > 0 && used+cells > width {
			offsets, used = append(offsets, at), 0
		}
		at, used = at+len(word), used+cells+1
	}
	rows := r.cut(offsets)
	for i, row := range rows {
		rows[i] = row.trimmed()
	}
	return rows
}

// trimmed drops the spaces at the end.
func (r Row) trimmed() Row {
	for i := range slices.Backward(r) {
		r[i].Text = strings.TrimRight(r[i].Text, " ")
		if r[i].Text != "" {
			return r[:i+1]
		}
	}
	return nil
}

// Fold breaks a row wherever it is full, as a terminal would.
func (r Row) Fold(width int) []Row {
	var offsets []int
	used := 0
	for characters := uniseg.NewGraphemes(r.String()); characters.Next(); {
		if used > 0 && used+characters.Width() > width {
			at, _ := characters.Positions()
			offsets, used = append(offsets, at), 0
		}
		used += characters.Width()
	}
	return r.cut(offsets)
}
