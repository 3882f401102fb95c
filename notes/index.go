package notes

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"rein/internal/git"
)

// A Digest stands for a path or a file's version in the index.
type Digest uint64

// DigestOf is not a secure hash: it finds candidates and proves nothing.
func DigestOf[S ~string](s S) Digest {
	h := fnv.New64a()
	_, _ = h.Write([]byte(s))
	return Digest(h.Sum64())
}

// A Lead says that the note on Tree seems to hold a record that takes some path
// from Old to New. Only reading that note tells whether it does.
type Lead struct {
	Tree     ID
	Old, New Digest
	Time     uint32 // Unix seconds
	Growth   int32  // the low bits of the record's
}

// Leads finds the approvals and commit records that touch a path, newest first.
func (s *Store) Leads(path string) ([]Lead, error) {
	key := DigestOf(path)
	return s.leads(shardOf(key), key)
}

// Objections finds the rejections that touch a path, newest first.
func (s *Store) Objections(path string) ([]Lead, error) {
	return s.leads(rejections, DigestOf(path))
}

// HasObjections reports whether any rejection of any path is recorded.
func (s *Store) HasObjections() (bool, error) {
	shard, err := s.shard(rejections)
	return len(shard) > 0, err
}

// The index finds records by path, which notes alone cannot do without reading
// them all. It is a cache in the repository's private folder: rows of a fixed
// size, appended to one of a few files, and the notes tree that they reflect.
// Rows are never removed, as a lead that goes nowhere does no harm.
type index struct {
	dir     string
	unsaved map[string][]byte // rows that could not be written, by shard
	shards  map[string]map[Digest][]row
	sorted  map[shardKey][]Lead
	cold    bool // the files reflect no known notes tree
}

type shardKey struct {
	shard string
	key   Digest
}

const (
	rowSize    = 64
	rejections = "rejections"
)

type row []byte

func shardOf(key Digest) string { return fmt.Sprintf("%02x", byte(key>>32)&0x3f) }

func appendRow(rows []byte, e *Entry, f File) []byte {
	var tree [32]byte
	_, _ = hex.Decode(tree[:], []byte(e.Tree))
	for _, d := range []Digest{DigestOf(f.Path), DigestOf(f.Old), DigestOf(f.New)} {
		rows = binary.LittleEndian.AppendUint64(rows, uint64(d))
	}
	rows = binary.LittleEndian.AppendUint32(rows, uint32(e.Time.Unix()))
	return append(binary.LittleEndian.AppendUint32(rows, uint32(e.Growth)), tree[:]...)
}

func (r row) lead(idLength int) Lead {
	le := binary.LittleEndian
	return Lead{ID(hex.EncodeToString(r[32 : 32+idLength/2])), Digest(le.Uint64(r[8:])), Digest(le.Uint64(r[16:])),
		le.Uint32(r[24:]), int32(le.Uint32(r[28:]))}
}

func (s *Store) leads(name string, key Digest) ([]Lead, error) {
	shard, err := s.shard(name)
	if err != nil || len(shard[key]) == 0 {
		return nil, err
	}
	ix := s.view.index
	leads, ok := ix.sorted[shardKey{name, key}]
	if !ok {
		for _, r := range slices.Backward(shard[key]) {
			leads = append(leads, r.lead(len(s.repo.EmptyTree)))
		}
		slices.SortStableFunc(leads, func(a, b Lead) int { return cmp.Compare(b.Time, a.Time) })
		leads = slices.Compact(leads)
		ix.sorted[shardKey{name, key}] = leads
	}
	return leads, nil
}

func (s *Store) shard(name string) (map[Digest][]row, error) {
	v, err := s.current()
	if err != nil || v.tip == "" {
		return nil, err
	}
	if v.index == nil {
		if v.index, err = s.openIndex(v); err != nil {
			return nil, err
		}
	}
	ix := v.index
	if shard, ok := ix.shards[name]; ok {
		return shard, nil
	}
	var rows []byte
	if !ix.cold {
		if rows, err = os.ReadFile(filepath.Join(ix.dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	rows = append(rows[:len(rows)/rowSize*rowSize], ix.unsaved[name]...)
	shard := map[Digest][]row{}
	for r := range slices.Chunk(rows, rowSize) {
		key := Digest(binary.LittleEndian.Uint64(r))
		shard[key] = append(shard[key], r)
	}
	ix.shards[name] = shard
	return shard, nil
}

// openIndex brings the index up to the view by reading the notes that changed.
func (s *Store) openIndex(v *view) (*index, error) {
	ix := &index{
		dir:     filepath.Join(s.repo.StateDir(), "index-1", path.Base(string(s.ref))),
		unsaved: map[string][]byte{}, shards: map[string]map[Digest][]row{}, sorted: map[shardKey][]Lead{},
	}
	stamp, _ := os.ReadFile(filepath.Join(ix.dir, "tree"))
	indexed, _ := git.ParseID(string(stamp))
	if indexed == v.root {
		return ix, nil
	}
	var found []note
	var err error
	if indexed != "" {
		found, err = s.changed(indexed, v.root)
	}
	if ix.cold = indexed == "" || err != nil; ix.cold {
		if found, err = s.changed(s.repo.EmptyTree, v.root); err != nil {
			return nil, err
		}
	}
	found = slices.DeleteFunc(found, func(n note) bool {
		entries, read := v.entries[n.tree]
		// Rows do not depend on signatures, so a note that failed that check is
		// decoded afresh, like one that was never read.
		if !read || slices.ContainsFunc(entries, func(e *Entry) bool { return e.State == Damaged }) {
			return false
		}
		ix.add(entries)
		return true
	})
	for batch := range slices.Chunk(found, 8192) {
		if err := s.decode(batch, func(*Entry) {}, func(_ ID, entries []*Entry) { ix.add(entries) }); err != nil {
			return nil, err
		}
	}
	// Where the repository is read-only, the rows serve this process alone.
	if ix.save(v.root) == nil {
		ix.unsaved, ix.cold = nil, false
	}
	return ix, nil
}

func (ix *index) add(entries []*Entry) {
	for _, e := range entries {
		if e.State != Valid && e.State != Unchecked {
			continue
		}
		for _, f := range e.Files {
			name := rejections
			if e.Kind != Reject {
				name = shardOf(DigestOf(f.Path))
			}
			ix.unsaved[name] = appendRow(ix.unsaved[name], e, f)
		}
	}
}

// save writes the rows before the stamp that vouches for them, so a kill in
// between costs only a repeat.
func (ix *index) save(root ID) error {
	if err := os.MkdirAll(ix.dir, 0o777); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(ix.dir, "lock"), flock.SetPermissions(0o666))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	for name, rows := range ix.unsaved {
		if err := appendRows(filepath.Join(ix.dir, name), rows, name == rejections); err != nil {
			return err
		}
	}
	return renameio.WriteFile(filepath.Join(ix.dir, "tree"), []byte(root), 0o666)
}

// appendRows writes over a row that an earlier writer left unfinished.
func appendRows(file string, rows []byte, durable bool) error {
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	info, err := f.Stat()
	if err == nil {
		_, err = f.WriteAt(rows, info.Size()/rowSize*rowSize)
	}
	if err == nil && durable {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}
