package git

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// attributeFiles holds the blob of each .gitattributes file on the way to some
// paths, by its own path. The id is empty where there is no such file.
type attributeFiles map[string]ID

// A unionGroup is the merges whose attribute files agree, so that they can share processes.
type unionGroup struct {
	files  attributeFiles
	merges []*merge
}

// retryWithUnion runs conflicted merges again where their attributes give a
// conflicted path the union driver. Git never merges with the attribute files
// themselves, which could choose any other driver too.
func (r *Repo) retryWithUnion(merges []*merge) error {
	var groups []*unionGroup
	texts := map[ID][]byte{"": nil}
	for _, m := range merges {
		if m.attributes == "" {
			continue
		}
		files, err := r.attributeFilesFor(m)
		if err != nil {
			return err
		}
		mentioned, err := r.mentionUnion(files, texts)
		if err != nil {
			return err
		}
		if !mentioned {
			continue
		}
		i := slices.IndexFunc(groups, func(g *unionGroup) bool { return g.files.agreeWith(files) })
		if i < 0 {
			i, groups = len(groups), append(groups, &unionGroup{files: attributeFiles{}})
		}
		maps.Copy(groups[i].files, files)
		groups[i].merges = append(groups[i].merges, m)
	}
	for _, g := range groups {
		if err := r.retryGroup(g, texts); err != nil {
			return err
		}
	}
	return nil
}

func (r *Repo) attributeFilesFor(m *merge) (attributeFiles, error) {
	tree, err := r.TreeOf(m.attributes)
	if err != nil {
		return nil, err
	}
	files := attributeFiles{}
	for _, path := range m.Conflicts {
		folder := ""
		for name := range strings.SplitSeq(path, "/") {
			file := folder + ".gitattributes"
			v, err := r.VersionAt(tree, file)
			if err != nil {
				return nil, err
			}
			if !isRegular(v) {
				v = ""
			}
			files[file] = v.ID()
			folder += name + "/"
		}
	}
	return files, nil
}

// mentionUnion also adds the files' content to texts.
func (r *Repo) mentionUnion(files attributeFiles, texts map[ID][]byte) (mentioned bool, err error) {
	for _, id := range files {
		if _, ok := texts[id]; !ok {
			o, err := r.Read(string(id))
			if err != nil {
				return false, err
			}
			// Git skips a byte order mark in the work tree, but not in the index.
			texts[id] = bytes.TrimPrefix(o.Data, []byte("\uFEFF"))
		}
		mentioned = mentioned || bytes.Contains(texts[id], []byte("union"))
	}
	return mentioned, nil
}

func (a attributeFiles) agreeWith(b attributeFiles) bool {
	for path, id := range b {
		if other, ok := a[path]; ok && other != id {
			return false
		}
	}
	return true
}

func (r *Repo) retryGroup(g *unionGroup, texts map[ID][]byte) error {
	union, err := r.unionPaths(g, texts)
	if err != nil {
		return err
	}
	var lines strings.Builder
	for path := range union {
		lines.WriteString(attributeRule(path, "merge=union"))
	}
	var again []*merge
	for _, m := range g.merges {
		if slices.ContainsFunc(m.Conflicts, func(path string) bool { return union[path] }) {
			m.unionRules = lines.String()
			again = append(again, m)
		}
	}
	return r.runMerges(again, lines.String())
}

// unionPaths asks git which of the conflicted paths get the union driver. Git
// 2.39 cannot read attributes from a tree, so they go in an index of their own.
func (r *Repo) unionPaths(g *unionGroup, texts map[ID][]byte) (map[string]bool, error) {
	var entries, paths bytes.Buffer
	for path, id := range g.files {
		if id == "" {
			continue
		}
		blob, err := r.ScratchBlob(texts[id])
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(&entries, "100644 %s\t%s\x00", blob, path)
	}
	for _, m := range g.merges {
		for _, path := range m.Conflicts {
			if isPlainPath(path) {
				paths.WriteString(path + "\x00")
			}
		}
	}
	dir, err := r.scratchFolder()
	if err != nil {
		return nil, err
	}
	index := "GIT_INDEX_FILE=" + filepath.Join(dir, "index")
	if err := r.scratch.command("update-index", "-z", "--index-info").With(index).Input(entries.Bytes()).Run(); err != nil {
		return nil, err
	}
	out, err := r.scratch.command("check-attr", "--cached", "-z", "--stdin", "merge").
		With(index, "GIT_FLUSH=0").Input(paths.Bytes()).Output()
	union := map[string]bool{}
	for f := splitNUL(out); len(f) >= 3; f = f[3:] {
		if path, driver := f[0], f[2]; driver == "union" {
			union[path] = true
		}
	}
	return union, err
}

// attributeRule returns the line of an attributes file that applies to exactly this path.
func attributeRule(path, attribute string) string {
	literal := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)
	return quote("/"+literal.Replace(path)) + " " + attribute + "\n"
}
