package git

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A BlamedLine is a line of a file, and the commit that last changed it.
type BlamedLine struct {
	Number int
	Commit ID     // empty where the line is not committed
	Path   string // the file's name in that commit
	Text   string // without its line feed
}

// A LineRangeError says why git cannot find a range of lines.
type LineRangeError string

func (e LineRangeError) Error() string { return string(e) }

// Blame traces a file's lines from a commit or, with none, from the work tree. The
// ranges are as for git's -L, and none means the whole file.
//
// It sets aside blame.ignoreRevsFile and textconv, as either can give one commit's line to another.
func (r *Repo) Blame(commit ID, path string, ranges []string) ([]BlamedLine, error) {
	args := []string{"-c", "core.quotePath=true", "blame", "--porcelain", "--no-ignore-revs-file", "--no-textconv"}
	for _, lines := range ranges {
		args = append(args, "-L", lines)
	}
	if commit != "" {
		args = append(args, string(commit))
	}
	out, err := r.Command(append(args, "--", path)...).With("LC_ALL=C", "GIT_FLUSH=0").Output()
	if err != nil {
		return nil, asRangeError(err)
	}
	return parseBlame(string(out))
}

func asRangeError(err error) error {
	const badUsage = 129
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	if failure.Status == badUsage {
		return LineRangeError("-L takes a range of lines, such as 10,40 or :NAME")
	}
	reason := strings.TrimPrefix(failure.Stderr, "fatal: ")
	isPastEnd := strings.HasPrefix(reason, "file ") && strings.Contains(reason, " has only ")
	if isPastEnd || strings.HasPrefix(reason, "-L ") {
		return LineRangeError(reason)
	}
	return err
}

// parseBlame reads git's porcelain format. Each line of the file comes as a header, then any
// details that git has not yet given for its commit, and then a tab and the text.
func parseBlame(out string) ([]BlamedLine, error) {
	var lines []BlamedLine
	var line BlamedLine // its number is 0 until its header is read
	paths := map[ID]string{}
	for row := range strings.Lines(out) {
		row = strings.TrimSuffix(row, "\n")
		var err error
		if line.Number == 0 {
			line, err = parseBlameHeader(row)
		} else if name, ok := strings.CutPrefix(row, "filename "); ok {
			paths[line.Commit], err = parseBlameName(name)
		} else if content, ok := strings.CutPrefix(row, "\t"); ok {
			line.Path, line.Text = paths[line.Commit], content
			lines, line = append(lines, line), BlamedLine{}
		}
		if err != nil {
			return nil, fmt.Errorf("git blame: cannot read %q: %w", row, err)
		}
	}
	if line.Number != 0 {
		return nil, fmt.Errorf("git blame: line %d has no text", line.Number)
	}
	return lines, nil
}

func parseBlameHeader(row string) (BlamedLine, error) {
	fields := strings.Split(row, " ")
	if len(fields) < 3 {
		return BlamedLine{}, errors.New("it has too few fields")
	}
	commit, isID := ParseID(fields[0])
	number, err := strconv.Atoi(fields[2])
	if !isID || err != nil || number < 1 {
		return BlamedLine{}, errors.New("it names no commit and line")
	}
	return BlamedLine{Number: number, Commit: commit}, nil
}

func parseBlameName(name string) (string, error) {
	if strings.HasPrefix(name, `"`) {
		return strconv.Unquote(name)
	}
	return name, nil
}
