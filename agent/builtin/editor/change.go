package editor

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"rein/internal/redact"
)

const (
	bom = "\uFEFF"
	// maxListed is how many places an ambiguous match lists.
	maxListed = 20
)

func toLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// replace replaces the one occurrence of old, and returns the line on which it started.
func replace(text, old, with string) (string, int, error) {
	if rest, ok := strings.CutPrefix(old, bom); ok && rest != "" {
		old, with = rest, strings.TrimPrefix(with, bom)
	}
	flat, old, with := toLF(text), toLF(old), toLF(with)
	at, err := locate(flat, old)
	if err != nil {
		return "", 0, err
	}
	if old == with {
		return "", 0, errors.New("old_str and new_str are the same, line endings aside")
	}
	// The change is widened to whole lines, each of which has an ending to pass on.
	start, end := strings.LastIndexByte(flat[:at], '\n')+1, at+len(old)
	end += lineOffset(flat[end:], 1)
	first := strings.Count(flat[:start], "\n")
	from := lineOffset(text, first)
	to := len(text)
	if end < len(flat) {
		to = from + lineOffset(text[from:], strings.Count(flat[start:end], "\n"))
	}
	lines := flat[start:at] + with + flat[at+len(old):end]
	return text[:from] + withEndings(lines, text[from:to], endingBefore(text, from)) + text[to:], first + 1, nil
}

func locate(text, old string) (int, error) {
	var lines []string
	at, line := 0, 1
	for from := 0; len(lines) <= maxListed; from = at + 1 {
		i := strings.Index(text[from:], old)
		if i < 0 {
			break
		}
		line += strings.Count(text[at:from+i], "\n")
		at = from + i
		lines = append(lines, strconv.Itoa(line))
	}
	switch {
	case len(lines) == 1:
		return at, nil
	case len(lines) > 1:
		if len(lines) > maxListed {
			lines[maxListed] = "and more"
		}
		return 0, fmt.Errorf("old_str occurs more than once, at lines %s; add the lines around it to single one out", strings.Join(slices.Compact(lines), ", "))
	case strings.Contains(old, redact.Mark):
		return 0, errors.New("old_str was not found: [redacted] stands for a key; match the text beside it")
	case strings.ContainsRune(old, unicode.ReplacementChar):
		return 0, errors.New("old_str was not found: \uFFFD stands for a control or a byte that is not UTF-8; match the text beside it")
	}
	return 0, errors.New("old_str was not found; it must match exactly, spaces, tabs and accents included, so view the file and copy it")
}

// withEndings gives LF text the endings of the lines that it replaces. A line
// that is still there keeps its own.
func withEndings(text, replaced, ending string) string {
	old, lines := slices.Collect(strings.Lines(replaced)), slices.Collect(strings.Lines(text))
	head, tail := 0, 0
	for head < min(len(old), len(lines)) && toLF(old[head]) == lines[head] {
		head++
	}
	for head+tail < min(len(old), len(lines)) && toLF(old[len(old)-1-tail]) == lines[len(lines)-1-tail] {
		tail++
	}
	changed := old[head : len(old)-tail]
	kept := map[string][]string{}
	for _, line := range changed {
		kept[toLF(line)] = append(kept[toLF(line)], line)
	}
	if head > 0 {
		ending = endingOf(old[head-1], ending)
	}
	out := slices.Clone(old[:head])
	for i, line := range lines[head : len(lines)-tail] {
		if i < len(changed) {
			ending = endingOf(changed[i], ending)
		}
		if same := kept[line]; len(same) > 0 {
			line, kept[line] = same[0], same[1:]
		} else {
			line = strings.Replace(line, "\n", ending, 1)
		}
		out = append(out, line)
	}
	return strings.Join(append(out, old[len(old)-tail:]...), "")
}

// insert adds whole lines after the given one, and returns the number of the first.
func insert(text string, after int, added string) (string, int, error) {
	unended := text != "" && !strings.HasSuffix(text, "\n")
	count := strings.Count(text, "\n")
	if unended {
		count++
	}
	if after < 0 || after > count {
		return "", 0, fmt.Errorf("insert_line is %d, but must be from 0 to %d", after, count)
	}
	at := lineOffset(text, after)
	ending := endingBefore(text, at)
	added = strings.ReplaceAll(strings.TrimSuffix(toLF(added), "\n"), "\n", ending)
	if unended && after == count {
		return text + ending + added, after + 1, nil
	}
	return text[:at] + added + ending + text[at:], after + 1, nil
}

// lineOffset returns the length of the first n lines.
func lineOffset(text string, n int) int {
	offset := 0
	for line := range strings.Lines(text) {
		if n--; n < 0 {
			break
		}
		offset += len(line)
	}
	return offset
}

// endingBefore returns the last line ending before an offset, or else the text's first.
func endingBefore(text string, offset int) string {
	i := strings.LastIndexByte(text[:offset], '\n')
	if i < 0 {
		i = strings.IndexByte(text, '\n')
	}
	return endingOf(text[:i+1], "\n")
}

func endingOf(line, otherwise string) string {
	switch {
	case strings.HasSuffix(line, "\r\n"):
		return "\r\n"
	case strings.HasSuffix(line, "\n"):
		return "\n"
	}
	return otherwise
}
