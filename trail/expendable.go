package trail

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"rein/internal/text"
	"rein/notes"
)

// Expendable lists the files in the trail's folder that hold nothing which the records lack, so that
// deleting them now would lose nothing.
func (t *Trail) Expendable() (names []string) {
	isRebuildable := t.Rebuildable()
	var recorded map[string]string
	folder := os.DirFS(filepath.Join(t.Files.Top, t.Files.Name))
	// What cannot be read is left out, and so counts as somebody's work.
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fs.SkipDir
		}
		if entry.IsDir() || path.Dir(name) == outbox || !isRebuildable(name) {
			return nil
		}
		if path.Dir(name) == "dod" {
			if recorded == nil {
				recorded = t.recordedDefinitions()
			}
			if content, _ := t.Files.ReadText(name); content != recorded[name] {
				return nil
			}
		}
		names = append(names, name)
		return nil
	})
	return names
}

// recordedDefinitions holds the last text that the records have for each definition's file.
func (t *Trail) recordedDefinitions() map[string]string {
	last := map[string]string{}
	entries, _, _ := t.Store.Since("")
	for _, e := range entries {
		if e.State == notes.Valid && e.Kind == notes.Log && e.Text.Topic == notes.Definition {
			last["dod/"+e.Text.Name+".md"] = text.Decode([]byte(e.Text.Body))
		}
	}
	return last
}
