// Package dod keeps definitions of done: Markdown checklists that say, before the
// work starts, what will be true when it is finished.
//
// It works on files alone and starts no process, so a hook can ask it on every
// tool call, and an agent can use it where git's folder is read-only.
package dod

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"rein/internal/config"
	"rein/internal/markdown"
)

// A Criterion is one item of the checklist.
type Criterion struct {
	Text string `json:"text"`
	// Command shows that it is met. Without one, its tick does.
	Command string `json:"command,omitempty"`
	Ticked  bool   `json:"ticked"`

	box int // the offset of the character between its brackets
}

// String writes the criterion on one line.
func (c Criterion) String() string {
	line := "- [ ] " + c.Text
	if c.Command != "" {
		return line + " (run: " + markdown.CodeSpan(strings.ReplaceAll(c.Command, "\n", "; ")) + ")"
	}
	if c.Ticked {
		return "- [x] " + c.Text
	}
	return line
}

// A Definition is one file. One without criteria does not count.
type Definition struct {
	Name     string      `json:"name"` // the file's, without .md
	Title    string      `json:"title"`
	Scope    []string    `json:"scope,omitempty"` // gitignore patterns
	Criteria []Criterion `json:"criteria"`
	Text     string      `json:"-"`
}

// Digest changes with the title, the scope and the criteria, and not with ticks or layout.
func (d Definition) Digest() string {
	fields := append([]string{d.Title}, d.Scope...)
	for _, c := range d.Criteria {
		fields = append(fields, "", c.Text, c.Command)
	}
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.Join(fields, "\x00"))))
}

// Parse reads a definition. The file's name is for errors, and stands in for a
// missing title.
func Parse(name, file string, data []byte) (Definition, error) {
	text, err := config.Text(file, data)
	if err != nil {
		return Definition{}, err
	}
	// Pasted from a terminal, a coloured line would silently not be a criterion.
	if before, _, coloured := strings.Cut(text, "\x1b"); coloured {
		return Definition{}, &config.Error{File: file, Line: strings.Count(before, "\n") + 1, Message: "the line holds terminal colour codes; remove them"}
	}
	p := parser{Definition: Definition{Name: name, Text: text, Criteria: []Criterion{}}, item: -1}
	offset := 0
	for line := range strings.Lines(text) {
		if p.read(line, offset); p.fault != "" {
			return Definition{}, &config.Error{File: file, Line: strings.Count(text[:offset], "\n") + 1, Message: p.fault}
		}
		offset += len(line)
	}
	for i, c := range p.Criteria {
		if c.Command == "" {
			p.Criteria[i].Text, p.Criteria[i].Command = splitCommand(c.Text)
		}
	}
	p.Criteria = slices.DeleteFunc(p.Criteria, func(c Criterion) bool { return c.Text == "" && c.Command == "" })
	if p.Title == "" {
		p.Title = name
	}
	return p.Definition, nil
}

type parser struct {
	Definition
	blocks  markdown.Blocks
	inScope bool
	item    int // the criterion that an indented line continues, or -1
	// awaiting is set after "run:" alone on its line, and during the code block that follows.
	awaiting bool
	fault    string // what is wrong with the last line
}

