package client

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"rein/internal/document"
)

// A Section is the part of an instruction file that a command of rein's keeps.
type Section struct {
	Name    string // in its marks
	Command string
	Text    string // whole lines, with no mark in them
}

// Write merges the section into a project's file. It follows no link out of the project.
func (s Section) Write(top, name string) (changed bool, err error) {
	if err := staysInside(top, name); err != nil {
		return false, err
	}
	return Rewrite(filepath.Join(top, name), s.mergeInto)
}

// IsIn reports whether Write would change nothing.
func (s Section) IsIn(top, name string) (bool, error) {
	if err := staysInside(top, name); err != nil {
		return false, err
	}
	old, err := ReadSettings(filepath.Join(top, name))
	if err != nil {
		return false, err
	}
	merged, err := s.mergeInto(old)
	return err == nil && merged == old, err
}

func staysInside(top, name string) error {
	f, err := os.OpenInRoot(top, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return f.Close()
}

func (s Section) mergeInto(old string) (string, error) {
	if !utf8.ValidString(old) && strings.Contains(old, "\x00") {
		return "", errors.New("it is not UTF-8 text")
	}
	beginMark := fmt.Sprintf("<!-- %s:begin (%s rewrites this section) -->", s.Name, s.Command)
	endMark := fmt.Sprintf("<!-- %s:end -->", s.Name)
	newline := document.Newline(old)
	section := strings.ReplaceAll(beginMark+"\n"+s.Text+endMark, "\n", newline)
	begins, ends := strings.Count(old, beginMark), strings.Count(old, endMark)
	before, rest, _ := strings.Cut(old, beginMark)
	if _, after, closed := strings.Cut(rest, endMark); closed && begins == 1 && ends == 1 {
		return before + section + after, nil
	}
	if begins+ends > 0 {
		return "", fmt.Errorf("it needs one %[1]s:begin mark and then one %[1]s:end mark, or neither", s.Name)
	}
	for strings.TrimPrefix(old, bom) != "" && !strings.HasSuffix(old, newline+newline) {
		old += newline
	}
	return old + section + newline, nil
}
