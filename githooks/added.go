package githooks

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rein/internal/disk"
	"rein/internal/git"
	"rein/project"
)

// additions are the lines that a person or a tool has put in one of rein's hooks.
// They stay in that file, and run as one script in a subshell, so that no exit among them skips rein.
type additions struct {
	shebang string
	// early lines were above the start of rein. What they export reaches the earlier hook.
	early string
	// late lines were at the end of the file, so the status of the last one counts.
	late string
	// altered is set where one of rein's own lines was changed, which cannot be kept in place.
	altered bool
}

func (a additions) isEmpty() bool { return a.early == "" && a.late == "" }

// These lines hold the additions, and give each part its own copy of standard input.
const (
	keepInput   = `rein_refs=$(while IFS= read -r line; do printf '%s\n' "$line"; done) ` + mark + "\n"
	rewindInput = `[ -z "$rein_refs" ] || exec <<REIN_REFS ` + mark + "\n$rein_refs\nREIN_REFS\n"
	openLines   = "( : " + mark + "\n"
	startLate   = ": late " + mark + "\n"
	keepStatus  = "rein_status=$? " + mark + "\n"
	stopIfFails = `; rein_status=$?; [ "$rein_status" = 0 ] || exit "$rein_status" ` + mark + "\n"
	closeLines  = ")" + stopIfFails
	endOfEarly  = ": the lines above block only by exit\n"
)

// text returns the hook's file.
func (s hookScript) text(a additions) string {
	head := cmp.Or(a.shebang, shebang) + s.title
	var keep, rewind string
	if hasInput(s.name) {
		keep, rewind = keepInput, rewindInput
	}
	switch {
	case a.isEmpty() && s.rein == "":
		return head + s.earlier
	case a.isEmpty():
		return head + s.earlier + ifTouched(s.wrapper) + readAppended + keep + rewind + runAppended + rewind + endIfTouched + s.rein
	}
	// The earlier hook has a subshell of its own, as it may be started with exec.
	lines := rewind + a.early + openLines + rewind + s.earlier + closeLines
	if a.late != "" {
		lines += rewind + startLate + a.late
	}
	if s.rein == "" {
		return head + keep + lines
	}
	return head + readAppended + keep + openLines + lines + keepStatus + rewind + goOnToAppended + closeLines + rewind + s.rein
}

// alone returns a hook that holds nothing of rein's.
func (a additions) alone() string {
	return cmp.Or(a.shebang, shebang) + a.early + cmp.Or(a.late, endOfEarly)
}

const anyPath = "<path of rein's choosing>"

// withoutPaths blanks the parts of a hook that differ from one clone to the next.
func withoutPaths(hook string) string {
	const word = `(?:'[^']*'|"[^"\n]*"|\\.|[^\s'"\\;])*`
	return regexp.MustCompile(`(?m)(^earlier=|^rein=|grep -qsF '`+mark+`' )`+word).ReplaceAllString(hook, "${1}"+anyPath)
}

// additionsIn tells the added lines from rein's, by walking through the hook and
// through every line that rein may have written, side by side.
func additionsIn(hook string, name Name) (a additions) {
	// A line as short as "fi" is rein's only where rein's is due.
	const distinctive = 12
	hook = strings.ReplaceAll(strings.TrimPrefix(hook, bom), "\r\n", "\n")
	lines := slices.Collect(strings.Lines(withoutPaths(strings.TrimSuffix(hook, "\n") + "\n")))
	if strings.HasPrefix(lines[0], "#!") {
		a.shebang, lines = lines[0], lines[1:]
	}
	due := slices.Collect(strings.Lines(withoutPaths(everyLine(name))))
	glue := slices.Collect(strings.Lines(keepInput + rewindInput + openLines + keepStatus + appendedGlue()))
	usesReins := regexp.MustCompile(`\$\{?(rein|earlier|rein_input)\b`)
	var early, late strings.Builder
	into := &early
	for _, line := range lines {
		switch i := slices.Index(due, line); {
		case line == startLate:
			into = &late
		case line == closeLines:
			into = &early
		case slices.Contains(glue, line):
		case i == 0 || (i > 0 && len(line) > distinctive):
			due = due[i+1:]
		case usesReins.MatchString(line) || strings.Contains(line, anyPath):
			a.altered = true
			due = due[min(1, len(due)):]
		default:
			into.WriteString(line)
		}
		if strings.HasPrefix(line, startRein) {
			into = &late
		}
	}
	if strings.TrimSpace(early.String()) != "" {
		a.early = early.String()
	}
	if strings.TrimSpace(late.String()) != "" {
		a.late = late.String()
	}
	return a
}

// A writer changes the hooks of a repository, and notes what the user should know.
type writer struct {
	repo *git.Repo
	done *Installation
}

func (w writer) note(format string, args ...any) {
	w.done.Notes = append(w.done.Notes, fmt.Sprintf(format, args...))
}

// additions reads a file, if it is one of rein's hooks. Where they cannot all stay
// in it, the file is first copied.
func (w writer) additions(file string, name Name) (additions, error) {
	if !isOurs(file) {
		return additions{}, nil
	}
	a := additionsIn(contents(file), name)
	if !a.altered {
		return a, nil
	}
	// The shell reads the lines without running them.
	check := exec.Command("/bin/sh", "-n")
	check.Stdin = strings.NewReader(a.alone())
	if cmp.Or(a.shebang, shebang) == shebang && check.Run() != nil {
		return a, fmt.Errorf("cannot tell your lines from rein's in %s; move that file away, run rein init, and add your lines again", file)
	}
	kept := freeName(file + ".edited")
	w.note("rein's own lines in %s were changed; that version is kept as %s", file, filepath.Base(kept))
	return a, os.WriteFile(kept, []byte(contents(file)), 0o666)
}

// write puts a hook in a file, with any additions that are there.
func (w writer) write(file string, s hookScript) error {
	a, err := w.additions(file, s.name)
	if err != nil {
		return err
	}
	return writeDated(file, s.text(a))
}

// freeName numbers a path so that nothing is there.
func freeName(path string) string {
	for i := 1; ; i++ {
		if name := fmt.Sprintf("%s-%d", path, i); !disk.Exists(name) {
			return name
		}
	}
}

// Edited lists rein's hooks with changes that only init makes safe, such as lines at the
// top, which could skip rein.
func Edited(repo *git.Repo) []Name {
	if project.IsPrivate(repo) {
		return nil
	}
	return slices.DeleteFunc(namesFor(repo), func(name Name) bool {
		file := slot(repo.HooksDir, name)
		return !isLive(file) || isSettled(contents(file), name)
	})
}

// isSettled reports whether every addition runs, and does so in a subshell.
func isSettled(hook string, name Name) bool {
	subshell := regexp.MustCompile(`(?ms)^` + regexp.QuoteMeta(openLines) + `.*^` + regexp.QuoteMeta(closeLines))
	outside := additionsIn(subshell.ReplaceAllString(hook, ""), name)
	runsLate := outside.late == "" || strings.Contains(hook, readAppended)
	return outside.early == "" && runsLate && !outside.altered
}
