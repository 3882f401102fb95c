package undo

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"rein/internal/generated"
	"rein/internal/git"
)

// The reasons why a file is not kept, besides its size and the system's errors.
const (
	built     = "a build makes it again"
	outOfTime = "there was no time to copy it"
)

// A reader finds the versions of a snapshot's files, and keeps those that git lacks.
type reader struct {
	tree     Tree
	previous *snapshot
	heads    map[Path]git.ID
	start    time.Time
	thorough bool // checks that the store still has each copy, and tries again what was too much
	partial  bool // some files only, which a call has named

	inGit   map[git.ID]origin // committed content that may turn up under another name
	folders map[Path]stamp
}

// read returns the file at each candidate's path. Its error is the first of the store's,
// and the files that it concerns are marked as not kept.
func (r *reader) read(candidates []candidate) ([]file, error) {
	r.folders = map[Path]stamp{}
	r.noteCommitted(candidates)
	files := make([]file, len(candidates))
	var unread []int
	for i, c := range candidates {
		var known bool
		if files[i], known = r.recall(c); !known {
			unread = append(unread, i)
		}
	}
	unread = r.fit(candidates, files, unread)
	var readers errgroup.Group
	readers.SetLimit(runtime.NumCPU())
	for _, i := range unread {
		readers.Go(func() error { return r.fill(candidates[i], &files[i]) })
	}
	err := readers.Wait()
	if !r.partial {
		err = cmp.Or(err, r.readStaged(candidates, files))
	}
	return files, err
}

func (r *reader) noteCommitted(candidates []candidate) {
	r.inGit = map[git.ID]origin{}
	for _, c := range candidates {
		if c.head.IsBlob() && r.heads[c.repository] != "" {
			r.inGit[c.head.ID()] = r.originOf(c)
		}
		if old := r.previous.Files[c.path]; old.isCommitted() && r.stillHolds(c, old) {
			r.inGit[old.ID] = old.Committed
		}
	}
}

func (r *reader) originOf(c candidate) origin {
	return origin{c.repository, r.heads[c.repository], c.path[len(c.repository):]}
}

// folder returns the zero stamp for one that is missing, or is reached through a link.
func (r *reader) folder(path Path) stamp {
	s, seen := r.folders[path]
	if seen {
		return s
	}
	if path == "" || path == "/" || r.folder(path.parent()).isFolder() {
		s = stampOf(r.tree.File(path))
	}
	r.folders[path] = s
	return s
}

// recall returns what is known of a candidate without reading it, and whether that is all.
func (r *reader) recall(c candidate) (f file, known bool) {
	f = file{Kind: c.kind, Repository: c.repository, Base: fromGit(c.head).ID}
	folder := r.folder(c.path.parent())
	if folder.isFolder() {
		f.Stamp = stampOf(r.tree.File(c.path))
	} else {
		f.folderIsGone = c.kind.isRestless()
	}
	switch {
	case c.path.isFolder() && f.Stamp.isFolder():
		f.NotKept, f.Stamp = c.skipped, stamp{Mode: f.Stamp.Mode}
		return f, true
	case !f.Stamp.isFile():
		f.Stamp = stamp{}
		return f, true
	}
	f.Mode, f.FolderMode, f.Recheck = f.Stamp.fileMode(), folder.fileMode(), !f.Stamp.isBefore(r.start)
	old := r.previous.Files[c.path]
	if old.Stamp != f.Stamp || old.Recheck || !r.stillHolds(c, old) {
		return f, false
	}
	f.Version = old.Version
	if c.clean && f.ID != "" {
		f.Committed = r.originOf(c)
	}
	return f, true
}

// stillHolds reports whether what was decided about an unchanged file still stands.
func (r *reader) stillHolds(c candidate, old file) bool {
	switch {
	case old.NotKept != "":
		return !r.thorough && !r.partial
	case old.isCommitted():
		return r.tree.isRepository(old.Committed.Repository)
	default:
		return c.clean || (!r.thorough && !r.partial) || r.tree.store.has(old.ID, old.Stamp.Size)
	}
}

