package githooks

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
	"rein/internal/git"
	"rein/internal/state"
	"rein/internal/text"
)

// An overlay serves a repository whose hooks folder may be committed, or shared
// with other repositories. rein leaves that folder alone: it points
// core.hooksPath at one of its own, whose hooks call the originals.
type overlay struct {
	repo    *git.Repo
	setting string // core.hooksPath as it stands
}

const hooksPath = "core.hooksPath"

// forwarded are the hooks that are passed on even if they appear only later.
var forwarded = []Name{
	"applypatch-msg", "pre-applypatch", "post-applypatch", "pre-merge-commit", "prepare-commit-msg",
	"post-commit", "pre-rebase", "post-merge", "post-rewrite", "pre-auto-gc", "update", "post-receive", "post-update",
}

func overlayDir(repo *git.Repo) string { return filepath.Join(repo.StateDir(), "hooks") }

// The folder that was in force, and the repository's own setting. Either may be empty.
func (o overlay) originalFile() string {
	return filepath.Join(o.repo.StateDir(), "original-hooks-path")
}
func (o overlay) settingFile() string {
	return filepath.Join(o.repo.StateDir(), "original-hooks-setting")
}

func (o overlay) String() string { return overlayDir(o.repo) + ", through core.hooksPath" }

func (o overlay) runs(name Name) bool {
	return sameFolder(o.repo.HooksDir, overlayDir(o.repo)) && isLive(slot(o.repo.HooksDir, name))
}

// original returns the folder that the hooks are passed on to.
func (o overlay) original() string {
	if o.isOverlay(o.setting) {
		return o.resolve(contents(o.originalFile()))
	}
	return o.resolve(o.setting)
}

// resolve returns the folder that a value of core.hooksPath names.
func (o overlay) resolve(setting string) string {
	switch {
	case setting == "":
		return folderOf(o.repo).dir
	case filepath.IsAbs(setting):
		return setting
	default:
		return filepath.Join(cmp.Or(o.repo.WorkTree, o.repo.GitDir), setting)
	}
}

func (o overlay) chained(name Name) string {
	if file := filepath.Join(o.original(), string(name)); isExecutable(file) {
		return file
	}
	return ""
}

func (o overlay) vacancy(name Name) string {
	if !disk.IsFolder(o.original()) {
		return ""
	}
	return ifFree(slot(o.original(), name))
}

// isOverlay also recognises the folder of a repository that has been moved since, and one that has been
// deleted. Taken for the original folder, it would have each hook call itself.
func (o overlay) isOverlay(setting string) bool {
	if !strings.HasSuffix("/"+setting, "/rein/hooks") {
		return false
	}
	return disk.Exists(o.originalFile()) || setting == o.address() || o.resolve(setting) == overlayDir(o.repo)
}

func (o overlay) install(w writer, binary string) error {
	if !o.isOverlay(o.setting) {
		own, err := o.repo.LocalConfig(hooksPath)
		if err != nil {
			return err
		}
		if o.isOverlay(own) { // a setting of higher rank hides it
			return nil
		}
		err = errors.Join(state.Write(o.originalFile(), []byte(o.setting), 0o666), state.Write(o.settingFile(), []byte(own), 0o666))
		if err != nil {
			return err
		}
	}
	answer := func(name Name, earlier string) hookScript { return script(name, earlier, binary) }
	if err := o.writeHooks(w, contents(o.originalFile()), answer); err != nil {
		return err
	}
	return errors.Join(o.repo.SetConfig(hooksPath, o.address()), linkWorktrees(o.repo))
}

// address is relative where the layout allows, so that the repository can be moved.
func (o overlay) address() string {
	bare, _ := o.repo.Config("core.bare")
	elsewhere, _ := o.repo.Config("core.worktree")
	switch {
	case o.repo.WorkTree == "":
		return "rein/hooks"
	case filepath.Base(o.repo.CommonDir) == ".git" && bare != "true" && elsewhere == "":
		return ".git/rein/hooks"
	default:
		return overlayDir(o.repo)
	}
}

