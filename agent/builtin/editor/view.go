package editor

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
)

func (e Editor) view(path string, lines []int) (string, error) {
	t, err := e.tree()
	if err != nil {
		return "", err
	}
	defer t.close()
	if info, err := t.stat(path); err == nil && info.IsDir() {
		return e.viewFolder(t, path)
	}
	first, last := 1, -1
	if len(lines) == 2 {
		first, last = lines[0], lines[1]
	}
	if len(lines) != 0 && len(lines) != 2 || first < 1 || last != -1 && last < first {
		return "", errors.New("view_range must be [first, last], counted from 1; a last of -1 is the end of the file")
	}
	f, err := openText(t, path)
	if err != nil {
		return "", err
	}
	defer f.close()
	p := e.page()
	var line []byte
	for n := 1; last == -1 || n <= last; n++ {
		line, err = f.line(line)
		switch {
		case errors.Is(err, io.EOF) && n > first:
			return p.String(), nil
		case errors.Is(err, io.EOF) && first == 1:
			return "(empty file)", nil
		case errors.Is(err, io.EOF):
			return "", fmt.Errorf("view_range starts at line %d, but %s ends at line %d", first, path, n-1)
		case err != nil:
			return "", err
		case n < first:
			continue
		}
		numbered := fmt.Sprintf("%6d\t%s", n, line)
		if p.add(numbered) {
			continue
		}
		if n > first {
			return p.String() + fmt.Sprintf("[cut here; see more with view_range [%d, %d]]", n, last), nil
		}
		p.WriteString(clip(numbered, p.room()) + "\n")
	}
	return p.String(), nil
}

// viewFolder lists two levels, or as much of the first as fits.
func (e Editor) viewFolder(t tree, path string) (string, error) {
	p := e.page()
	switch fits, err := list(t, p, path, "", 2); {
	case err != nil:
		return "", err
	case p.Len() == 0 && fits:
		return "(empty folder)", nil
	case fits:
		return p.String(), nil
	}
	p = e.page()
	fits, err := list(t, p, path, "", 1)
	if fits {
		return p.String() + "[only one level fits; view a folder to see inside it]", err
	}
	return p.String() + "[cut here; the folder has more entries than fit]", err
}

func list(t tree, p *page, dir, prefix string, depth int) (fits bool, err error) {
	all, err := entries(t, dir)
	if err != nil {
		return true, err
	}
	for _, entry := range all {
		name := prefix + entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		if !p.add(name) {
			return false, nil
		}
		if entry.IsDir() && depth > 1 {
			fits, err := list(t, p, filepath.Join(dir, entry.Name()), name, depth-1)
			if !fits || err != nil && !p.add(name+" [cannot be read]") {
				return false, nil
			}
		}
	}
	return true, nil
}
