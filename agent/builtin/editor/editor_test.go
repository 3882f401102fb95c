package editor

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func contents(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func swap(old, with string) Input { return Input{Command: "str_replace", OldStr: &old, NewStr: &with} }
func add(after int, text string) Input {
	return Input{Command: "insert", InsertLine: &after, NewStr: &text}
}
func look(lines ...int) Input { return Input{Command: "view", ViewRange: lines} }
func at(path string, in Input) Input {
	in.Path = path
	return in
}

func TestEdits(t *testing.T) {
	for _, c := range []struct {
		name, before string
		in           Input
		after        string
	}{
		{"LF text matches a CRLF file", "a\r\nb\r\nc\r\n", swap("a\nb", "x\ny"), "x\r\ny\r\nc\r\n"},
		{"a line added to a CRLF file is CRLF", "a\r\nb\r\n", swap("a", "a\nnew"), "a\r\nnew\r\nb\r\n"},
		{"one CRLF line leaves the rest matchable", "a\r\nb\nc\n", swap("b\nc", "x\ny"), "a\r\nx\ny\n"},
		{"one LF line converts nothing", "a\r\nb\nc\r\n", swap("c", "x"), "a\r\nb\nx\r\n"},
		{"context keeps its endings", "a\nb\r\nc\n", swap("a\nb\nc", "x\ny\nb\nz"), "x\ny\r\nb\r\nz\n"},
		{"CRLF text matches an LF file", "a\nb\n", swap("a\r\nb", "x\r\ny"), "x\ny\n"},
		{"odd bytes stay", bom + "a\xe9\r\nb", swap("b", "c\nd"), bom + "a\xe9\r\nc\r\nd"},
		{"lines are joined", "a\r\nb\r\n", swap("a\n", "a"), "ab\r\n"},
		{"no new_str deletes", "a\nb\n", Input{Command: "str_replace", OldStr: new("a\n")}, "b\n"},
		{"an insert goes after the BOM", bom + "a\r\n", add(0, "x"), bom + "x\r\na\r\n"},
		{"an insert follows its line's ending", "a\nb\r\nc\n", add(2, "x\ny\n"), "a\nb\r\nx\r\ny\r\nc\n"},
		{"an insert adds no final newline", "a\r\nb", add(2, "x\n"), "a\r\nb\r\nx"},
		{"an insert fills an empty file", "", add(0, "x"), "x\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := put(t, t.TempDir(), "f", c.before)
			_, err := Editor{}.Do(at(path, c.in))
			if got := contents(path); err != nil || got != c.after {
				t.Errorf("got %q, %v; want %q", got, err, c.after)
			}
		})
	}
}

func TestRefusalsChangeNothing(t *testing.T) {
	for _, c := range []struct {
		text string
		in   Input
		want string
	}{
		{"x\ny\nx\n", swap("x", "z"), "lines 1, 3"},
		{"aaa", swap("aa", "b"), "more than once"},
		{"x", swap("y", "z"), "not found"},
		{"x", swap("", "z"), "not empty"},
		{"x", swap("x", "x"), "the same"},
		{"x\n", add(2, "z"), "from 0 to 1"},
		{"x", Input{Command: "insert"}, "needs insert_line"},
		{"x", Input{Command: "create", FileText: new("")}, "already exists"},
		{"x", Input{Command: "undo_edit"}, "unknown command"},
		{"x\x00", look(), "binary"},
		{"x\ry\r", look(), "CR alone"},
		{"\xff\xfex\x00", swap("x", "y"), "UTF-16"},
		{"x\n", look(2, 3), "ends at line 1"},
		{"x\n", look(0, 1), "view_range must"},
		{"x\n", look(1), "view_range must"},
		{strings.Repeat("x", MaxEdit+1), add(0, "y"), "16 MiB"},
	} {
		path := put(t, t.TempDir(), "f", c.text)
		if _, err := (Editor{}).Do(at(path, c.in)); err == nil || !strings.Contains(err.Error(), c.want) || contents(path) != c.text {
			t.Errorf("want %q, got %v", c.want, err)
		}
	}
}

func TestOnlyWritableRegularFilesAreEdited(t *testing.T) {
	dir := t.TempDir()
	must(t, unix.Mkfifo(dir+"/pipe", 0o600))
	must(t, os.Chmod(put(t, dir, "locked", "x"), 0o444))
	for path, want := range map[string]string{dir + "/pipe": "not a regular", "/dev/null": "not a regular", dir + "/locked": "read-only", dir: "folder", "f": "not absolute"} {
		if _, err := (Editor{}).Do(at(path, swap("x", "y"))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", path, err)
		}
	}
	if _, err := (Editor{}).Do(at(dir+"/pipe", look())); err == nil {
		t.Error("a pipe was viewed")
	}
}

