package notes

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"hash/fnv"
	"path"
	"path/filepath"
	"slices"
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
// Like Objections, it gives an answer that depends only on the notes.
func (s *Store) Leads(file string) ([]Lead, error) {
	key := DigestOf(file)
	return s.leads(shardOf(key), key)
}

// Objections finds the rejections that touch a file of the same base name, newest
// first. The folder is left out because it may have moved since the rejection.
func (s *Store) Objections(file string) ([]Lead, error) {
	return s.leads(rejections, DigestOf(path.Base(file)))
}

// HasObjections reports whether any rejection of any path is recorded.
func (s *Store) HasObjections() (bool, error) {
	rows, err := s.shard(rejections)
	return len(rows) > 0, err
}

// The index finds records by path, which notes alone cannot do without reading
// them all. It has a row for each file of each well-formed record, whatever the
// record's signature is worth.
//
// Rows are spread over shards, so that a question reads only a small part. A shard
// is a log that only grows: it adds a row, or withdraws one that the notes lost.
type index struct {
	files  indexFiles
	saved  manifest // the part of each log that was on disk when the index was opened
	recent logs     // the rest
	rows   map[shard]map[Digest][]*row
	leads  map[shard]map[Digest][]Lead
}

// A shard is one part of the index. Rejections have their own.
type shard uint8

const (
	rejections shard = 64
	shardCount       = rejections + 1
)

func shardOf(key Digest) shard { return shard(key>>32) % rejections }

type logs [shardCount][]byte

// A row holds a key, a time in microseconds, the old and new digests, the growth
// and the tree. In a log it is followed by one byte: added or withdrawn.
type row [8 + 8 + 8 + 8 + 4 + 32]byte

const (
	added     = '+'
	withdrawn = '-'
)

// rowOf returns the row for one file of a record, and the shard that it belongs in.
func rowOf(e *Entry, f File) (shard, row) {
	key := DigestOf(f.Path)
	place := shardOf(key)
	if e.Kind == Reject {
		place, key = rejections, DigestOf(path.Base(f.Path))
	}
	var r row
	binary.BigEndian.PutUint64(r[0:], uint64(key))
	binary.BigEndian.PutUint64(r[8:], uint64(e.Time.UnixMicro()))
	binary.BigEndian.PutUint64(r[16:], uint64(DigestOf(f.Old)))
	binary.BigEndian.PutUint64(r[24:], uint64(DigestOf(f.New)))
	binary.BigEndian.PutUint32(r[32:], uint32(e.Growth))
	_, _ = hex.Decode(r[36:], []byte(e.Tree))
	return place, r
}

func (r *row) key() Digest   { return Digest(binary.BigEndian.Uint64(r[0:])) }
func (r *row) micros() int64 { return int64(binary.BigEndian.Uint64(r[8:])) }

func (r *row) lead(idLength int) Lead {
	return Lead{
		Time:   uint32(r.micros() / 1e6),
		Old:    Digest(binary.BigEndian.Uint64(r[16:])),
		New:    Digest(binary.BigEndian.Uint64(r[24:])),
		Growth: int32(binary.BigEndian.Uint32(r[32:])),
		Tree:   ID(hex.EncodeToString(r[36 : 36+idLength/2])),
	}
}

// newestFirst settles a tie by content, so the order in the log does not show.
func newestFirst(a, b *row) int {
	return cmp.Or(cmp.Compare(b.micros(), a.micros()), bytes.Compare(b[:], a[:]))
}

func (l *logs) write(place shard, r row, action byte) {
	l[place] = append(append(l[place], r[:]...), action)
}

// replay returns the rows that a log has added more often than withdrawn, by key.
func replay(log []byte) map[Digest][]*row {
	const size = len(row{}) + 1
	lost := map[row]int{}
	for item := range slices.Chunk(log, size) {
		if item[size-1] == withdrawn {
			lost[row(item)]++
		}
	}
	rows := map[Digest][]*row{}
	for item := range slices.Chunk(log, size) {
		r := (*row)(item)
		switch {
		case item[size-1] == withdrawn:
		case lost[*r] > 0:
			lost[*r]--
		default:
			rows[r.key()] = append(rows[r.key()], r)
		}
	}
	return rows
}

