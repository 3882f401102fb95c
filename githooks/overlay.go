package githooks

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"rein/internal/git"
	"rein/internal/text"
)

// An overlay serves a repository that sets core.hooksPath. That folder may be
// committed, or shared with other repositories, so rein leaves it alone: it
// points the setting at a folder of its own, whose hooks call the originals.
type overlay struct{ repo *git.Repo }

const hooksPath = "core.hooksPath"

// forwarded are the hooks that are passed on even if they appear only later.
var forwarded = []string{
	"applypatch-msg", "pre-applypatch", "post-applypatch", "pre-merge-commit", "prepare-commit-msg",
	"post-commit", "pre-rebase", "post-checkout", "post-merge", "post-rewrite", "pre-auto-gc",
	"update", "post-receive", "post-update",
}

func (o overlay) dir() string { return filepath.Join(o.repo.StateDir(), "hooks") }

// The folder that was in force, and the repository's own setting, which may be none.
func (o overlay) originalFile() string { return filepath.Join(o.dir(), "original-path") }
func (o overlay) settingFile() string  { return filepath.Join(o.dir(), "original-setting") }

func (o overlay) String() string { return o.dir() + ", ahead of core.hooksPath" }

func (o overlay) runs(name Name) bool {
	return sameFolder(o.repo.HooksDir, o.dir()) && isLive(filepath.Join(o.dir(), string(name)))
}

// isOverlay also recognises the folder of a repository that has been moved since.
func isOverlay(setting string) bool {
	return filepath.IsAbs(setting) && filepath.Base(setting) == "hooks" && filepath.Base(filepath.Dir(setting)) == "rein"
}

func (o overlay) install(binary string) ([]string, error) {
	original, err := o.remember()
	if err != nil {
		return nil, err
	}
	names := slices.Clone(forwarded)
	dir := original
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(o.repo.WorkTree, dir)
	}
	present, _ := os.ReadDir(dir)
	for _, file := range present {
		if !file.IsDir() && filepath.Ext(file.Name()) == "" && !slices.Contains([]string{"original-path", "original-setting"}, file.Name()) {
			names = append(names, file.Name())
		}
	}
	target := func(name string) string { return text.Shell(original + "/" + name) }
	for _, name := range names {
		if err := writeScript(filepath.Join(o.dir(), name), header+"earlier="+target(name)+"\n"+runEarlier); err != nil {
			return nil, err
		}
	}
	for _, name := range namesFor(o.repo) {
		if err := writeScript(filepath.Join(o.dir(), string(name)), script(name, target(string(name)), binary)); err != nil {
			return nil, err
		}
	}
	o.repo.HooksDir = o.dir()
	return nil, o.repo.SetConfig(hooksPath, o.dir())
}

// remember records the settings that the overlay replaces, and returns the
// folder that they name.
func (o overlay) remember() (string, error) {
	original, err := o.repo.ConfigPath(hooksPath)
	if err != nil {
		return "", err
	}
	if isOverlay(original) {
		saved, err := os.ReadFile(o.originalFile())
		return string(saved), err
	}
	setting, err := o.repo.LocalConfig(hooksPath)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(o.dir(), 0o777); err != nil {
		return "", err
	}
	return original, errors.Join(renameio.WriteFile(o.originalFile(), []byte(original), 0o666), renameio.WriteFile(o.settingFile(), []byte(setting), 0o666))
}

func (o overlay) remove() ([]string, error) {
	saved, err := os.ReadFile(o.settingFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	setting, err := o.repo.LocalConfig(hooksPath)
	if err == nil && isOverlay(setting) {
		err = o.repo.SetConfig(hooksPath, string(saved))
	}
	if err != nil {
		return nil, err
	}
	return nil, os.RemoveAll(o.dir())
}
