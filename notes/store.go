package notes

import (
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"rein/internal/git"
)

// A Ref is one of rein's notes refs.
type Ref string

// Prefix is the start of every Ref.
const Prefix = "refs/notes/rein/"

// The refs that hold records.
const (
	Reviews  Ref = Prefix + "reviews"
	Evidence Ref = Prefix + "evidence"
	Comments Ref = Prefix + "comments"
	Trail    Ref = Prefix + "trail"
)

// A Store reads and appends the records under one ref. It reads from one
// snapshot, which its own writes and Reload renew. It is not safe for
// concurrent use, but any number of stores and processes may share a ref.
type Store struct {
	// Progress, if set, is told how many of a large read's notes are done.
	Progress func(done, total int)

	repo  *git.Repo // where the ref is
	owner *git.Repo // what the store was opened on; see followTrail
	ref   Ref
	owned bool
	view  *view
}

// A view is the notes at one commit of the ref.
type view struct {
	tip, root ID
	folders   map[ID][]git.TreeEntry
	entries   map[ID][]*Entry
	index     *index
}

// Open opens a ref in the repository that holds dir. Close it when done.
func Open(dir string, ref Ref) (*Store, error) {
	repo, err := git.Open(dir)
	if err != nil {
		return nil, err
	}
	return &Store{repo: repo, owner: repo, ref: ref, owned: true}, nil
}

// New opens a ref in a repository that the caller keeps open.
func New(repo *git.Repo, ref Ref) *Store { return &Store{repo: repo, owner: repo, ref: ref} }

// Close releases what Open started.
func (s *Store) Close() {
	if s.owned {
		s.owner.Close()
	}
}

// Reload makes later reads see what others have written since.
func (s *Store) Reload() { s.view = nil }

// ReadAt makes reads see the given commit of the ref, such as one that a push
// is about to install.
func (s *Store) ReadAt(tip ID) (err error) {
	s.view, err = s.viewAt(tip)
	return err
}

func (s *Store) viewAt(tip ID) (*view, error) {
	root, err := s.repo.TreeOf(tip)
	if err != nil {
		return nil, err
	}
	return &view{tip: tip, root: root, folders: map[ID][]git.TreeEntry{s.repo.EmptyTree: nil}, entries: map[ID][]*Entry{}}, nil
}

func (s *Store) current() (*view, error) {
	if s.view != nil {
		return s.view, nil
	}
	if err := s.followTrail(false); err != nil {
		return nil, err
	}
	v, err := s.newest()
	if err != nil {
		return nil, err
	}
	spare, err := s.repo.Resolve(s.spare())
	if err != nil || spare == "" || spare == v.tip {
		return v, err
	}
	// A fetch has overwritten the ref; any update brings the spare's records back.
	if err := s.update(func(*view) error { return nil }); err != nil {
		return nil, err
	}
	return s.newest()
}

func (s *Store) newest() (*view, error) {
	tip, err := s.repo.Resolve(string(s.ref))
	if err == nil {
		err = s.ReadAt(tip)
	}
	return s.view, err
}

// Read returns the checked entries of the note on a tree.
func (s *Store) Read(tree ID) ([]*Entry, error) {
	if err := s.Load(tree); err != nil {
		return nil, err
	}
	return s.view.entries[tree], nil
}

// Load reads and checks many notes at once, so that Read finds them ready.
func (s *Store) Load(trees ...ID) error {
	if err := s.cache(trees, (*Entry).checkSignature); err != nil {
		return err
	}
	var peeked []*Entry
	for _, tree := range trees {
		for _, e := range s.view.entries[tree] {
			if e.State == Unchecked {
				peeked = append(peeked, e)
			}
		}
	}
	CheckSignatures(peeked...)
	return nil
}

// Peek returns the entries of each tree's note, without the cost of checking
// their signatures. A well-formed record is Unchecked until Read, Load or
// CheckSignatures settles it. Within one snapshot, Peek and Read return the same
// entries each time.
func (s *Store) Peek(trees ...ID) ([][]*Entry, error) {
	if err := s.cache(trees, (*Entry).claimSigner); err != nil {
		return nil, err
	}
	entries := make([][]*Entry, len(trees))
	for i, tree := range trees {
		entries[i] = s.view.entries[tree]
	}
	return entries, nil
}

