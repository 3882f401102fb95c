package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"rein/gate"
	"rein/internal/text"
)

// Everything printed passes through text.Safe here, so no caller has to.

// An output remembers a write that failed, so that a lost answer is no success.
type output struct {
	*os.File
	fault error
}

func (o *output) Write(p []byte) (int, error) {
	n, err := o.File.Write(p)
	o.fault = cmp.Or(o.fault, err)
	return n, err
}

func (o *output) WriteString(s string) (int, error) { return o.Write([]byte(s)) }

func isTerminal(f interface{ Fd() uintptr }) bool { return term.IsTerminal(int(f.Fd())) }

// say prints a line of a command's answer.
func (s *session) say(line string) {
	s.clearProgress()
	_, _ = fmt.Fprintln(s.stdout, text.Safe(line))
}

// warn prints a line that is not part of the answer.
func (s *session) warn(line string) {
	s.clearProgress()
	_, _ = fmt.Fprintln(s.stderr, "rein: "+text.Safe(line))
}

func (s *session) printJSON(value any) error {
	s.clearProgress()
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := s.stdout.Write(text.SafeJSON(line.Bytes()))
	return err
}

// A table is rows whose columns line up.
type table [][]string

// add appends a labelled row. A label that repeats the last one is left blank.
func (t *table) add(label, value string) {
	for i := len(*t) - 1; i >= 0; i-- {
		if last := (*t)[i][0]; last == label+":" {
			*t = append(*t, []string{"", value})
			return
		} else if last != "" {
			break
		}
	}
	*t = append(*t, []string{label + ":", value})
}

func (t table) print(w io.Writer, indent string) {
	var widths []int
	for _, row := range t {
		for i := range row {
			if row[i] = text.Safe(row[i]); i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i]))
		}
	}
	out := bufio.NewWriter(w)
	for _, row := range t {
		line := indent
		for i, cell := range row {
			line += cell + strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell)+2)
		}
		_, _ = out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	_ = out.Flush()
}

func headline(p gate.Problem) string { return p.Summary + " (" + string(p.Code) + ")" }

func particulars(p gate.Problem) table {
	var t table
	for _, d := range p.Details {
		t.add(d.Label, d.Text)
	}
	for _, f := range p.Fixes {
		t.add(f.Label, f.Command)
	}
	return t
}

func (s *session) printProblem(lead string, p gate.Problem) {
	s.warn(strings.TrimPrefix(lead+": "+headline(p), ": "))
	particulars(p).print(s.stderr, "  ")
}

// refuse prints a verdict's problems, and returns errNo if they block. What is
// refused is a noun, such as "commit".
func (s *session) refuse(what string, v gate.Verdict) error {
	lead := what + " blocked"
	if !v.Enforced {
		lead = what + " would be blocked, but enforce = false"
	}
	for _, p := range v.Problems {
		s.printProblem(lead, p)
	}
	return answer(v)
}

func answer(v gate.Verdict) error {
	if v.Blocks() {
		return errNo
	}
	return nil
}

// A verdictJSON is a verdict with its answer spelt out.
type verdictJSON struct {
	OK bool `json:"ok"`
	gate.Verdict
}

func asJSON(v gate.Verdict) verdictJSON { return verdictJSON{v.OK(), v} }

// progress returns a reporter that keeps one line up to date on a terminal.
func (s *session) progress(what string) func(done, total int) {
	return func(done, total int) { s.showProgress(fmt.Sprintf("%s: %d/%d", what, done, total)) }
}

func (s *session) showProgress(line string) {
	width, _, err := term.GetSize(int(s.stderr.Fd()))
	if err != nil {
		return
	}
	shown := []rune("rein: " + text.Safe(line))
	if width > 1 {
		shown = shown[:min(len(shown), width-1)]
	}
	s.progressShown = true
	_, _ = io.WriteString(s.stderr, "\r"+string(shown)+"\x1b[K")
}

func (s *session) clearProgress() {
	if s.progressShown {
		s.progressShown = false
		_, _ = io.WriteString(s.stderr, "\r\x1b[K")
	}
}

func names[T fmt.Stringer](items []T) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = item.String()
	}
	return all
}

// refuseWith ends a command on one problem.
func (s *session) refuseWith(lead string, p gate.Problem) error {
	if s.json {
		return errors.Join(errNo, s.printJSON(asJSON(gate.Verdict{Enforced: true, Problems: []gate.Problem{p}})))
	}
	s.printProblem(lead, p)
	return errNo
}

func quoted(args []string) []string {
	for i, arg := range args {
		args[i] = text.Shell(arg)
	}
	return args
}
