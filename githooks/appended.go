package githooks

import (
	"os"
	"time"
)

// A hook ends by becoming rein, so the shell never gets to lines that are appended to it.
// The hook therefore reads them from its own file, and runs them ahead of rein.
//
// A shell reads a file slowly. So rein dates its hooks and the wrapper alike, and a hook
// that still has the wrapper's date knows that nothing was appended.

// The shell's names for the wrapper, from git's own hooks folder and from the overlay.
const (
	wrapperFromFolder  = `"${0%/*}/../rein/` + wrapperName + `"`
	wrapperFromOverlay = `"${0%/*}/../` + wrapperName + `"`
)

const (
	readAppended = `rein_appended=$({ while IFS= read -r line; do case $line in ('` + startRein + `'*) break ;; esac; done; ` +
		`while IFS= read -r line || [ -n "$line" ]; do printf '%s\n' "$line"; done; } <"$0") ` + mark + "\n"
	runAppended = `(eval "$rein_appended")` + stopIfFails
	// goOnToAppended keeps the status of the lines before it, for when no command was appended.
	goOnToAppended = `eval "(exit $rein_status) && :; $rein_appended" ` + mark + "\n"
	endIfTouched   = "fi " + mark + "\n"
)

func ifTouched(wrapper string) string {
	return `if [ "$0" -nt ` + wrapper + ` ] || [ "$0" -ot ` + wrapper + ` ]; then ` + mark + "\n"
}

// appendedGlue lists the lines that rein writes to run appended ones.
func appendedGlue() string {
	return ifTouched(wrapperFromFolder) + ifTouched(wrapperFromOverlay) + readAppended + runAppended + goOnToAppended + endIfTouched
}

// writeDated writes a hook or the wrapper, with a date that no edit can give it.
func writeDated(file, content string) error {
	if err := writeScript(file, content); err != nil {
		return err
	}
	// Where a date cannot be set, the dates differ and the hook reads its file.
	_ = os.Chtimes(file, time.Time{}, time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC))
	return nil
}
