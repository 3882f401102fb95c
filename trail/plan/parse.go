package plan

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/config"
	"rein/internal/markdown"
)

// MaxTasks is the most tasks that a plan may have.
const MaxTasks = 5000

// Read reads a plan of at most 1 MiB.
func Read(file string) (*Plan, error) {
	file, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	data, err := config.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return Parse(file, data)
}

// Parse reads a plan's content. What is wrong with its tasks is for Check to say.
func Parse(file string, data []byte) (*Plan, error) {
	text, err := config.Text(file, data)
	if err != nil {
		return nil, err
	}
	r := reader{Plan: &Plan{File: file, Tasks: []Task{}, text: text}, offset: len(data) - len(text)}
	for line := range strings.Lines(text) {
		r.line++
		if fault := r.read(strings.TrimRight(line, "\r\n")); fault != "" {
			return nil, &config.Error{File: file, Line: r.line, Message: fault}
		}
		r.offset += len(line)
	}
	if r.blocks.Open() {
		return nil, &config.Error{File: file, Line: r.blockLine, Message: "this code block or comment is never closed, so it hides the rest of the plan"}
	}
	r.Preamble = strings.TrimSpace(strings.Join(r.preamble, "\n"))
	for i, d := range r.drafts {
		r.Tasks[i].Text = strings.TrimSpace(strings.Join(d.lines, "\n"))
		r.Tasks[i].ID, r.Tasks[i].Title = cutID(strings.Join(d.title, " "))
		for _, f := range d.fields {
			f.fill(&r.Tasks[i])
		}
	}
	r.number()
	r.linkTasks()
	r.requireDependencies()
	r.Name = nameOf(file, r.Title, r.isNamed)
	return r.Plan, nil
}

// A draft is a task's lines, sorted into fields.
type draft struct {
	indent       int
	lines, title []string
	fields       []*field
}

type reader struct {
	*Plan
	line, offset int
	blocks       markdown.Blocks
	blockLine    int
	preamble     []string
	drafts       []draft // one for each task
	open         []int   // the tasks that the line is under, outermost first
	acceptance   int     // the level of the Acceptance heading that the line is under
	afterBlank   bool
	isNamed      bool // the title has the form "Change: NAME"
}

// current returns the innermost open task and its last field. Either may be nil.
func (r *reader) current() (*draft, *field) {
	if len(r.open) == 0 {
		return nil, nil
	}
	d := &r.drafts[r.open[len(r.open)-1]]
	if len(d.fields) == 0 {
		return d, nil
	}
	return d, d.fields[len(d.fields)-1]
}

// leave closes the tasks that a line of this indent is not under, but for the first few.
func (r *reader) leave(indent, keep int) {
	for len(r.open) > keep && r.drafts[r.open[len(r.open)-1]].indent >= indent {
		r.open = r.open[:len(r.open)-1]
	}
}

func (r *reader) read(line string) (fault string) {
	trimmed := strings.TrimSpace(line)
	if !r.blocks.Open() {
		r.blockLine = r.line
	}
	fenced := r.blocks.InFence()
	heading, level := markdown.Heading(trimmed)
	switch _, f := r.current(); {
	case r.blocks.Skips(trimmed):
		if f != nil && fenced && r.blocks.InFence() {
			f.addCode(r.blockLine, line)
		}
	case strings.Contains(line, "\x1b"):
		return "the line holds terminal colour codes; remove them"
	case level > 0:
		r.heading(heading, level)
	case trimmed != "":
		fault = r.content(line, trimmed)
	}
	r.afterBlank = trimmed == ""
	if d, _ := r.current(); d != nil {
		d.lines = append(d.lines, line)
	} else if len(r.Tasks) == 0 {
		r.preamble = append(r.preamble, line)
	}
	return fault
}

func (r *reader) heading(text string, level int) {
	if r.open = nil; level <= r.acceptance {
		r.acceptance = 0
	}
	if r.acceptance == 0 && fieldNamed(plain(text)) == acceptance {
		r.acceptance = level
	}
	if level == 1 && r.Title == "" && len(r.Tasks) == 0 {
		r.Title = text
		if label, name, ok := strings.Cut(text, ":"); ok && (plain(label) == "change" || plain(label) == "tasks" || plain(label) == "plan") {
			r.Title, r.isNamed = strings.Trim(name, "*` \t"), plain(label) == "change"
		}
	}
}