// fit marks the files that there is no room for, and returns the others. Work comes
// before ignored files, and small files before large ones.
func (r *reader) fit(candidates []candidate, files []file, unread []int) (fitting []int) {
	limits := r.tree.limits
	room, roomForIgnored := limits.perSnapshot(), limits.perFile()
	isSpare := func(i int) bool { return !r.partial && files[i].Kind.isSpare() }
	take := func(i int) {
		if room -= files[i].Stamp.Size; isSpare(i) {
			roomForIgnored -= files[i].Stamp.Size
		}
	}
	for i, f := range files {
		if f.isStored() {
			take(i)
		}
	}
	slices.SortFunc(unread, func(a, b int) int {
		return cmp.Or(compareBool(isSpare(a), isSpare(b)), cmp.Compare(files[a].Stamp.Size, files[b].Stamp.Size))
	})
	for _, i := range unread {
		switch f := &files[i]; {
		case f.Stamp.Size > limits.perFile():
			f.NotKept = "it is larger than " + mebibytes(limits.perFile())
		case candidates[i].clean:
			fitting = append(fitting, i)
		case isSpare(i) && r.isBuilt(candidates[i], f.Stamp):
			f.NotKept = built
		case isSpare(i) && f.Stamp.Size > maxIgnoredFile:
			f.NotKept = "it is ignored, and larger than " + mebibytes(maxIgnoredFile)
		case isSpare(i) && f.Stamp.Size > roomForIgnored:
			f.NotKept = "the ignored files are more than " + mebibytes(limits.perFile())
		case f.Stamp.Size > room:
			f.NotKept = "the uncommitted work is more than " + mebibytes(limits.perSnapshot())
		default:
			take(i)
			fitting = append(fitting, i)
		}
	}
	return fitting
}

func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	default:
		return -1
	}
}

func mebibytes(n int64) string { return fmt.Sprintf("%.4g MiB", float64(n)/(1<<20)) }

// isBuilt looks at an ignored file whose name does not say that a tool made it.
func (r *reader) isBuilt(c candidate, s stamp) bool {
	return (c.kind == output && s.Size > maxOutputFile) || generated.IsBuiltWhenIgnored(r.tree.File(c.path))
}

// fill hashes a file, and copies it unless git or the store has it.
func (r *reader) fill(c candidate, f *file) error {
	if time.Since(r.start) > maxTime {
		f.NotKept, f.Recheck = outOfTime, true
		return nil
	}
	path := r.tree.File(c.path)
	id, err := hashFile(io.Discard, path, f.Stamp)
	if err != nil {
		f.NotKept, f.Recheck = reason(err), true
		return nil
	}
	f.ID, f.Committed = id, r.inGit[id]
	if c.clean {
		f.Committed = r.originOf(c)
	}
	if f.isCommitted() || r.tree.store.has(id, f.Stamp.Size) {
		return nil
	}
	f.ID, err = r.tree.store.keep(copier(path, f.Stamp))
	if err != nil {
		f.ID, f.NotKept, f.Recheck = "", reason(err), true
	}
	if errors.Is(err, errChanging) || !stampOf(path).isFile() {
		return nil
	}
	return err
}

// reason words an error for a line that names the file already.
func reason(err error) string {
	if bad, ok := errors.AsType[*fs.PathError](err); ok {
		return bad.Err.Error()
	}
	return err.Error()
}

// readStaged keeps what the index holds, since git forgets it once that changes.
// Git is asked only for a version that no snapshot has seen as a file.
func (r *reader) readStaged(candidates []candidate, files []file) error {
	unseen := map[Path][]int{}
	for i, c := range candidates {
		if !c.staged.IsBlob() || c.staged.ID() == c.head.ID() {
			continue
		}
		f, old := &files[i], r.previous.Files[c.path].Staged
		f.Staged = staged{Blob: c.staged.ID(), Version: fromGit(c.staged)}
		from, isCommitted := r.inGit[f.Staged.Blob]
		switch {
		case !c.unstaged:
			f.Staged.Version = f.Version
		case isCommitted:
			f.Staged.Version.Committed = from
		case old.Blob == f.Staged.Blob && !r.thorough:
			f.Staged = old
		case !stampOf(r.tree.store.object(f.Staged.Blob)).isFile():
			unseen[c.repository] = append(unseen[c.repository], i)
		}
	}
	var failure error
	for repository, wanted := range unseen {
		failure = cmp.Or(failure, r.copyBlobs(repository, files, wanted))
	}
	return failure
}

func (r *reader) copyBlobs(repository Path, files []file, wanted []int) error {
	ids := make([]git.ID, len(wanted))
	for n, i := range wanted {
		v := &files[i].Staged.Version
		ids[n], v.ID, v.NotKept = v.ID, "", "it is too large, or git could not read it"
	}
	return r.tree.repository(repository).ReadBlobs(ids, r.tree.limits.perFile(), func(n int, data []byte, ok bool) error {
		if !ok || time.Since(r.start) > maxTime {
			return nil
		}
		id, err := r.tree.store.keep(func(w io.Writer) (git.ID, error) { return hash(w, bytes.NewReader(data), int64(len(data))) })
		if v := &files[wanted[n]].Staged.Version; err == nil {
			v.ID, v.NotKept = id, ""
		}
		return err
	})
}
