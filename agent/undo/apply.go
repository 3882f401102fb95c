package undo

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"rein/internal/disk"
)

// An Outcome is what an undo has done.
type Outcome struct {
	// Step is the undo's own, which can be undone in turn. It is 0 if nothing changed.
	Step    int      `json:"step,omitzero"`
	Changes []Change `json:"changes"`
	Left    []Left   `json:"left,omitempty"`
}

// IsWhole reports whether the files are now as the plan's steps found them.
func (o Outcome) IsWhole(p Plan) bool {
	hasFailed := slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Failure != "" })
	isLeft := slices.ContainsFunc(o.Left, func(l Left) bool { return !l.Staged || len(o.Changes) == 0 })
	return len(p.Steps) > 0 && !hasFailed && !isLeft
}

// Apply carries out a plan. A file that has changed since the plan was made is left alone.
func (t Tree) Apply(p Plan) (o Outcome, err error) {
	o.Changes, o.Left = []Change{}, p.Left
	paths := Step{Changes: p.Changes}.Paths()
	err = t.keep(func(k *keeper) error {
		// With this stored first, an undo that is killed halfway is a step like any other.
		if err := k.follow(paths); err != nil {
			return err
		}
		k.open(openCall{Agent: Undo, Command: p.Request.Command(), Started: time.Now(), Paths: paths})
		if err := cmp.Or(k.saveSnapshot(), k.store.saveActivity(k.activity)); err != nil {
			return err
		}
		k.restore(p.Changes, &o)
		lastStep := k.LastStep
		k.session = &Session{} // an undo belongs to none
		err := k.follow(paths)
		if k.closeCalls(""); k.LastStep != lastStep {
			o.Step = k.LastStep
		}
		return err
	})
	return o, err
}

// finishKilledUndo records what one did before it died. A living one would still hold the lock.
func (k *keeper) finishKilledUndo() error {
	i := slices.IndexFunc(k.Open, func(c openCall) bool { return c.Agent == Undo })
	if i < 0 {
		return nil
	}
	for _, path := range k.Open[i].Paths {
		_ = os.Remove(draftOf(k.File(path)))
	}
	defer k.closeCalls("")
	return k.follow(k.Open[i].Paths)
}

func draftOf(file string) string { return filepath.Join(filepath.Dir(file), ".rein-undo.tmp") }

// restore removes before it writes, since a file may take the place of a folder.
func (k *keeper) restore(changes []Change, o *Outcome) {
	from := k.sources(afters(changes))
	defer from.close()
	changes = slices.Clone(changes)
	slices.SortStableFunc(changes, func(a, b Change) int { return compareBool(a.After.Exists(), b.After.Exists()) })
	for _, c := range changes {
		err := k.checkReplaceable(c)
		if err == nil && c.After.Exists() {
			err = k.write(c, from)
		} else if err == nil {
			err = k.remove(c.Path)
		}
		if err != nil {
			o.Left = append(o.Left, Left{Path: c.Path, Why: reason(err)})
		} else {
			o.Changes = append(o.Changes, c)
		}
	}
}

func afters(changes []Change) []Version {
	versions := make([]Version, len(changes))
	for i, c := range changes {
		versions[i] = c.After
	}
	return versions
}

// checkReplaceable makes sure that a file is as the plan found it, and that there is a way back to it.
func (k *keeper) checkReplaceable(c Change) error {
	now, file := k.snapshot.Files[c.Path], k.File(c.Path)
	switch {
	case now.NotKept != "":
		return errors.New("there would be no way back: " + now.NotKept)
	case !now.equals(c.Before) || (now.Exists() && stampOf(file) != now.Stamp):
		return errors.New("it has just changed")
	case disk.Resolve(filepath.Dir(file)) != filepath.Dir(file):
		return errors.New("a link has taken the place of its folder")
	case !now.isStored():
		return nil
	}
	if _, err := k.store.verified(now.ID); err == nil {
		return nil
	}
	_, err := k.store.keep(copier(file, now.Stamp))
	return err
}

// remove also removes the folders that it leaves empty, as git does.
func (k *keeper) remove(path Path) error {
	if err := os.Remove(k.File(path)); err != nil {
		return err
	}
	here, _ := os.Getwd()
	for folder := path.parent(); folder != "" && !path.isOutside(); folder = folder.parent() {
		if k.File(folder) == disk.Resolve(here) || os.Remove(k.File(folder)) != nil {
			break
		}
	}
	return nil
}

// write makes the whole file beside its place, and renames it.
func (k *keeper) write(c Change, from *sources) error {
	file := k.File(c.Path)
	content, err := from.open(c.After)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	if err := makeFolder(filepath.Dir(file), c.After.FolderMode); err != nil {
		return err
	}
	if stampOf(file).isFolder() && os.Remove(file) != nil {
		return errors.New("a folder with other files has taken its place")
	}
	draft := draftOf(file)
	if err = writeNew(draft, content, modeOf(c)); err == nil {
		err = os.Rename(draft, file)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}

// modeOf keeps a file's permissions where git, which knows only one bit of them, has the version.
func modeOf(c Change) fs.FileMode {
	if c.After.FromGit && c.Before.Exists() && c.Before.gitMode() == c.After.gitMode() {
		return c.Before.Mode
	}
	return c.After.Mode
}

func makeFolder(dir string, mode fs.FileMode) error {
	if disk.IsFolder(dir) {
		return nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil || mode == 0 {
		return err
	}
	return os.Chmod(dir, mode|0o700)
}

func writeNew(file string, content io.Reader, mode fs.FileMode) error {
	if mode&fs.ModeSymlink != 0 {
		target, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		return os.Symlink(string(target), file)
	}
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Chmod(mode), f.Close())
}
