// Package editor is the agent's str_replace_editor tool, and a search for the
// read-only reviewer.
//
// An edit changes only the bytes that it names. The model sees and writes LF,
// whatever endings the file has. Errors are worded for the model.
package editor

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"rein/internal/patch"
)

// MaxEdit is the size, in bytes, of the largest file that can be edited or made.
const MaxEdit = 16 << 20

const defaultMaxOutput = 16000

// Input holds the arguments of a call.
type Input struct {
	Command    string  `json:"command"`
	Path       string  `json:"path"`
	FileText   *string `json:"file_text,omitempty"`
	OldStr     *string `json:"old_str,omitempty"`
	NewStr     *string `json:"new_str,omitempty"`
	InsertText *string `json:"insert_text,omitempty"` // another name for new_str in an insert
	InsertLine *int    `json:"insert_line,omitempty"`
	ViewRange  []int   `json:"view_range,omitempty"`
}

// Writes reports whether the call would change a file.
func (in Input) Writes() bool {
	return in.Command == "create" || in.Command == "str_replace" || in.Command == "insert"
}

// A Result is what came of a call.
type Result struct {
	Text string // for the model
	Diff string // unified and safe to print, for the person; "" for a view
}

// An Editor views and changes files.
type Editor struct {
	MaxOutput int    // bytes returned per call
	Within    string // if set, the editor only reads, and only in this folder
}

// Do carries out a call.
func (e Editor) Do(in Input) (Result, error) {
	if e.Within != "" && in.Writes() {
		return Result{}, errors.New("the editor is read-only here: only view is allowed")
	}
	if err := checkPath(in.Path); err != nil {
		return Result{}, err
	}
	switch in.Command {
	case "view":
		text, err := e.view(in.Path, in.ViewRange)
		return Result{Text: text}, err
	case "create":
		if in.FileText == nil {
			return Result{}, errors.New("create needs file_text")
		}
		if err := create(in.Path, *in.FileText); err != nil {
			return Result{}, err
		}
		return Result{Text: "Created " + in.Path + ".", Diff: unified(in.Path, "", *in.FileText)}, nil
	case "str_replace":
		if in.OldStr == nil || *in.OldStr == "" {
			return Result{}, errors.New("str_replace needs an old_str that is not empty")
		}
		with := cmp.Or(in.NewStr, new(string))
		return edit(in.Path, func(text string) (string, int, error) { return replace(text, *in.OldStr, *with) })
	case "insert":
		added := cmp.Or(in.InsertText, in.NewStr)
		if added == nil || in.InsertLine == nil {
			return Result{}, errors.New("insert needs insert_line and new_str")
		}
		return edit(in.Path, func(text string) (string, int, error) { return insert(text, *in.InsertLine, *added) })
	}
	return Result{}, fmt.Errorf("unknown command %q: use view, create, str_replace or insert", in.Command)
}

func checkPath(path string) error {
	if !filepath.IsAbs(path) {
		return fmt.Errorf("the path %q is not absolute", path)
	}
	return nil
}

func (e Editor) page() *page {
	if e.MaxOutput <= 0 {
		return &page{max: defaultMaxOutput}
	}
	return &page{max: e.MaxOutput}
}

// unified has none of git's headers, since the file need not be in a repository.
func unified(path, before, after string) string {
	hunks := patch.Hunks([]byte(before), []byte(after))
	if hunks == "" {
		return ""
	}
	return printable(toLF("--- " + path + "\n+++ " + path + "\n" + hunks))
}

// printable marks controls and bytes that are not UTF-8.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// A page is output of a limited size.
type page struct {
	strings.Builder
	max int
}

// hintRoom is kept free on a page for the hint that ends it.
const hintRoom = 120

func (p *page) room() int { return max(p.max-hintRoom, p.max/2) - p.Len() }

// add appends a line, if it fits.
func (p *page) add(line string) bool {
	line = printable(line)
	if len(line) >= p.room() {
		return false
	}
	p.WriteString(line + "\n")
	return true
}

// clip shortens text to about limit bytes, and says so.
func clip(text string, limit int) string {
	if text = printable(text); len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:max(limit, 0)], "") + " [line cut]"
}
