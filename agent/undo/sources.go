package undo

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// sources opens the content of versions: from the store, or as git checks it out.
type sources struct {
	tree Tree
	dir  string
	// exports holds the folder that each commit's files were written to. A key has no Path.
	exports map[origin]string
}

// sources has git write the committed ones among the versions, with two processes for each commit.
func (t Tree) sources(versions []Version) *sources {
	s := &sources{tree: t, exports: map[origin]string{}}
	wanted := map[origin][]string{}
	for _, v := range versions {
		if from := v.Committed; v.isCommitted() {
			commit := origin{Repository: from.Repository, Commit: from.Commit}
			wanted[commit] = append(wanted[commit], string(from.Path))
		}
	}
	if len(wanted) > 0 {
		s.dir, _ = os.MkdirTemp("", "rein-undo-")
	}
	for commit, paths := range wanted {
		dir := filepath.Join(s.dir, strconv.Itoa(len(s.exports)))
		if s.exports[commit] = dir; s.dir != "" {
			_ = t.repository(commit.Repository).Export(commit.Commit, paths, dir) // open reports each file that is missing
		}
	}
	return s
}

func (s *sources) close() { _ = os.RemoveAll(s.dir) }

// open returns a version's content, which for a link is its target.
func (s *sources) open(v Version) (io.ReadCloser, error) {
	// The store may have the content of a commit that is gone.
	file, err := s.tree.store.verified(v.ID)
	if from := v.Committed; err != nil && v.isCommitted() {
		file, err = filepath.Join(s.exports[origin{Repository: from.Repository, Commit: from.Commit}], string(from.Path)), nil
		if s.dir == "" || !stampOf(file).isFile() {
			err = fmt.Errorf("git cannot give it from commit %s", from.Commit.Short())
		}
	}
	if err != nil {
		return nil, err
	}
	if target, err := os.Readlink(file); err == nil {
		return io.NopCloser(strings.NewReader(target)), nil
	}
	return os.Open(file)
}