// originalWord is the shell's name for a hook in the original folder ("" for git's own).
func originalWord(original string, name Name) string {
	if original == "" {
		return `"${0%/*}"/../../hooks/` + text.Shell(string(name))
	}
	return text.Shell(original) + "/" + text.Shell(string(name))
}

// writeHooks passes every hook on to the original folder, and gives those that rein
// answers their script.
func (o overlay) writeHooks(w writer, original string, answer func(name Name, earlier string) hookScript) error {
	dir := o.resolve(original)
	names := slices.Concat(forwarded, allNames)
	present, _ := os.ReadDir(dir)
	for _, file := range present {
		if filepath.Ext(file.Name()) == "" && isExecutable(filepath.Join(dir, file.Name())) {
			names = append(names, Name(file.Name()))
		}
	}
	for _, name := range names {
		file, earlier := slot(overlayDir(o.repo), name), originalWord(original, name)
		answered, foreign := slices.Contains(namesFor(o.repo), name), disk.Exists(file) && !isOurs(file)
		var err error
		switch {
		case answered && foreign:
			err = absorb(file, answer(name, earlier))
		case answered:
			err = w.write(file, answer(name, earlier))
		case !foreign && !isLive(file):
			err = w.write(file, forwarder(name, earlier))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// absorb renames a hook that another tool wrote over rein's, and calls it as an addition.
func absorb(file string, s hookScript) error {
	kept := freeName(file + ".kept")
	if err := os.Rename(file, kept); err != nil {
		return err
	}
	return writeScript(file, s.text(additions{late: `"${0%/*}"/` + text.Shell(filepath.Base(kept)) + ` "$@"` + "\n"}))
}

// hooks lists the files of the overlay that git or a framework runs, with their hooks' names.
func (o overlay) hooks() map[string]Name {
	hooks := map[string]Name{}
	entries, _ := os.ReadDir(overlayDir(o.repo))
	for _, e := range entries {
		if name := strings.TrimSuffix(e.Name(), legacy); filepath.Ext(name) == "" && !e.IsDir() {
			hooks[filepath.Join(overlayDir(o.repo), e.Name())] = Name(name)
		}
	}
	return hooks
}

// remove keeps the overlay in force, without rein, where it holds anything of the user's.
// The original folder may be committed or shared, so nothing can move there.
func (o overlay) remove(w writer) error {
	isNeeded, added := false, map[string]additions{}
	hooks := o.hooks()
	for file, name := range hooks {
		if !isOurs(file) {
			isNeeded = true
			continue
		}
		a, err := w.additions(file, name)
		if err != nil {
			return err
		}
		added[file], isNeeded = a, isNeeded || !a.isEmpty()
	}
	setting, err := o.repo.LocalConfig(hooksPath)
	if err != nil {
		return err
	}
	original := setting
	if o.isOverlay(setting) {
		original = contents(o.originalFile())
	}
	for file, a := range added {
		if isNeeded {
			err = errors.Join(err, writeScript(file, forwarder(hooks[file], originalWord(original, hooks[file])).text(a)))
		} else {
			err = errors.Join(err, os.Remove(file))
		}
	}
	if isNeeded {
		w.note("%s stays, without rein, for what was added to it; move that to your own hooks, then run rein uninstall again", overlayDir(o.repo))
		return err
	}
	if o.isOverlay(setting) {
		err = errors.Join(err, o.repo.SetConfig(hooksPath, contents(o.settingFile())))
	}
	if err := errors.Join(err, unlinkWorktrees(o.repo)); err != nil {
		return err
	}
	_ = os.Remove(overlayDir(o.repo)) // stays while it holds a copy of an edited hook
	return errors.Join(os.RemoveAll(o.originalFile()), os.RemoveAll(o.settingFile()))
}
