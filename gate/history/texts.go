package history

import (
	"bytes"
	"slices"

	"rein/internal/git"
)

// maxText is the largest file whose lines are compared. A larger one counts as a whole.
const maxText = 8 << 20

type content struct {
	data   []byte
	isText bool
}

// Texts calls each, in order, with a file's content before and after its change.
// A version is read once where one change leaves it and the next takes it up.
func (r *Repo) Texts(files []git.Change, each func(i int, before, after []byte, isText bool)) error {
	blobs, lastUse := blobsOf(files)
	read := map[ID]content{"": {isText: true}}
	next := 0
	isRead := func(v git.Version) bool { _, ok := read[v.ID()]; return ok || !v.IsBlob() }
	flush := func() {
		for ; next < len(files) && isRead(files[next].Old) && isRead(files[next].New); next++ {
			f := files[next]
			before, after := read[f.Old.ID()], read[f.New.ID()]
			if before.isText && after.isText {
				each(next, before.data, after.data, true)
			} else {
				each(next, nil, nil, false)
			}
			for _, id := range []ID{f.Old.ID(), f.New.ID()} {
				if id != "" && lastUse[id] == next {
					delete(read, id)
				}
			}
		}
	}
	flush()
	return r.git.ReadBlobs(blobs, maxText, func(i int, data []byte, ok bool) error {
		read[blobs[i]] = content{}
		if ok && bytes.IndexByte(data, 0) < 0 {
			read[blobs[i]] = content{slices.Clone(data), true}
		}
		flush()
		return nil
	})
}

// blobsOf lists the files' blobs in the order of their first use, with the last file that uses each.
func blobsOf(files []git.Change) (blobs []ID, lastUse map[ID]int) {
	lastUse = map[ID]int{}
	for i, f := range files {
		for _, v := range []git.Version{f.Old, f.New} {
			if _, listed := lastUse[v.ID()]; !listed && v.IsBlob() {
				blobs = append(blobs, v.ID())
			}
			lastUse[v.ID()] = i
		}
	}
	return blobs, lastUse
}
