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

const (
	shebang   = "#!/bin/sh\n"
	signature = "# Written by rein init."
	title     = signature + " rein uninstall removes it, and restores what was here.\n"
	header    = shebang + title
	// lfsTitle is for the person to whom git lfs install shows the hook that is in its way.
	lfsTitle = "# rein uploads Git LFS content too, so git lfs install need not replace this hook.\n"
	// keptTitle heads what uninstall leaves of a hook with additions.
	keptTitle = "# Runs the lines that were added to rein's hook, and the hook that was here before.\n"
)

// mark ends each line that rein adds to someone else's file.
const mark = "# added by rein init"

// allowMissing is the git setting that lets hooks pass while the binary is gone.
const allowMissing = "rein.allowMissing"

// stateWord is the shell's name for Repo.StateDir, the same in every clone.
const stateWord = `$(git rev-parse --git-common-dir)/rein`

// A hookScript is what rein writes in a hook's file.
type hookScript struct {
	name    Name
	title   string
	earlier string // runs the hook that was there before
	wrapper string // the shell's name for the file whose date the hook shares
	rein    string // runs rein, which by going last sees the tree that a formatter leaves
}

func hasInput(name Name) bool { return name == PrePush || name == PreReceive }

// forwarder returns a hook that only runs the earlier one, whose path is a shell word.
func forwarder(name Name, earlier string) hookScript {
	return hookScript{name: name, title: title, earlier: "earlier=" + earlier + "\n" + skipFramework + runEarlier}
}

// script returns a hook that runs the earlier one and then rein.
func script(name Name, earlier, binary string) hookScript {
	s := forwarder(name, earlier)
	s.rein, s.wrapper = runRein(string(name), binary), wrapperFromOverlay
	if earlier == earlierWord(name) {
		s.wrapper = wrapperFromFolder
	}
	if hasInput(name) {
		s.earlier = strings.Replace(s.earlier, runEarlier, feedEarlier(), 1)
	}
	if name == PrePush {
		s.title += lfsTitle
	}
	if name == PreCommit {
		s.rein = vouch + leaveToCommitMsg + s.rein
	}
	return s
}

// everyLine lists, in their order, the lines that any release has written in a hook.
// Any other line counts as the user's.
func everyLine(name Name) string {
	return title + keptTitle + lfsTitle + "earlier=\n" + skipFramework + leaveToHusky("") + seed() + runEarlier + feedEarlier() +
		vouch + leaveToCommitMsg + runRein(string(name), "")
}

// beforeEarlier adds lines that run once $earlier is set.
func (s hookScript) beforeEarlier(lines string) hookScript {
	s.earlier = strings.Replace(s.earlier, skipFramework, skipFramework+lines, 1)
	return s
}

// skipFramework keeps a framework that runs this hook from being run again by it.
const skipFramework = `case $0 in *.legacy) if [ -x "$earlier" ] && grep -qs -e hook-impl "$earlier"; then earlier=$earlier.legacy; fi ;; esac
`

func feedEarlier() string {
	return "if [ -x \"$earlier\" ]; then\n" + sharingStdin(`"$earlier" "$@" || exit`) + "fi\n"
}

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
	return findRein(name, binary) + startRein + name + " \"$@\"\n"
}

// findRein sets $rein, or exits. name is a shell word.
func findRein(name, binary string) string {
	where, upload := "in this clone", ""
	switch Name(name) {
	case PreReceive:
		where = "on the server"
	case PreCommit, CommitMsg:
	default:
		upload = `	if [ ` + name + ` = pre-push ] && [ "$(git config --type=bool ` + allowMissing + `)" = true ] && ` +
			`[ -d "$(git rev-parse --git-common-dir)/lfs/objects" ] && command -v git-lfs >/dev/null; then exec git lfs pre-push "$@"; fi` + "\n"
	}
	return fmt.Sprintf(`rein=%[1]s
if ! [ -x "$rein" ] && ! rein=$(command -v rein); then
%[4]s	if [ "$(git config --type=bool %[2]s)" = true ]; then exit 0; fi
	printf >&2 '%%s\n' "rein: blocked: the rein binary is not found (binary-missing)" \
		"  install rein again, then run %[3]s:  rein init" \
		"  or do without it, by running %[3]s:  git config %[2]s true"
	exit 126
fi
`, text.Shell(binary), allowMissing, where, upload)
}

// isLive reports whether git would run the file, and the file would run rein.
func isLive(file string) bool {
	hook := contents(file)
	startsRein := strings.Contains(hook, "\n"+startRein) && !strings.Contains(hook, "\r\n")
	return startsRein && isExecutable(file) && isOurs(file)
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
