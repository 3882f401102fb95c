package githooks

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"github.com/google/renameio/v2"

	"rein/internal/text"
)

const header = "#!/bin/sh\n# Written by rein init. rein uninstall removes it, and restores what was here.\n"

// script returns a hook that runs the earlier one, named by a shell word, and
// then rein. Going last, rein sees the tree that a formatter leaves.
func script(name Name, earlier, binary string) string {
	var b strings.Builder
	b.WriteString(header)
	fmt.Fprintf(&b, "earlier=%s\n", earlier)
	if name == PrePush || name == PreReceive {
		b.WriteString(replayStdin)
	} else {
		b.WriteString(runEarlier)
	}
	if name == PreCommit {
		b.WriteString(leaveToCommitMsg)
	}
	fmt.Fprintf(&b, runRein, text.Shell(binary), name)
	return b.String()
}

const runEarlier = `if [ -x "$earlier" ]; then "$earlier" "$@" || exit; fi
`

const replayStdin = `if [ -x "$earlier" ]; then
	input=$(cat; echo .)
	printf %s "${input%.}" | "$earlier" "$@" || exit
	exec <<END
${input%.}
END
fi
`

const leaveToCommitMsg = `# commit-msg always judges. This hook only saves writing a message in vain, so it
# stands aside where no editor will open, or where formatters are still to run.
case $0 in *.legacy) exit 0 ;; esac
if [ "${GIT_EDITOR-}" = : ] && [ -x "${0%/*}/commit-msg" ]; then
	{ read -r line && read -r line; } <"${0%/*}/commit-msg"
	case $line in "# Written by rein init."*) exit 0 ;; esac
fi
`

const runRein = `rein=%s
if ! [ -x "$rein" ] && ! rein=$(command -v rein); then
	printf >&2 '%%s\n' "rein: blocked: the rein binary is not found (binary-missing)" \
		"  install rein again, then run:  rein init" \
		"  to do without rein, delete:    $0"
	exit 126
fi
exec "$rein" hook %s "$@"
`

func isOurs(file string) bool {
	data, err := os.ReadFile(file)
	return err == nil && bytes.HasPrefix(data, []byte(header))
}

// isLive reports whether the file is rein's hook, and git would run it.
func isLive(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode()&0o111 != 0 && isOurs(file)
}

func writeScript(file, content string) error {
	return renameio.WriteFile(file, []byte(content), 0o755, renameio.IgnoreUmask(), renameio.WithStaticPermissions(0o755))
}

func sameFolder(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return a == b || errA == nil && errB == nil && os.SameFile(x, y)
}
