package editor

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
)

// maxMatch is how much of a matching line is shown.
const maxMatch = 300

var errFull = errors.New("the page is full")

// Search lists, as file:line:text, the lines that match a regular expression in
// the text files at or under path. Below path it follows no links, and skips
// .git, installed packages and what it cannot read.
func (e Editor) Search(pattern, path string) (string, error) {
	if err := checkPath(path); err != nil {
		return "", err
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return "", err
	}
	t, err := e.tree()
	if err != nil {
		return "", err
	}
	defer t.close()
	info, err := t.stat(path)
	if err != nil {
		return "", err
	}
	s := search{t, re, e.page()}
	if info.IsDir() {
		err = s.folder(path)
	} else {
		err = s.file(path)
	}
	switch {
	case errors.Is(err, errFull):
		return s.page.String() + "[cut here; narrow the pattern or the path to see more]", nil
	case err != nil:
		return "", err
	case s.page.Len() == 0:
		return "(no matches)", nil
	}
	return s.page.String(), nil
}

type search struct {
	tree    tree
	pattern *regexp.Regexp
	page    *page
}

func (s search) folder(dir string) error {
	all, err := entries(s.tree, dir)
	for _, entry := range all {
		visit := s.file
		if entry.IsDir() {
			visit = s.folder
		} else if !entry.Type().IsRegular() {
			continue
		}
		if errors.Is(visit(filepath.Join(dir, entry.Name())), errFull) {
			return errFull
		}
	}
	return err
}

func (s search) file(path string) error {
	f, err := openText(s.tree, path)
	if err != nil {
		return err
	}
	defer f.close()
	var line []byte
	for n := 1; ; n++ {
		if line, err = f.line(line); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if s.pattern.Match(line) && !s.page.add(fmt.Sprintf("%s:%d:%s", path, n, clip(string(line), maxMatch))) {
			return errFull
		}
	}
}