func (r *reader) content(line, trimmed string) (fault string) {
	indent := indentOf(line)
	item, isItem := markdown.ListItem(trimmed)
	ticked, title, isBox := markdown.CutBox(item)
	isBox = isBox && isItem
	title, isStarred := cutStar(title)
	d, f := r.current()
	kind, value := cutField(item)
	switch under := f != nil && indent > d.indent; {
	case isItem && markdown.BoxFault(item) != "":
		return markdown.BoxFault(item)
	case under && isBox && f.kind == acceptance && indent >= f.indent:
		f.add(title, true)
	case under && indent > f.indent && (f.kind == acceptance && (isItem || f.isItem) || !isBox && kind == noField):
		f.add(item, isItem)
	case isBox && len(r.Tasks) == MaxTasks:
		return fmt.Sprintf("the plan has more than the limit of %d tasks", MaxTasks)
	case isBox && (r.acceptance == 0 || hasID(title)):
		r.leave(indent, 0)
		isOptional := isStarred || (len(r.open) > 0 && r.Tasks[r.open[len(r.open)-1]].Optional)
		r.open = append(r.open, len(r.Tasks))
		r.Tasks = append(r.Tasks, Task{Line: r.line, Done: ticked, Optional: isOptional, box: r.offset + strings.IndexByte(line, '[') + 1})
		r.drafts = append(r.drafts, draft{indent: indent, title: []string{title}})
	case d == nil:
	case kind == noField && isItem && indent > d.indent && misspelt(item) != "":
		return fmt.Sprintf("this is no field of a task; did you mean %q?", misspelt(item))
	case kind != noField:
		r.leave(indent, 1)
		d, _ = r.current()
		d.fields = append(d.fields, &field{kind: kind, line: r.line, indent: indent, isItem: isItem, values: [][]string{{value}}})
	case !isItem && !r.afterBlank && f == nil:
		d.title = append(d.title, item)
	case !isItem && !r.afterBlank, under && isItem && !f.isItem:
		f.add(item, isItem)
	default:
		r.leave(indent, 0)
		if d, _ = r.current(); d != nil {
			d.fields = append(d.fields, &field{kind: remark, indent: indent, isItem: true})
		}
	}
	return ""
}

func indentOf(line string) (columns int) {
	for _, c := range line {
		switch c {
		case ' ', '\u00a0':
			columns++
		case '\t':
			columns += 4 - columns%4
		default:
			return columns
		}
	}
	return columns
}

const decoration = "*_`[]():,."

// cutID takes T001, API-2, 1.2 or "3." from the start of a title. A bare number is a word.
func cutID(title string) (id, rest string) {
	words := strings.Fields(title)
	if len(words) == 0 {
		return "", ""
	}
	id = strings.Trim(words[0], decoration)
	number := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(id), "t"), "-")
	if prefix, digits, ok := strings.Cut(id, "-"); ok && len(prefix) <= 8 && strings.Trim(prefix, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" && !slices.Contains([]string{"UTF", "SHA", "ISO"}, prefix) {
		number = digits
	}
	suffix := strings.TrimLeft(number, "0123456789.")
	switch {
	case number == "" || number[0] < '0' || number[0] > '9', len(id) > 32, strings.Contains(id, ".."),
		len(suffix) > 1, suffix != "" && (suffix[0] < 'a' || suffix[0] > 'z'), id[0] == '-',
		len(number) == len(id) && !strings.ContainsAny(words[0], ".):"):
		return "", strings.Join(words, " ")
	}
	rest = strings.Join(words[1:], " ")
	if strings.Count(words[0], "**") == 1 {
		rest = strings.Replace(rest, "**", "", 1)
	}
	for _, dash := range []string{"- ", "– ", "— ", ": "} {
		rest = strings.TrimPrefix(rest, dash)
	}
	return id, rest
}

func hasID(title string) bool {
	id, _ := cutID(title)
	return id != ""
}

// key is the same for T001, t001 and T1.
func key(id string) string {
	id = strings.ToUpper(id)
	if number, ok := strings.CutPrefix(id, "T"); ok {
		return "T" + strings.TrimLeft(number, "-0")
	}
	return id
}

// number gives each task without an id the first free one from its position on.
func (p *Plan) number() {
	p.index = make(map[string]int, len(p.Tasks))
	for i, t := range p.Tasks {
		if t.ID != "" && p.position(t.ID) < 0 {
			p.index[key(t.ID)] = i
		}
	}
	n := 0
	for i := range p.Tasks {
		for t := &p.Tasks[i]; t.ID == ""; {
			n = max(n, i) + 1
			if id := fmt.Sprintf("T%03d", n); p.position(id) < 0 {
				t.ID, p.index[key(id)] = id, i
			}
		}
	}
}

// linkTasks spells dependencies as their tasks do, and adds those that a title names.
func (p *Plan) linkTasks() {
	for i := range p.Tasks {
		t := &p.Tasks[i]
		for k, id := range t.DependsOn {
			if other := p.position(id); other >= 0 {
				t.DependsOn[k] = p.Tasks[other].ID
			}
		}
		// spec-kit writes "(depends on T012, T013)". That is prose, so only an earlier task's id counts.
		_, remark, _ := strings.Cut(strings.ToLower(t.Title), "(depends on")
		remark, _, _ = strings.Cut(remark, ")")
		for _, id := range ids(remark) {
			if other := p.position(id); other >= 0 && other < i && !slices.Contains(t.DependsOn, p.Tasks[other].ID) {
				t.DependsOn = append(t.DependsOn, p.Tasks[other].ID)
			}
		}
	}
}

// position returns the place of the first task with the id, or -1.
func (p *Plan) position(id string) int {
	if i, ok := p.index[key(id)]; ok {
		return i
	}
	return -1
}

// nameOf prefers the folder where each change has one, since titles there repeat: Kiro's is "Implementation Plan".
func nameOf(file, title string, isNamed bool) string {
	folder, stem := filepath.Dir(file), strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	if strings.EqualFold(title, "tasks") {
		title = ""
	}
	if strings.EqualFold(stem, "tasks") {
		if stem = filepath.Base(folder); isChange(folder) || (isFeature(folder) && !isNamed) {
			title = ""
		}
	}
	return Slug(cmp.Or(title, stem))
}
