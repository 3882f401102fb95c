package trail

import (
	"errors"
	"io/fs"
	"syscall"

	"rein/notes"
	"rein/trail/files"
)

const restoredFile = files.State + "/restored.json"

// Restore writes the file of each definition of done that the records hold, as it
// last stood. It reads only what is new since its last call.
func (t *Trail) Restore() error { return t.restore(false) }

func (t *Trail) restore(afresh bool) error {
	unlock, err := t.Files.Lock()
	defer unlock()
	if isReadOnly(err) {
		return nil
	}
	if err != nil {
		return err
	}
	c, save := recall[cursor](t.Files, restoredFile)
	if afresh || t.outdated(*c) {
		*c = cursor{}
	}
	entries, err := t.advance(c)
	if err != nil {
		return err
	}
	last := map[string]*notes.Entry{}
	for _, e := range entries {
		if e.Text.Topic == notes.Definition {
			last[e.Text.Name] = e
		}
	}
	for name, e := range last {
		var finished notes.ID
		if e.Text.Status == "finished" {
			finished = e.Tree
		}
		if err := t.Tasks.Restore(name, e.Text.Body, finished); err != nil {
			return err
		}
	}
	return save()
}

func isReadOnly(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}
