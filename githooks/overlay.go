package githooks

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"rein/internal/disk"
	"rein/internal/git"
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
	return sameFolder(o.repo.HooksDir, overlayDir(o.repo)) && isLive(filepath.Join(o.repo.HooksDir, string(name)))
}

// isOverlay also recognises the folder of a repository that has been moved since.
func (o overlay) isOverlay(setting string) bool {
	return strings.HasSuffix("/"+setting, "/rein/hooks") && disk.Exists(o.originalFile())
}

func (o overlay) install(binary string) ([]string, error) {
	if !o.isOverlay(o.setting) {
		own, err := o.repo.LocalConfig(hooksPath)
		if err != nil {
			return nil, err
		}
		if o.isOverlay(own) { // a setting of higher rank hides it
			return nil, nil
		}
		if err := errors.Join(renameio.WriteFile(o.originalFile(), []byte(o.setting), 0o666), renameio.WriteFile(o.settingFile(), []byte(own), 0o666)); err != nil {
			return nil, err
		}
	}
	if err := o.writeHooks(contents(o.originalFile()), func(name Name) string { return script(name, binary) }); err != nil {
		return nil, err
	}
	return nil, errors.Join(o.repo.SetConfig(hooksPath, o.address()), linkWorktrees(o.repo))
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

// writeHooks passes every hook on to the original folder ("" for git's own), and
// gives those that rein answers their body.
func (o overlay) writeHooks(original string, body func(Name) string) error {
	word, dir := text.Shell(original), original
	if original == "" {
		word, dir = `"${0%/*}"/../../hooks`, folderOf(o.repo).dir
	} else if !filepath.IsAbs(dir) {
		dir = filepath.Join(o.repo.WorkTree, dir)
		if o.repo.WorkTree == "" {
			dir = filepath.Join(o.repo.GitDir, original)
		}
	}
	names := slices.Concat(forwarded, allNames)
	present, _ := os.ReadDir(dir)
	for _, file := range present {
		if filepath.Ext(file.Name()) == "" && isExecutable(filepath.Join(dir, file.Name())) {
			names = append(names, Name(file.Name()))
		}
	}
	for _, name := range names {
		file, earlier := filepath.Join(overlayDir(o.repo), string(name)), word+"/"+text.Shell(string(name))
		answered, foreign := slices.Contains(namesFor(o.repo), name), disk.Exists(file) && !isOurs(file)
		var err error
		switch {
		case answered && foreign:
			err = fmt.Errorf("another tool has replaced %s; move that file to %s, then run: rein init", file, dir)
		case answered:
			err = writeScript(file, hookFile(earlier, body(name)))
		case !foreign && !isLive(file):
			err = writeScript(file, hookFile(earlier, runEarlier))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (o overlay) remove() ([]string, error) {
	setting, err := o.repo.LocalConfig(hooksPath)
	if err == nil && o.isOverlay(setting) {
		err = o.repo.SetConfig(hooksPath, contents(o.settingFile()))
	}
	if err := errors.Join(err, unlinkWorktrees(o.repo)); err != nil {
		return nil, err
	}
	hooks, err := os.ReadDir(overlayDir(o.repo))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	for _, hook := range hooks {
		if file := filepath.Join(overlayDir(o.repo), hook.Name()); isOurs(file) {
			err = errors.Join(err, os.Remove(file))
		}
	}
	_ = os.Remove(overlayDir(o.repo)) // stays while it holds another tool's hook
	return nil, errors.Join(err, os.RemoveAll(o.originalFile()), os.RemoveAll(o.settingFile()))
}
