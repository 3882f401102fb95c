package notes

import (
	"bytes"
	"slices"
)

// Since returns the entries that an earlier notes tree lacks, in no useful order,
// and the notes tree to pass next time. With none, or one that the repository no
// longer has, it returns every entry.
func (s *Store) Since(earlier ID) ([]*Entry, ID, error) {
	s.Reload()
	if err := s.followTrail(false); err != nil {
		return nil, earlier, err
	}
	read := s.current
	if !s.repo.IsWritable() {
		read = s.newest // which repairs nothing
	}
	v, err := read()
	if err != nil || v.root == earlier {
		return nil, earlier, err
	}
	if o, err := s.repo.Stat(string(earlier)); err != nil {
		return nil, earlier, err
	} else if o.Type != "tree" {
		earlier = s.repo.EmptyTree
	}
	before, err := s.changedTexts(v.root, earlier)
	if err != nil {
		return nil, earlier, err
	}
	after, err := s.changedTexts(earlier, v.root)
	if err != nil {
		return nil, earlier, err
	}
	var entries []*Entry
	for tree, text := range after {
		known := map[string]bool{}
		for line := range bytes.Lines(before[tree]) {
			known[string(bytes.TrimSpace(line))] = true
		}
		added := slices.DeleteFunc(lines(text), func(line []byte) bool { return known[string(line)] })
		entries = append(entries, decodeNote(tree, bytes.Join(added, []byte("\n")))...)
	}
	checkAll(entries)
	return entries, v.root, nil
}

func (s *Store) changedTexts(from, to ID) (map[ID][]byte, error) {
	found, err := s.changed(from, to)
	if err != nil {
		return nil, err
	}
	return s.texts(found)
}
