package git

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"os"
)

// StagedTree returns the tree that `git commit` would record.
func (r *Repo) StagedTree() (ID, error) {
	// Git works the tree out before it runs a commit's hooks, and notes it in the
	// index. Like write-tree, this believes that note only if the tree is there.
	index, _ := os.ReadFile(r.indexFile)
	if tree := notedTree(index, len(r.EmptyTree)/2); tree != "" {
		if has, _ := r.Has(tree); has {
			return tree, nil
		}
	}
	return r.snapshot()
}

// notedTree returns the root of an index's cache tree: see gitformat-index(5). It is
// empty if git has marked that as out of date, or the index is of an unknown form.
func notedTree(index []byte, idSize int) ID {
	const headerSize = 8
	for rest := extensions(index, idSize); len(rest) >= headerSize; {
		name, size, body := rest[:4], uint64(binary.BigEndian.Uint32(rest[4:])), rest[headerSize:]
		if optional := 'A' <= name[0] && name[0] <= 'Z'; !optional || size > uint64(len(body)) {
			break
		}
		if string(name) == "TREE" {
			counts, id, _ := bytes.Cut(body[:size], []byte("\n"))
			if len(counts) < 2 || counts[0] != 0 || counts[1] == '-' || len(id) < idSize {
				break
			}
			return ID(hex.EncodeToString(id[:idSize]))
		}
		rest = body[size:]
	}
	return ""
}

// extensions returns what lies between an index's entries and its checksum.
func extensions(index []byte, idSize int) []byte {
	const headerSize, statSize, flagsSize, moreFlags = 12, 40, 2, 0x40
	if len(index) < headerSize+idSize || string(index[:4]) != "DIRC" {
		return nil
	}
	version, rest := binary.BigEndian.Uint32(index[4:]), index[headerSize:len(index)-idSize]
	if version < 2 || version > 4 {
		return nil
	}
	for range binary.BigEndian.Uint32(index[8:]) {
		size := statSize + idSize + flagsSize
		if len(rest) <= size+flagsSize {
			return nil
		}
		if rest[size-flagsSize]&moreFlags != 0 {
			size += flagsSize
		}
		if version == 4 {
			// How much of the previous path to drop; only its length matters here.
			_, n := binary.Uvarint(rest[size:])
			size += max(n, 0)
		}
		path := bytes.IndexByte(rest[size:], 0)
		if size += path + 1; version < 4 {
			size = (size + 7) &^ 7
		}
		if path < 0 || size > len(rest) {
			return nil
		}
		rest = rest[size:]
	}
	return rest
}