// cache decodes the notes that the view lacks, and calls prepare on each new entry.
func (s *Store) cache(trees []ID, prepare func(*Entry)) error {
	v, err := s.current()
	if err != nil {
		return err
	}
	if len(v.entries) == 0 {
		v.entries = make(map[ID][]*Entry, len(trees))
	}
	var wanted []ID
	for _, tree := range trees {
		if _, ok := v.entries[tree]; !ok {
			v.entries[tree] = nil
			wanted = append(wanted, tree)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	found, err := s.locate(v, wanted)
	if err == nil {
		err = s.decode(found, prepare, func(tree ID, entries []*Entry) {
			v.entries[tree] = append(v.entries[tree], entries...)
		})
	}
	if err != nil {
		s.Reload()
	}
	return err
}

// Trees lists every tree that has a note.
func (s *Store) Trees() ([]ID, error) {
	v, err := s.current()
	if err != nil {
		return nil, err
	}
	found, err := s.changed(s.repo.EmptyTree, v.root)
	trees := make([]ID, len(found))
	for i, n := range found {
		trees[i] = n.tree
	}
	slices.Sort(trees)
	return slices.Compact(trees), err
}

// Recent lists the trees whose notes the ref's newest n commits wrote, newest first.
func (s *Store) Recent(n int) ([]ID, error) {
	v, err := s.current()
	if err != nil || v.tip == "" {
		return nil, err
	}
	commits, err := s.repo.FirstParents(v.tip, "", n+1)
	var trees []ID
	for i := 0; i < min(n, len(commits)) && err == nil; i++ {
		before := s.repo.EmptyTree
		if i+1 < len(commits) {
			before = commits[i+1].Tree
		}
		var found []note
		found, err = s.changed(before, commits[i].Tree)
		for _, f := range found[:min(len(found), n)] {
			if !slices.Contains(trees, f.tree) {
				trees = append(trees, f.tree)
			}
		}
	}
	return trees, err
}

// A note is where a tree's note is stored. Git allows any fan-out, and even
// several files for one tree.
type note struct {
	tree ID
	path string
	blob ID
}

// locate walks the notes tree one level at a time, for all trees together.
func (s *Store) locate(v *view, trees []ID) ([]note, error) {
	type walk struct {
		tree, folder ID
		path, rest   string
	}
	level := make([]walk, len(trees))
	for i, tree := range trees {
		level[i] = walk{tree, v.root, "", string(tree)}
	}
	var found []note
	for len(level) > 0 {
		folders := make([]ID, len(level))
		for i, w := range level {
			folders[i] = w.folder
		}
		if err := s.readFolders(v, folders); err != nil {
			return nil, err
		}
		var next []walk
		for _, w := range level {
			if e := named(v.folders[w.folder], w.rest); strings.HasPrefix(e.Mode, "100") {
				found = append(found, note{w.tree, w.path + w.rest, e.ID})
			}
			if len(w.rest) <= 2 {
				continue
			}
			if e := named(v.folders[w.folder], w.rest[:2]); e.IsTree() {
				next = append(next, walk{w.tree, e.ID, w.path + e.Name + "/", w.rest[2:]})
			}
		}
		level = next
	}
	return found, nil
}

func (s *Store) readFolders(v *view, folders []ID) error {
	unread := slices.DeleteFunc(folders, func(id ID) bool {
		_, known := v.folders[id]
		if !known {
			v.folders[id] = nil
		}
		return known
	})
	err := s.repo.ReadAll(unread, func(_ int, o git.Object) error {
		entries, err := o.Entries()
		slices.SortFunc(entries, func(a, b git.TreeEntry) int { return strings.Compare(a.Name, b.Name) })
		v.folders[o.ID] = entries
		return err
	})
	if err != nil {
		s.Reload()
	}
	return err
}

func named(entries []git.TreeEntry, name string) git.TreeEntry {
	i, ok := slices.BinarySearchFunc(entries, name, func(e git.TreeEntry, name string) int { return strings.Compare(e.Name, name) })
	if !ok {
		return git.TreeEntry{}
	}
	return entries[i]
}

// changed lists the notes that the second notes tree has and the first has not,
// or has with other content.
func (s *Store) changed(from, to ID) ([]note, error) {
	_, after, err := s.diff(from, to)
	return after, err
}

// diff lists the notes that only the first notes tree has, and those that only
// the second has. A note whose content differs is in both lists.
func (s *Store) diff(from, to ID) (before, after []note, err error) {
	changes, err := s.repo.Diff(from, to)
	for _, c := range changes {
		tree, _ := git.ParseID(strings.ReplaceAll(c.Path, "/", ""))
		if len(tree) != len(to) {
			continue
		}
		if strings.HasPrefix(string(c.Old), "100") {
			before = append(before, note{tree, c.Path, c.Old.ID()})
		}
		if strings.HasPrefix(string(c.New), "100") {
			after = append(after, note{tree, c.Path, c.New.ID()})
		}
	}
	return before, after, err
}

func blobs(found []note) []ID {
	ids := make([]ID, len(found))
	for i, n := range found {
		ids[i] = n.blob
	}
	return ids
}

const batchSize = 256

// decode streams the notes through every core. prepare runs on the entries in
// parallel; each is then called in order.
func (s *Store) decode(found []note, prepare func(*Entry), each func(ID, []*Entry)) error {
	decoded := make([][]*Entry, len(found))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	var pending [][]byte
	err := s.repo.ReadAll(blobs(found), func(i int, o git.Object) error {
		if pending = append(pending, o.Data); len(pending) < batchSize && i < len(found)-1 {
			return nil
		}
		batch, first := pending, i+1-len(pending)
		pending = nil
		workers.Go(func() error {
			for k, data := range batch {
				decoded[first+k] = decodeNote(found[first+k].tree, data)
				for _, e := range decoded[first+k] {
					prepare(e)
				}
			}
			return nil
		})
		if s.Progress != nil && len(found) > batchSize {
			s.Progress(i+1, len(found))
		}
		return nil
	})
	_ = workers.Wait()
	if err != nil {
		return err
	}
	for i, entries := range decoded {
		each(found[i].tree, entries)
	}
	return nil
}
