package outcome

import (
	"cmp"
	"slices"
	"strings"
)

// A nest collects results from an output where subtests are indented, and come before their parent.
// It keeps the leaves, and a parent that fails when none of its subtests does.
type nest struct {
	roll
	levels []level
	isLeaf bool // the last result was kept as the last test
}

// A level is the results at one indent that have no parent yet.
type level struct{ indent, first int }

func (n *nest) result(indent int, test Test) {
	first, isParent := len(n.tests), false
	for len(n.levels) > 0 && n.levels[len(n.levels)-1].indent > indent {
		first, isParent = n.levels[len(n.levels)-1].first, true
		n.levels = n.levels[:len(n.levels)-1]
	}
	if len(n.levels) == 0 || n.levels[len(n.levels)-1].indent < indent {
		n.levels = append(n.levels, level{indent, first})
	}
	isFile, children := indent == 0 && isTestFile(test.Name), n.tests[min(first, len(n.tests)):]
	for i := range children {
		switch child := &children[i]; {
		case isFile:
			child.Group = plainName(test.Name)
		case n.bytes < mostBytes:
			child.Name, n.bytes = plainName(test.Name+"/"+child.Name), n.bytes+len(test.Name)
		default:
			n.isCut = true
		}
	}
	if isFile {
		test.Group, test.Name = test.Name, ""
	}
	n.isLeaf = !isParent && !isFile
	if test.Result == Failed {
		n.isLeaf = !slices.ContainsFunc(children, func(child Test) bool { return child.Result == Failed })
	}
	if n.isLeaf {
		n.add(test)
	}
}

func (n *nest) explainLeaf(text string) {
	if n.isLeaf {
		n.explainLast(text)
	}
}

// tap reads the Test Anything Protocol, as node --test, bats, prove -v, tape and ava --tap print it:
//
//	TAP version 13
//	ok 1 - adds
//	not ok 2 - divides # TODO
//	1..2
//
// The plan comes first or last. Lines without one are not TAP.
type tap struct {
	frames
	document tapDocument
	file     string // that prove announced
	hasEnded bool   // only comments have followed a document
}

type tapDocument struct {
	nest
	isVersioned, isPlanned bool
	planned, points        int
	comment                string // the last one, which tape makes the name of the test
	remarks                quote  // the comments since the last result
	inBlock                bool   // of YAML
	blockIndent            int
}

// tapNoise starts the lines of Node's YAML that do not say what went wrong.
var tapNoise = prefixes{"duration_ms:", "type:", "location:", "failureType:", "code:", "error: |-"}

func (p *tap) read(l *line, t *tally) {
	d, text := &p.document, l.trimmed
	p.hasEnded = p.hasEnded && text[0] == '#'
	if d.inBlock && l.indent() >= d.blockIndent {
		d.readBlock(l)
		return
	}
	d.inBlock = false
	switch {
	case text == "---" && l.indent() > 0 && len(d.levels) > 0:
		d.inBlock, d.blockIndent = true, l.indent()
	case text[0] == '#':
		d.readComment(l)
	case strings.HasPrefix(l.text, "TAP version 1"):
		p.end(t)
		p.start(t)
		d.isVersioned = true
	case strings.HasPrefix(l.text, "1.."):
		p.readPlan(l.text[len("1.."):], t)
	case d.isPlanned && d.points >= d.planned:
		p.end(t)
		p.read(l, t)
	case strings.HasSuffix(text, "..") && strings.Contains(text, " .."):
		p.file = firstWord(text)
	case text == "ok" && l.indent() == 0: // prove's verdict
	case strings.HasPrefix(text, "ok "):
		p.readPoint(l, text[len("ok"):], Passed)
	case strings.HasPrefix(text, "not ok "):
		p.readPoint(l, text[len("not ok"):], Failed)
	}
}

func (p *tap) readPlan(text string, t *tally) {
	d := &p.document
	planned, rest, ok := number(text)
	if !ok || (rest != "" && !strings.HasPrefix(rest, " #")) {
		return
	}
	if d.isPlanned {
		p.end(t)
	}
	d.isPlanned, d.planned = true, planned
	if d.points >= planned {
		p.end(t)
	}
}

func (p *tap) readPoint(l *line, text string, result Result) {
	d := &p.document
	index, text, isNumbered := number(text[len(" "):])
	if !isNumbered && (text == "" || text[0] == ' ' || (!d.isPlanned && !d.isVersioned)) {
		return
	}
	if l.indent() == 0 {
		if index == 1 && d.points > 0 && !d.isPlanned && !d.isVersioned {
			*d = tapDocument{}
		}
		d.points++
	}
	name, isDashed := strings.CutPrefix(unindent(text), "- ")
	name, directive, _ := strings.Cut(" "+name, " # ")
	switch word := strings.ToLower(directive); {
	case strings.HasPrefix(word, "skip"), strings.HasPrefix(word, "todo"):
		result = Skipped
	case directive != "" && !strings.HasPrefix(word, "time"):
		name += " # " + directive
	}
	if at := strings.LastIndex(name, " in "); at > 0 && strings.HasSuffix(name, "ms") { // bats --timing
		if _, rest, _ := number(name[at+len(" in "):]); unindent(rest) == "ms" {
			name = strings.TrimSuffix(name[:at], " #")
		}
	}
	name = strings.NewReplacer(`\#`, "#", `\\`, `\`).Replace(unindent(name))
	test := Test{Group: p.file, Name: cmp.Or(name, "(unnamed)"), Result: result}
	if d.isVersioned && !isDashed && d.comment != "" {
		test.Name = d.comment + "/" + test.Name
	}
	if isTestFile(name) {
		test.Failure = string(d.remarks)
	}
	d.result(l.indent(), test)
	d.remarks = ""
}

func (d *tapDocument) readComment(l *line) {
	text := unindent(l.trimmed[len("#"):])
	switch {
	case strings.HasPrefix(text, "Subtest"):
	case d.isVersioned:
		d.comment = text
		d.remarks.add(text)
	default:
		d.explainLeaf(text)
	}
}

func (d *tapDocument) readBlock(l *line) {
	switch text, last := l.trimmed, len(d.tests)-1; {
	case text == "..." && l.indent() == d.blockIndent:
		d.inBlock = false
	case text == "type: 'suite'" && d.isLeaf && last >= 0 && d.tests[last].Result == Passed:
		d.tests, d.isLeaf = d.tests[:last], false // it holds no test
	case !tapNoise.start(text):
		d.explainLeaf(text)
	}
}

func (p *tap) end(t *tally) {
	d := &p.document
	r := run{runner: "tap", Counts: d.counts(), roll: d.roll, isNamed: d.isPlanned && d.points == d.planned}
	switch {
	case d.isVersioned && (d.isPlanned || d.points > 0):
		p.finish(t, r)
		// Without all that was planned, the counts are no proof that all are named.
		t.isCut = t.isCut || !r.isNamed
		p.hasEnded = true
	case d.isVersioned:
		p.abandon()
		t.isCut = true
	case d.isPlanned && d.points > 0:
		t.add(r)
	default:
		*d = tapDocument{}
		return
	}
	*d, p.file = tapDocument{}, ""
}
