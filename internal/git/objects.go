package git

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
)

// MaxObjectSize is the largest object that Read loads.
const MaxObjectSize = 256 << 20

// An Object is git's answer about a name. Its ID is empty if there is none.
type Object struct {
	ID   ID
	Type string
	Size int64
	Data []byte
}

func (r *Repo) catFile() *Command { return r.reader("cat-file", "--batch-command", "--buffer") }

// Stat resolves any revision expression without loading the object.
func (r *Repo) Stat(name string) (Object, error) { return r.one("info", name) }

// Read loads the object that a revision expression names.
func (r *Repo) Read(name string) (Object, error) { return r.one("contents", name) }

// ReadFiles loads, in one request, those of the files that a commit or tree has. The paths are rein's own.
func (r *Repo) ReadFiles(id ID, paths ...string) ([]Object, error) {
	files, names := make([]Object, len(paths)), make([]ID, len(paths))
	if !isOneLine(string(id)) {
		return files, nil
	}
	for i, path := range paths {
		names[i] = id + ":" + ID(path)
	}
	return files, r.batch("contents", names, func(i int, o Object) error { files[i] = o; return nil })
}

// Resolve returns the id that name has, or the empty ID.
func (r *Repo) Resolve(name string) (ID, error) {
	o, err := r.Stat(name)
	return o.ID, err
}

// ResolveAll is Resolve for several names of rein's own, in one request.
func (r *Repo) ResolveAll(names ...ID) ([]ID, error) {
	ids := make([]ID, len(names))
	return ids, r.batch("info", names, func(i int, o Object) error { ids[i] = o.ID; return nil })
}

// Has reports whether the object is in the repository.
func (r *Repo) Has(id ID) (bool, error) {
	o, err := r.Stat(string(id))
	return o.ID != "", err
}

// TreeOf returns a commit's tree; no commit has the empty tree.
func (r *Repo) TreeOf(commit ID) (ID, error) {
	if commit == "" {
		return r.EmptyTree, nil
	}
	tree, err := r.Resolve(string(commit) + "^{tree}")
	if err == nil && tree == "" {
		err = fmt.Errorf("commit %s is not in this repository", commit.Short())
	}
	return tree, err
}

func (r *Repo) one(verb, name string) (o Object, err error) {
	if !isOneLine(name) {
		return o, nil
	}
	err = r.batch(verb, []ID{ID(name)}, func(_ int, got Object) error { o = got; return nil })
	return o, err
}

func isOneLine(name string) bool { return name != "" && !strings.ContainsAny(name, "\r\n\x00") }

// ReadAll loads the objects in order, and fails on a missing one. The callback
// must not read objects itself.
func (r *Repo) ReadAll(ids []ID, each func(i int, o Object) error) error {
	return r.batch("contents", ids, func(i int, o Object) error {
		if o.ID == "" {
			return fmt.Errorf("object %s is missing", ids[i].Short())
		}
		return each(i, o)
	})
}

// Sizes returns the size of each object, which is 0 for a missing one.
func (r *Repo) Sizes(ids []ID) ([]int64, error) {
	sizes := make([]int64, len(ids))
	return sizes, r.batch("info", ids, func(i int, o Object) error { sizes[i] = o.Size; return nil })
}

func (r *Repo) batch(verb string, names []ID, each func(int, Object) error) error {
	return r.batchInto(func(size int64) []byte { return make([]byte, size) }, verb, names, each)
}

// batchInto loads each object into the memory that buffer gives it.
func (r *Repo) batchInto(buffer func(size int64) []byte, verb string, names []ID, each func(int, Object) error) error {
	if len(names) == 0 {
		return nil
	}
	var request bytes.Buffer
	for i, name := range names {
		request.WriteString(verb + " " + string(name) + "\n")
		if i%512 == 511 || i == len(names)-1 {
			request.WriteString("flush\n")
		}
	}
	return r.objects.ask(r.catFile, request.Bytes(), func(out *bufio.Reader) error {
		for i := range names {
			o, err := readHeader(out)
			if o.ID != "" && verb == "contents" {
				o.Data, err = readData(out, o, buffer)
			}
			if err == nil {
				err = each(i, o)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func readHeader(out *bufio.Reader) (Object, error) {
	header, err := out.ReadString('\n')
	if err != nil {
		return Object{}, err
	}
	// Any other last word, such as "missing" or "ambiguous", means no object.
	f := strings.Fields(header)
	size, err := strconv.ParseInt(f[len(f)-1], 10, 64)
	if err != nil || len(f) != 3 {
		return Object{}, nil
	}
	return Object{ID: ID(f[0]), Type: f[1], Size: size}, nil
}

func readData(out *bufio.Reader, o Object, buffer func(size int64) []byte) ([]byte, error) {
	if o.Size > MaxObjectSize {
		return nil, fmt.Errorf("%s %s is larger than the limit of %d MiB", o.Type, o.ID.Short(), MaxObjectSize>>20)
	}
	data := buffer(o.Size + 1) // a newline follows
	_, err := io.ReadFull(out, data)
	return data[:o.Size], err
}

// A TreeEntry is one name in a tree.
type TreeEntry struct {
	Mode, Name string
	ID         ID
}

// IsTree reports whether the entry is a folder.
func (e TreeEntry) IsTree() bool { return strings.TrimPrefix(e.Mode, "0") == "40000" }

// Entries decodes a tree object.
func (o Object) Entries() ([]TreeEntry, error) {
	size := len(o.ID) / 2
	var entries []TreeEntry
	for data := string(o.Data); data != ""; {
		head, rest, _ := strings.Cut(data, "\x00")
		mode, name, ok := strings.Cut(head, " ")
		if !ok || len(rest) < size {
			return nil, errors.New("tree " + o.ID.Short() + " is malformed")
		}
		entries = append(entries, TreeEntry{mode, name, ID(hex.EncodeToString([]byte(rest[:size])))})
		data = rest[size:]
	}
	return entries, nil
}

type treeCache struct {
	mu   sync.Mutex
	byID map[ID]map[string]TreeEntry
}

// VersionAt returns the version of the file at path in tree.
func (r *Repo) VersionAt(tree ID, path string) (Version, error) {
	entry := TreeEntry{Mode: "40000", ID: tree}
	for name := range strings.SplitSeq(path, "/") {
		if !entry.IsTree() {
			return "", nil
		}
		entries, err := r.listTree(entry.ID)
		if err != nil {
			return "", err
		}
		entry = entries[name]
	}
	if entry.ID == "" || entry.IsTree() {
		return "", nil
	}
	return Version(entry.Mode + " " + string(entry.ID)), nil
}

func (r *Repo) listTree(tree ID) (map[string]TreeEntry, error) {
	c := &r.trees
	c.mu.Lock()
	defer c.mu.Unlock()
	if byName, ok := c.byID[tree]; ok {
		return byName, nil
	}
	if c.byID == nil || len(c.byID) > 1024 {
		c.byID = map[ID]map[string]TreeEntry{}
	}
	err := r.ReadAll([]ID{tree}, func(_ int, o Object) error {
		entries, err := o.Entries()
		byName := make(map[string]TreeEntry, len(entries))
		for _, e := range entries {
			byName[e.Name] = e
		}
		if err == nil {
			c.byID[tree] = byName
		}
		return err
	})
	return c.byID[tree], err
}