func TestAnEditKeepsTheLinkAndMode(t *testing.T) {
	dir := t.TempDir()
	target := put(t, dir, "f", "a\n")
	must(t, os.Chmod(target, 0o777))
	must(t, os.Symlink("f", dir+"/link"))
	var in Input
	must(t, json.Unmarshal([]byte(`{"command":"insert","insert_line":1,"insert_text":"b\u001b"}`), &in))
	r, err := Editor{}.Do(at(dir+"/link", in))
	must(t, err)
	info, _ := os.Stat(target)
	left, _ := os.ReadDir(dir)
	if link, _ := os.Readlink(dir + "/link"); link != "f" || info.Mode() != 0o777 || contents(target) != "a\nb\x1b\n" || len(left) != 2 {
		t.Errorf("link %q, mode %v, files %v", link, info.Mode(), left)
	}
	if !strings.HasPrefix(r.Diff, "--- ") || !strings.HasSuffix(r.Diff, " a\n+b\uFFFD\n") {
		t.Errorf("diff %q", r.Diff)
	}
}

func TestCreateMakesFoldersUnderTheUmask(t *testing.T) {
	defer unix.Umask(unix.Umask(0o027))
	path := t.TempDir() + "/a/b/f"
	_, err := Editor{}.Do(Input{Command: "create", Path: path, FileText: new("x\r\n")})
	must(t, err)
	if info, _ := os.Stat(path); info.Mode() != 0o640 || contents(path) != "x\r\n" {
		t.Errorf("%v %q", info.Mode(), contents(path))
	}
}

func TestView(t *testing.T) {
	dir := t.TempDir()
	file := put(t, dir, "f", bom+"a\r\nb\xff\nc")
	for _, name := range []string{"d/e/deep", ".git/config", "node_modules/m"} {
		put(t, dir, name, "")
	}
	many := put(t, t.TempDir(), "many", strings.Repeat("12\n", 1000))
	long := put(t, t.TempDir(), "long", strings.Repeat("x", 3*maxLine)+"\nend\n")
	for _, c := range []struct {
		in   Input
		want string
	}{
		{at(file, look()), "     1\ta\n     2\tb\uFFFD\n     3\tc\n"},
		{at(file, look(2, 2)), "     2\tb\uFFFD\n"},
		{at(file, look(3, 99)), "     3\tc\n"},
		{at(dir, look()), "d/\nd/e/\nf\n"},
		{at(dir+"/d/e/deep", look()), "(empty file)"},
		{at(many, look()), "    18\t12\n[cut here; see more with view_range [19, -1]]"},
		{at(long, look()), "x [line cut]\n[cut here; see more with view_range [2, -1]]"},
		{at(long, look(2, -1)), "     2\tend\n"},
	} {
		r, err := Editor{MaxOutput: 300}.Do(c.in)
		same := r.Text == c.want || strings.Contains(c.want, "[cut") && strings.HasSuffix(r.Text, c.want)
		if err != nil || len(r.Text) > 300 || !same {
			t.Errorf("got %q, %v; want %q", r.Text, err, c.want)
		}
	}
}

func TestWithinConfinesAndForbidsWrites(t *testing.T) {
	top := t.TempDir()
	outside, inside := put(t, top, "outside", "needle"), put(t, top, "in/d/f", "hay\r\nneedle\r\n")
	put(t, top, "in/binary", "needle\x00")
	put(t, top, "in/.git/config", "needle")
	must(t, os.Symlink("../outside", top+"/in/link"))
	must(t, os.Symlink(top, top+"/in/up"))
	e := Editor{Within: top + "/in"}
	for _, path := range []string{outside, top, top + "/in/link", top + "/in/up/outside", top + "/in/../outside"} {
		if r, err := e.Do(at(path, look())); err == nil {
			t.Errorf("%s was viewed: %s", path, r.Text)
		}
		if text, err := e.Search("needle", path); err == nil {
			t.Errorf("%s was searched: %s", path, text)
		}
	}
	if _, err := e.Do(at(inside, swap("hay", "x"))); err == nil {
		t.Error("a file was edited")
	}
	if got, err := e.Search("^ne+dle$", e.Within); err != nil || got != fmt.Sprintf("%s:2:needle\n", inside) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestSearchIsCapped(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, "f", strings.Repeat("x\n", 1000))
	e := Editor{MaxOutput: 1000}
	if got, err := e.Search("x", dir); err != nil || len(got) > 1000 || !strings.Contains(got, "narrow") {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := e.Search("(", dir); err == nil {
		t.Error("a broken pattern was accepted")
	}
}
