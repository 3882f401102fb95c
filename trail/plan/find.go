package plan

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"rein/internal/text"
)

// Find returns the file of the plan that name stands for: a file or a folder, from
// dir; an OpenSpec change; or the Name of the plan in tasks.md. With no name it is
// the only plan that has open tasks, or else the only plan.
func Find(top, dir, name string) (file string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	if name != "" {
		if file = name; !filepath.IsAbs(name) {
			file = filepath.Join(dir, name)
		}
		if info, err := os.Stat(file); err == nil && !info.IsDir() {
			return file, nil
		}
		if file = tasksIn(file); file != "" {
			return file, nil
		}
	}
	all := candidates(cmp.Or(top, dir), dir)
	if name == "" && len(all) == 1 {
		return all[0], nil
	}
	var chosen []string
	var unread error
	for _, file := range all {
		if folder := filepath.Dir(file); name != "" && isChange(folder) {
			if filepath.Base(folder) == name || Slug(filepath.Base(folder)) == Slug(name) {
				chosen = append(chosen, file)
			}
			continue
		}
		p, err := Read(file)
		if err != nil && name == "" {
			return "", err
		}
		unread = cmp.Or(unread, err)
		if err == nil && (name == "" && slices.ContainsFunc(p.Tasks, func(t Task) bool { return !t.Done }) || name != "" && p.Name == Slug(name)) {
			chosen = append(chosen, file)
		}
	}
	switch {
	case len(chosen) == 1:
		return chosen[0], nil
	case len(chosen) > 1:
		for i, file := range chosen {
			chosen[i], _ = filepath.Rel(dir, file)
		}
		return "", Error("more than one plan could be meant; name one: " + text.Some(chosen, 10))
	case unread != nil:
		return "", unread
	case name != "":
		return "", Error(fmt.Sprintf("%q is no file, no folder with a tasks.md, and no change in openspec/changes", name))
	case len(all) > 1:
		return "", Error("no plan has an open task")
	}
	return "", Error("there is no plan; write tasks.md or openspec/changes/NAME/tasks.md, or name a file")
}

// candidates lists the plans in the current folder and at the top, but for archived ones.
func candidates(top, dir string) (files []string) {
	var seen []os.FileInfo
	for _, root := range []string{dir, top} {
		folders, changes := []string{root}, filepath.Join(root, "openspec", "changes")
		entries, _ := os.ReadDir(changes)
		for _, e := range entries {
			folders = append(folders, filepath.Join(changes, e.Name()))
		}
		for _, folder := range folders {
			file := tasksIn(folder)
			info, err := os.Stat(file)
			if err == nil && !strings.Contains(file, "/openspec/changes/archive/") && !slices.ContainsFunc(seen, func(s os.FileInfo) bool { return os.SameFile(s, info) }) {
				files, seen = append(files, file), append(seen, info)
			}
		}
	}
	return files
}

// tasksIn lists the folder, to spell the name as it is where letter case is ignored.
func tasksIn(folder string) string {
	entries, _ := os.ReadDir(folder)
	for _, e := range slices.Backward(entries) {
		if strings.EqualFold(e.Name(), "tasks.md") && !e.IsDir() {
			return filepath.Join(folder, e.Name())
		}
	}
	return ""
}

func isChange(folder string) bool {
	return strings.HasSuffix("/"+strings.TrimSuffix(filepath.Dir(folder), "/archive"), "/openspec/changes")
}

// Slug makes a Name of any text: at most 40 letters, digits and dashes, and never none.
func Slug(s string) string {
	words := strings.FieldsFunc(norm.NFC.String(strings.ToLower(s)), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
	letters := []rune(strings.Join(words, "-"))
	return cmp.Or(strings.TrimSuffix(string(letters[:min(len(letters), 40)]), "-"), "plan")
}

// RepoDir returns the work tree that a task's Repo names, free of links: a path
// from top, from ~ or from the root, or the name of top or of a folder beside it.
func RepoDir(top, repo string) (string, error) {
	top, err := filepath.EvalSymlinks(top)
	if err != nil || filepath.Clean(repo) == "." {
		return top, err
	}
	places := []string{filepath.Join(top, repo), filepath.Join(top, "..", repo)}
	switch {
	case repo == "~" || strings.HasPrefix(repo, "~/"):
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		places = []string{filepath.Join(home, repo[1:])}
	case filepath.IsAbs(repo):
		places = []string{repo}
	case strings.Contains(filepath.Clean(repo), "/"):
		places = places[:1]
	}
	for _, dir := range places {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil || dir == top {
			return filepath.EvalSymlinks(dir)
		}
	}
	return "", Error(fmt.Sprintf("Repo %q is not the top of a git work tree; looked in %s", repo, strings.Join(places, " and ")))
}