func (p *parser) read(line string, offset int) {
	trimmed, fenced := strings.TrimSpace(line), p.blocks.InFence()
	if p.blocks.Skips(trimmed) {
		if p.awaiting = p.awaiting && p.blocks.InFence(); p.awaiting && fenced {
			p.Criteria[p.item].addCommand(trimmed)
		}
		return
	}
	p.awaiting = p.awaiting && trimmed == ""
	item, isItem := markdown.ListItem(strings.TrimLeft(trimmed, "> "))
	label, rest, labelled := strings.Cut(item, ":")
	ticked, claim, isBox := markdown.CutBox(item)
	if isItem {
		p.fault = markdown.BoxFault(item)
	}
	if word, code, _ := strings.Cut(item, " "); isItem && isCommandLabel(word) && strings.HasPrefix(code, "`") && strings.HasSuffix(code, "`") {
		label, rest, labelled = word, code, true
	}
	switch heading, level := markdown.Heading(trimmed); {
	case trimmed == "":
	case level > 0:
		if p.inScope, p.item = isScope(heading), -1; p.Title == "" && level == 1 && !p.inScope {
			p.Title = heading
		}
	case isItem && isBox:
		p.item = len(p.Criteria)
		p.Criteria = append(p.Criteria, Criterion{Text: claim, Ticked: ticked, box: offset + strings.Index(line, "[") + 1})
	case p.item >= 0 && labelled && isCommandLabel(label) && (isIndented(line) || isItem && strings.Contains(rest, "`")):
		command := markdown.Unquote(strings.TrimPrefix(rest, "**"))
		p.Criteria[p.item].addCommand(command)
		p.awaiting = command == ""
	case p.item >= 0 && isIndented(line):
		p.Criteria[p.item].Text += " " + item
	case isItem && p.inScope:
		p.Scope = append(p.Scope, markdown.Unquote(item))
	default:
		p.item = -1
		if labelled && isScope(label) {
			p.inScope = strings.Trim(rest, "* ") == ""
			for path := range strings.SplitSeq(strings.TrimPrefix(rest, "**"), ",") {
				if path = markdown.Unquote(path); path != "" {
					p.Scope = append(p.Scope, path)
				}
			}
		}
	}
}

func isIndented(line string) bool { return line[0] == ' ' || line[0] == '\t' }

func (c *Criterion) addCommand(line string) { c.Command = strings.TrimSpace(c.Command + "\n" + line) }

func plain(label string) string { return strings.ToLower(strings.Trim(label, "*_:.( \t0123456789")) }

func isScope(label string) bool {
	return slices.Contains([]string{"scope", "in scope", "paths"}, plain(label))
}

func isCommandLabel(label string) bool {
	return slices.Contains([]string{"run", "runs", "cmd", "command", "check", "verify", "verification"}, plain(label))
}

// splitCommand separates "TEXT :: COMMAND", and "TEXT (run: `COMMAND`)".
func splitCommand(line string) (text, command string) {
	if text, command, ok := strings.Cut(line, " :: "); ok {
		return strings.TrimSpace(text), markdown.Unquote(command)
	}
	if before, code, ok := strings.Cut(line, ": `"); ok && strings.HasSuffix(strings.TrimRight(line, ")."), "`") {
		start := strings.LastIndexAny(before, " (") + 1
		if isCommandLabel(before[start:]) {
			return strings.TrimRight(before[:start], " (—–-,;"), markdown.Unquote("`" + code)
		}
	}
	if text, command, ok := strings.Cut(line, " (run: "); ok && strings.HasSuffix(command, ")") {
		return text, strings.TrimSpace(strings.TrimSuffix(command, ")"))
	}
	return line, ""
}

// Format writes a definition. Each criterion is "TEXT" or "TEXT :: COMMAND".
func Format(title string, scope, criteria []string) string {
	oneLine := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	var b strings.Builder
	b.WriteString("# " + oneLine(title) + "\n")
	if len(scope) > 0 {
		b.WriteString("\n## Scope\n\n")
	}
	for _, path := range scope {
		b.WriteString("- " + markdown.CodeSpan(oneLine(path)) + "\n")
	}
	b.WriteString("\n## Done when\n\n")
	for _, line := range criteria {
		text, command := splitCommand(line)
		b.WriteString("- [ ] " + oneLine(text) + "\n")
		for part := range strings.Lines(command) {
			b.WriteString("  - run: " + markdown.CodeSpan(strings.TrimSpace(part)) + "\n")
		}
	}
	if len(criteria) == 0 {
		b.WriteString("<!-- List at least one criterion, as in:\n- [ ] The total includes tax\n  - run: `go test ./cart`\n-->\n")
	}
	return b.String()
}
