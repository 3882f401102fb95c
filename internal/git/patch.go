package git

import (
	"io"
	"path/filepath"
	"slices"
)

// WritePatch writes the difference in the given paths as text, whatever the
// attributes and settings say about them.
func (r *Repo) WritePatch(w io.Writer, from, to ID, paths []string) error {
	for some := range slices.Chunk(paths, 500) {
		args := []string{"-c", "core.quotePath=false", "diff-tree", "-r", "-p", "-M", "--text", "--no-ext-diff", "--no-textconv",
			"--ignore-submodules=none", string(from), string(to), "--"}
		err := r.reader(append(args, some...)...).
			With("GIT_LITERAL_PATHSPECS=1", "GIT_INDEX_FILE="+filepath.Join(r.StateDir(), "no-index")).Stream(w, io.Discard)
		if err != nil {
			return err
		}
	}
	return nil
}

// WriteBlob streams a file's content.
func (r *Repo) WriteBlob(w io.Writer, id ID) error {
	return r.reader("cat-file", "blob", string(id)).Stream(w, io.Discard)
}