func (s *Store) leads(place shard, key Digest) ([]Lead, error) {
	rows, err := s.shard(place)
	if err != nil || len(rows[key]) == 0 {
		return nil, err
	}
	known := s.view.index.leads[place]
	if known[key] == nil {
		slices.SortFunc(rows[key], newestFirst)
		leads := make([]Lead, len(rows[key]))
		for i, r := range rows[key] {
			leads[i] = r.lead(len(s.repo.EmptyTree))
		}
		known[key] = slices.Compact(leads)
	}
	return known[key], nil
}

// shard returns a shard's rows by key. It rebuilds the index if it finds damage.
func (s *Store) shard(place shard) (map[Digest][]*row, error) {
	v, err := s.current()
	if err != nil || v.tip == "" {
		return nil, err
	}
	if v.index == nil {
		if v.index, err = s.openIndex(v.root); err != nil {
			return nil, err
		}
	}
	if rows, ok := v.index.rows[place]; ok {
		return rows, nil
	}
	log, intact := v.index.files.readLog(place, v.index.saved)
	if !intact {
		if v.index, err = s.buildIndex(v.root); err != nil {
			return nil, err
		}
	}
	ix := v.index
	ix.rows[place], ix.leads[place] = replay(append(log, ix.recent[place]...)), map[Digest][]Lead{}
	ix.recent[place] = nil
	return ix.rows[place], nil
}

func (s *Store) newIndex() *index {
	return &index{
		files: indexFiles(filepath.Join(s.repo.StateDir(), "index-3-"+path.Base(string(s.ref)))),
		rows:  map[shard]map[Digest][]*row{},
		leads: map[shard]map[Digest][]Lead{},
	}
}

// openIndex brings the index to a notes tree, by reading only the notes that differ.
func (s *Store) openIndex(root ID) (*index, error) {
	ix := s.newIndex()
	var intact bool
	if ix.saved, intact = ix.files.readManifest(); !intact {
		return s.buildIndex(root)
	}
	if ix.saved.root == root {
		return ix, nil
	}
	if err := s.logChanges(&ix.recent, ix.saved.root, root); err != nil {
		return s.buildIndex(root) // git may have pruned the notes that the files reflect
	}
	ix.files.extend(ix.saved, &ix.recent, root)
	return ix, nil
}

// buildIndex reads every note. Its result does not rely on the files that it writes.
func (s *Store) buildIndex(root ID) (*index, error) {
	ix := s.newIndex()
	if err := s.logChanges(&ix.recent, s.repo.EmptyTree, root); err != nil {
		return nil, err
	}
	ix.files.replace(&ix.recent, root)
	return ix, nil
}

// logChanges writes what takes the index from one notes tree to another. A row
// that both have is left alone, so a note that grows costs only its new rows.
func (s *Store) logChanges(l *logs, from, to ID) error {
	type placedRow struct {
		place shard
		row   row
	}
	before, after, err := s.diff(from, to)
	if err != nil {
		return err
	}
	lost := map[placedRow]int{}
	if err := s.eachRow(before, func(place shard, r row) { lost[placedRow{place, r}]++ }); err != nil {
		return err
	}
	err = s.eachRow(after, func(place shard, r row) {
		if lost[placedRow{place, r}] > 0 {
			lost[placedRow{place, r}]--
		} else {
			l.write(place, r, added)
		}
	})
	for r, times := range lost {
		for range times {
			l.write(r.place, r.row, withdrawn)
		}
	}
	return err
}

func (s *Store) eachRow(found []note, each func(shard, row)) error {
	visit := func(_ ID, entries []*Entry) {
		for _, e := range entries {
			if e.State != Unchecked {
				continue
			}
			for _, f := range e.Files {
				each(rowOf(e, f))
			}
		}
	}
	// Batches bound the memory that decoded records take.
	for batch := range slices.Chunk(found, 8192) {
		if err := s.decode(batch, func(*Entry) {}, visit); err != nil {
			return err
		}
	}
	return nil
}
