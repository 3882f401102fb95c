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

// Find returns the file of the plan that name stands for: a file or a folder, from dir;
// the folder of a change or a feature; or the Name of a plan. With no name it is the only
// plan that has required tasks, or else the only plan. Features are looked at last.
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
	roots := []string{dir, cmp.Or(top, dir)}
	changes := plansIn(slices.Concat(roots, foldersUnder(roots, "openspec/changes")))
	features := plansIn(foldersUnder(roots, "specs", ".specify/specs", ".kiro/specs"))
	all := distinct(slices.Concat(changes, features))
	if name == "" && len(all) == 1 {
		return all[0], nil
	}
	chosen, unread := choose(changes, name)
	if len(chosen) == 0 && unread == nil {
		chosen, unread = choose(features, name)
	}
	switch {
	case unread != nil && (name == "" || len(chosen) == 0):
		return "", unread
	case len(chosen) == 1:
		return chosen[0], nil
	case len(chosen) > 1:
		for i, file := range chosen {
			chosen[i], _ = filepath.Rel(dir, file)
		}
		return "", Error("more than one plan could be meant; name one: " + text.Some(chosen, 10))
	case name != "":
		const places = "openspec/changes, specs or .kiro/specs"
		return "", Error(fmt.Sprintf("%q is no file, no folder with a tasks.md, and no change in %s", name, places))
	case len(changes) == 1:
		return changes[0], nil
	case len(all) > 1:
		return "", Error("no plan has an open task")
	}
	return "", Error("there is no plan; write tasks.md or openspec/changes/NAME/tasks.md, or name a file")
}

// choose returns the plans with a name or, for "", with required tasks. The error is
// that of the first plan that could be one of them and cannot be read.
func choose(files []string, name string) (chosen []string, unread error) {
	for _, file := range files {
		folder := filepath.Dir(file)
		isNamedByFolder := name != "" && (isChange(folder) || isFeature(folder))
		if isNamedByFolder && Slug(filepath.Base(folder)) == Slug(name) {
			chosen = append(chosen, file)
			continue
		}
		p, err := Read(file)
		switch {
		case err != nil && isNamedByFolder:
		case err != nil:
			unread = cmp.Or(unread, err)
		case name == "" && slices.ContainsFunc(p.Tasks, Task.Required), name != "" && p.Name == Slug(name):
			chosen = append(chosen, file)
		}
	}
	return chosen, unread
}

// foldersUnder lists what each of the parents holds, in each root.
func foldersUnder(roots []string, parents ...string) (folders []string) {
	for _, root := range slices.Compact(slices.Clone(roots)) {
		for _, parent := range parents {
			entries, _ := os.ReadDir(filepath.Join(root, parent))
			for _, e := range entries {
				folders = append(folders, filepath.Join(root, parent, e.Name()))
			}
		}
	}
	return folders
}

// plansIn lists the folders' plans, but for archived ones.
func plansIn(folders []string) (files []string) {
	for _, folder := range folders {
		if file := tasksIn(folder); file != "" && !strings.Contains(file, "/openspec/changes/archive/") {
			files = append(files, file)
		}
	}
	return distinct(files)
}

// distinct keeps one path of each file that exists.
func distinct(paths []string) (files []string) {
	var seen []os.FileInfo
	for _, file := range paths {
		info, err := os.Stat(file)
		if err == nil && !slices.ContainsFunc(seen, func(s os.FileInfo) bool { return os.SameFile(s, info) }) {
			files, seen = append(files, file), append(seen, info)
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

// isFeature reports whether a folder is where spec-kit or Kiro keeps one feature's plan.
func isFeature(folder string) bool { return filepath.Base(filepath.Dir(folder)) == "specs" }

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
