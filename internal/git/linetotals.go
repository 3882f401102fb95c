package git

import (
	"path/filepath"
	"strconv"
	"strings"
)

// A LineTotal is the size of a change. A binary file counts no lines, and a moved file only those that differ.
type LineTotal struct {
	Files   int `json:"files"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// LineTotals measures the differences between many pairs of trees, with one process.
func (r *Repo) LineTotals(pairs [][2]ID) ([]LineTotal, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	var request strings.Builder
	for _, p := range pairs {
		request.WriteString(string(p[0]) + " " + string(p[1]) + "\n")
	}
	out, err := r.reader("diff-tree", "--stdin", "-r", "--numstat", "--find-renames", "--no-textconv", "--ignore-submodules=none").
		With("GIT_FLUSH=0", "GIT_INDEX_FILE="+filepath.Join(r.StateDir(), "no-index")).Input([]byte(request.String())).Output()
	if err != nil {
		return nil, err
	}
	// git echoes each pair before its files. It quotes a path that holds a tab or a newline.
	totals := make([]LineTotal, 0, len(pairs))
	for line := range strings.Lines(string(out)) {
		f := strings.SplitN(line, "\t", 3)
		if len(f) < 3 {
			totals = append(totals, LineTotal{})
			continue
		}
		added, _ := strconv.Atoi(f[0])
		removed, _ := strconv.Atoi(f[1])
		t := &totals[len(totals)-1]
		t.Files, t.Added, t.Removed = t.Files+1, t.Added+added, t.Removed+removed
	}
	if len(totals) != len(pairs) {
		return nil, &Error{Name: "diff-tree", Stderr: "a branch's tree is missing from this repository"}
	}
	return totals, nil
}
