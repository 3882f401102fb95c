package git

import (
	"slices"
	"strconv"
)

// ReadBlobs streams blobs in order. Where an id names no blob, or one of more than
// limit bytes, ok is false and nothing is loaded. The data is valid only during
// the call, which must not read objects itself.
func (r *Repo) ReadBlobs(ids []ID, limit int64, each func(i int, data []byte, ok bool) error) error {
	found, err := r.statBlobs(ids)
	if err != nil {
		return err
	}
	var wanted []ID
	var places []int
	for i, id := range ids {
		if size, ok := found[id]; ok && size <= min(limit, MaxObjectSize) {
			wanted, places = append(wanted, id), append(places, i)
		}
	}
	next := 0
	skipTo := func(place int) error {
		for ; next < place; next++ {
			if err := each(next, nil, false); err != nil {
				return err
			}
		}
		return nil
	}
	var memory []byte
	reuse := func(size int64) []byte {
		memory = slices.Grow(memory[:0], int(size))
		return memory[:size]
	}
	err = r.batchInto(reuse, "contents", wanted, func(n int, o Object) error {
		if err := skipTo(places[n]); err != nil {
			return err
		}
		next++
		return each(places[n], o.Data, o.ID != "")
	})
	if err != nil {
		return err
	}
	return skipTo(len(ids))
}

// statBlobs returns the size of each id that names a blob.
func (r *Repo) statBlobs(ids []ID) (map[ID]int64, error) {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	ids = slices.DeleteFunc(ids, func(id ID) bool { return !r.isID(id) })
	if len(ids) > 1 && r.isPartial() {
		r.prefetch(ids)
	}
	sizes := make(map[ID]int64, len(ids))
	return sizes, r.batch("info", ids, func(_ int, o Object) error {
		if o.Type == "blob" {
			sizes[o.ID] = o.Size
		}
		return nil
	})
}

// prefetch gets the blobs that a partial clone lacks in one fetch, as git does
// ahead of a diff. If that fails, git fetches each one as it is read.
func (r *Repo) prefetch(blobs []ID) {
	entries := make([]TreeEntry, len(blobs))
	for i, id := range blobs {
		entries[i] = TreeEntry{"100644", strconv.Itoa(i), id}
	}
	if tree, err := r.storeTree(entries); err == nil {
		// With this threshold git compares no content.
		_ = r.reader("-c", "core.bigFileThreshold=1", "diff-tree", "--shortstat", string(r.EmptyTree), string(tree)).Run()
	}
}
