package git

import (
	"bytes"
	"fmt"
	"strings"
)

const usualMarkerSize = 7

// settleForTheirs makes conflicted merges clean, as `-X theirs` would if git 2.39's merge-tree had it.
func (r *Repo) settleForTheirs(merges []*merge) error {
	size, err := r.unusedMarkerSize(merges)
	if err != nil {
		return err
	}
	if size != usualMarkerSize {
		byRules := map[string][]*merge{}
		for _, m := range merges {
			byRules[m.unionRules] = append(byRules[m.unionRules], m)
		}
		for rules, group := range byRules {
			if err := r.runMerges(group, fmt.Sprintf("%s* conflict-marker-size=%d\n", rules, size)); err != nil {
				return err
			}
		}
	}
	for _, m := range merges {
		if err := r.settle(m, size); err != nil {
			return err
		}
	}
	return nil
}

// inContent reports whether git tried to merge the conflict line by line.
func (s stages) inContent() bool {
	return isRegular(s.base) && isRegular(s.ours) && isRegular(s.theirs)
}

// unusedMarkerSize returns a size of conflict marker that no line of the
// conflicted files has, so that their content cannot pass for a marker.
func (r *Repo) unusedMarkerSize(merges []*merge) (int, error) {
	var blobs []ID
	for _, m := range merges {
		for _, s := range m.stages {
			if s.inContent() {
				blobs = append(blobs, s.ours.ID(), s.theirs.ID())
			}
		}
	}
	used := map[int]bool{}
	err := r.ReadAll(blobs, func(_ int, o Object) error {
		for line := range bytes.Lines(o.Data) {
			used[markerSize(line)] = true
		}
		return nil
	})
	size := usualMarkerSize
	for used[size] {
		size++
	}
	return size, err
}

// markerSize counts the repeats of the marker character that starts the line.
func markerSize(line []byte) int {
	if !strings.ContainsRune("<=>", rune(line[0])) {
		return 0
	}
	return len(line) - len(bytes.TrimLeft(line, string(line[:1])))
}

func (r *Repo) settle(m *merge, markerSize int) error {
	theirTree, err := r.TreeOf(m.theirs)
	if err != nil {
		return err
	}
	files := map[string]Version{}
	for _, path := range m.Conflicts {
		files[path] = ""
	}
	for _, path := range m.Conflicts {
		s := m.stages[path]
		if s.theirs == "" {
			continue
		}
		// Git moves a file aside when a folder or another kind of file wants its path.
		home := strings.TrimSuffix(path, "~"+string(m.theirs))
		if s.inContent() {
			files[home], err = r.withTheirHunks(m, path, markerSize)
		} else {
			// After a rename the stage itself may be a merge, with markers in it.
			files[home], err = r.VersionAt(theirTree, home)
		}
		if err != nil {
			return err
		}
		if files[home] == "" {
			files[home] = s.theirs
		}
	}
	tree, err := r.Edited(m.Tree, files)
	m.Merged = Merged{Tree: tree, Clean: true}
	return err
}

// withTheirHunks returns the merged file with their side of each conflict. It
// returns "" if git marked none, as in a binary file.
func (r *Repo) withTheirHunks(m *merge, path string, markerSize int) (Version, error) {
	merged, err := r.VersionAt(m.Tree, path)
	if s := m.stages[path]; err != nil || merged.ID() == s.ours.ID() || merged.ID() == s.theirs.ID() {
		return "", err
	}
	var texts [2][]byte
	err = r.ReadAll([]ID{merged.ID(), m.stages[path].theirs.ID()}, func(i int, o Object) error {
		texts[i] = o.Data
		return nil
	})
	if err != nil {
		return "", err
	}
	blob, err := r.ScratchBlob(keepTheirs(texts[0], texts[1], markerSize))
	return Version(merged.Mode() + " " + string(blob)), err
}

// keepTheirs drops the markers and our side of each conflict from a merged file.
func keepTheirs(merged, theirs []byte, size int) []byte {
	var kept []byte
	var marker byte // the latest one
	endsInTheirs := false
	for line := range bytes.Lines(merged) {
		switch {
		case markerSize(line) == size:
			marker = line[0]
			endsInTheirs = endsInTheirs && marker != '<'
		case marker != '<':
			kept = append(kept, line...)
			endsInTheirs = marker == '='
		}
	}
	// Git ends a last line that has no newline, to put the marker below it.
	lastLine := theirs[bytes.LastIndexByte(theirs, '\n')+1:]
	if endsInTheirs && len(lastLine) > 0 {
		start := bytes.LastIndexByte(kept[:len(kept)-1], '\n') + 1
		kept = append(kept[:start], lastLine...)
	}
	return kept
}
