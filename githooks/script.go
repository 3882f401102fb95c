package githooks

import (
	"fmt"
	"path/filepath"
	"strings"

	"rein/internal/git"
	"rein/internal/text"
)

// The scripts use only git and the shell's own commands, since a GUI may start
// them with nothing else on PATH.

const header = "#!/bin/sh\n# Written by rein init. rein uninstall removes it, and restores what was here.\n"

// mark ends each line that rein adds to someone else's file.
const mark = "# added by rein init"

// allowMissing is the git setting that lets hooks pass while the binary is gone.
const allowMissing = "rein.allowMissing"

// stateWord is the shell's name for Repo.StateDir, the same in every clone.
const stateWord = `$(git rev-parse --git-common-dir)/rein`

// script returns the body of a hook that runs $earlier and then rein. Going
// last, rein sees the tree that a formatter leaves.
func script(name Name, binary string) string {
	before := runEarlier
	switch name {
	case PrePush, PreReceive:
		before = "if [ -x \"$earlier\" ]; then\n" + sharingStdin(`"$earlier" "$@" || exit`) + "fi\n"
	case PreCommit:
		before += leaveToCommitMsg
	default:
	}
	return before + runRein(string(name), binary)
}

// hookFile puts a body under the header. earlier is a shell word.
func hookFile(earlier, body string) string { return header + "earlier=" + earlier + "\n" + body }

const runEarlier = `if [ -x "$earlier" ]; then "$earlier" "$@" || exit; fi
`

// sharingStdin gives a command a copy of standard input, and keeps one.
func sharingStdin(command string) string {
	return `	rein_input=$(while IFS= read -r line; do printf '%s\n' "$line"; done; echo .)
	printf %s "${rein_input%.}" | ` + command + `
	exec <<END
${rein_input%.}
END
`
}

const leaveToCommitMsg = `# commit-msg always judges. This hook only saves writing a message in vain, so it
# stands aside where no editor will open, or where formatters are still to run.
case $0 in *.legacy) exit 0 ;; esac
if [ "${GIT_EDITOR-}" = : ] && [ -x "${0%/*}/commit-msg" ]; then
	{ read -r line && read -r line; } <"${0%/*}/commit-msg"
	case $line in "# Written by rein init."*) exit 0 ;; esac
fi
`

const startRein = `exec "$rein" hook `

func runRein(name, binary string) string {
	where := "in this clone"
	if Name(name) == PreReceive {
		where = "on the server"
	}
	return fmt.Sprintf(`rein=%[1]s
if ! [ -x "$rein" ] && ! rein=$(command -v rein); then
	if [ "$(git config --type=bool %[2]s)" = true ]; then exit 0; fi
	printf >&2 '%%s\n' "rein: blocked: the rein binary is not found (binary-missing)" \
		"  install rein again, then run %[3]s:  rein init" \
		"  or do without it, by running %[3]s:  git config %[2]s true"
	exit 126
fi
`, text.Shell(binary), allowMissing, where) + startRein + name + " \"$@\"\n"
}

// isLive reports whether git would run the file, and the file would run rein.
func isLive(file string) bool {
	return isExecutable(file) && isOurs(file) && strings.Contains(contents(file), startRein)
}

const wrapperName = "wrapper.sh"

func wrapperFile(repo *git.Repo) string { return filepath.Join(repo.StateDir(), wrapperName) }

// wrapper is sourced at the top of a hook manager's script. It runs that script
// again in a subshell, which contains any exit or exec, and then rein. The
// subshell's status is tested on a line of its own, as || would switch off set -e.
func wrapper(binary string) string {
	const rerun = `(. "$0")
	rein_status=$?`
	return header + `if [ -n "${rein_wraps-}" ]; then return 0; fi
rein_wraps=${0##*/}
rein_wraps=${rein_wraps%.legacy}
case $rein_wraps in
pre-commit | commit-msg)
	# Where no editor will open, or formatters are still to run, commit-msg judges alone.
	case ${0##*/},${GIT_EDITOR-} in pre-commit,: | pre-commit.legacy,*) return 0 ;; esac
	` + rerun + `
	;;
pre-push)
` + sharingStdin(rerun) + `	;;
*) return 0 ;;
esac
if [ "$rein_status" != 0 ]; then exit "$rein_status"; fi
` + runRein(`"$rein_wraps"`, binary)
}
