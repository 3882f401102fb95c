package githooks

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"rein/internal/disk"
	"rein/internal/git"
)

// Another tool can take the place of one of rein's hooks at any time. Two things
// limit the harm: a standby in git's config, and Mend.
//
// git 2.54 and later run the hooks in the config before the one in the hooks folder.
// An older git, such as a GUI's own, ignores them. So the files remain rein's way in,
// and the standby judges only when they would not.

// judging are the hooks that a verdict depends on.
func judging() []Name { return []Name{CommitMsg, PrePush} }

// Asking git for the hooks folder would slow every commit. So rein's pre-commit hook, which
// git has just run from that folder, leaves git's process id if commit-msg is rein's too.
// The file is written over, not truncated, which on some file systems waits for the disk.
const (
	voucherName = "rein-hooked"
	voucher     = `"${GIT_DIR:-.git}/` + voucherName + `"`
	vouch       = `{ [ -x "${0%/*}/commit-msg" ] && { read -r line && read -r line; } <"${0%/*}/commit-msg" && [ "${line#"` + signature + `"}" != "$line" ] && ` +
		`echo "$PPID" 1<>` + voucher + `; } 2>/dev/null` + "\n"
	leaveIfVouched = `if { read -r line <` + voucher + ` && [ "$line" = "$PPID" ] && echo 0 1<>` + voucher + `; } 2>/dev/null; then exit 0; fi` + "\n"
)

// standbyCommand leaves at once in the usual case, and otherwise lets rein decide.
// /dev/null is how git's manual says to switch hooks off. git adds the arguments.
func standbyCommand(name Name, binary string) string {
	var shortcut string
	if name == CommitMsg {
		shortcut = leaveIfVouched
	}
	return "rein_standby() {\n" + shortcut + `hook=$(git rev-parse --git-path hooks/` + string(name) + `)
case $hook in /dev/null/*) exit 0 ;; esac
if [ -x "$hook" ] && { read -r line && read -r line; } <"$hook"; then
	case $line in "` + signature + `"*) exit 0 ;; esac
fi
` + findRein(string(name), binary) + startRein + "standby " + string(name) + ` "$@"
}; rein_standby`
}

func standbyKey(name Name, key string) string { return "hook.rein-" + string(name) + "." + key }

// installStandby leaves commits to husky and lefthook where they hold the hooks: telling
// that those lead to rein would cost each commit a second run of it. Pushes are watched still.
func installStandby(repo *git.Repo, s site, binary string) error {
	err := setStandby(repo, PrePush, binary)
	switch s.(type) {
	case husky, lefthook:
		return errors.Join(err, unsetStandby(repo, CommitMsg))
	default:
		return errors.Join(err, setStandby(repo, CommitMsg, binary))
	}
}

func removeStandby(repo *git.Repo) error {
	return errors.Join(unsetStandby(repo, PrePush), unsetStandby(repo, CommitMsg), os.RemoveAll(filepath.Join(repo.GitDir, voucherName)))
}

// An event without a command is fatal to git, so it is set last and removed first.
func setStandby(repo *git.Repo, name Name, binary string) error {
	if err := repo.SetConfig(standbyKey(name, "command"), standbyCommand(name, binary)); err != nil {
		return err
	}
	return repo.SetConfig(standbyKey(name, "event"), string(name))
}

func unsetStandby(repo *git.Repo, name Name) error {
	if err := repo.SetConfig(standbyKey(name, "event"), ""); err != nil {
		return err
	}
	return repo.SetConfig(standbyKey(name, "command"), "")
}

// Reaches reports whether git gets to rein through a hook's file, so that the standby need not judge.
func Reaches(repo *git.Repo, name Name) bool { return !slices.Contains(Missing(repo), name) }

// HasFile reports whether git has a file to run for a hook, whoever wrote it.
func HasFile(repo *git.Repo, name Name) bool {
	return isExecutable(filepath.Join(repo.HooksDir, string(name)))
}

// Mend puts back the hooks that another tool has replaced in git's own folder, and says
// what it did. It starts no process unless there are some. Elsewhere the cure changes
// a setting or committed files, which is left to rein init.
func Mend(repo *git.Repo, binary func() (string, error)) (notes []string, err error) {
	f := folderOf(repo)
	if repo.WorkTree == "" || !sameFolder(repo.HooksDir, f.dir) {
		return nil, nil
	}
	displaced := slices.DeleteFunc(judging(), lefthook{f}.runs)
	if len(displaced) == 0 || f.isEntangled() || !disk.Exists(wrapperFile(repo)) {
		return nil, nil
	}
	path, err := binary()
	if err != nil {
		return nil, err
	}
	done, err := Install(repo, path)
	if err != nil {
		return nil, fmt.Errorf("cannot put back the %s hook: %w", displaced[0], err)
	}
	for _, name := range displaced {
		notes = append(notes, "put back its "+string(name)+" hook, beside whatever had replaced it")
	}
	return append(notes, done.Notes...), nil
}
