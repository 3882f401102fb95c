package modeltest

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"iter"
	"slices"
	"strconv"
	"sync"

	"rein/gate/policy"
	"rein/gate/verify"
	"rein/internal/git/object"
	"rein/notes"
)

// A store is a verify.History in memory. It has every tree that there ever was.
type store struct {
	branches map[string]*commit
	commits  map[verify.ID]*commit
	trees    map[content]verify.ID
	contents map[verify.ID]content
	files    map[fileKey]file
	texts    map[object.Version][]byte
	listings map[verify.ID][]file
	diffs    map[[2]verify.ID][]verify.File
	records  []*notes.Entry
	byTree   map[verify.ID][]*notes.Entry
	byPath   map[string][]*notes.Entry // newest first
}

// A fileKey is a content with every slot cleared but one file's.
type fileKey struct {
	file    slot
	content content
}

type file struct {
	path    string
	version object.Version
}

var textSeed = maphash.MakeSeed()

func newStore() *store {
	return &store{
		branches: map[string]*commit{}, commits: map[verify.ID]*commit{},
		trees: map[content]verify.ID{}, contents: map[verify.ID]content{}, files: map[fileKey]file{},
		texts: map[object.Version][]byte{}, diffs: map[[2]verify.ID][]verify.File{},
		byTree: map[verify.ID][]*notes.Entry{}, byPath: map[string][]*notes.Entry{}, listings: map[verify.ID][]file{},
	}
}

func (s *store) tree(c content) verify.ID {
	id, known := s.trees[c]
	if !known {
		id = verify.ID("t" + strconv.Itoa(len(s.trees)))
		s.trees[c], s.contents[id] = id, c
	}
	return id
}

func (s *store) id(c *commit) verify.ID {
	id := verify.ID("c" + strconv.Itoa(c.number))
	s.commits[id] = c
	return id
}

func (s *store) list(commits run) []verify.Commit {
	listed := make([]verify.Commit, len(commits))
	for i, c := range commits {
		when := clock(c.time).Unix()
		listed[i] = verify.Commit{ID: s.id(c), Tree: s.tree(c.content), Author: c.authorEmail(), Committer: c.committerEmail(), Time: when, Committed: when}
		listed[i].Subject = c.subject
		for _, parent := range c.parents {
			listed[i].Parents = append(listed[i].Parents, s.id(parent))
		}
	}
	return listed
}

func (s *store) file(c content, which slot) file {
	key := fileKey{file: which}
	for own := range slots {
		if own.file() == which {
			key.content[own] = c[own]
		}
	}
	f, known := s.files[key]
	if !known {
		var text string
		if f.path, text = c.fileOf(which); text != "" {
			f.version = object.Version(fmt.Sprintf("100644 %x", maphash.String(textSeed, text)))
			s.texts[f.version] = []byte(text)
		}
		s.files[key] = f
	}
	return f
}

func (s *store) filesIn(tree verify.ID) []file {
	files, known := s.listings[tree]
	if !known {
		c := s.contents[tree]
		for which := firstName; which < slots; which++ {
			files = append(files, s.file(c, which))
		}
		s.listings[tree] = files
	}
	return files
}

func (s *store) Commits(tip, not verify.ID, since int64) ([]verify.Commit, error) {
	commits := slices.Clone(ancestry(s.commits[tip]))
	if not != "" {
		commits = added(s.commits[not], s.commits[tip])
	}
	return s.list(slices.DeleteFunc(commits, func(c *commit) bool { return clock(c.time).Unix() < since })), nil
}

func (s *store) HasHad(id, tree verify.ID) (bool, error) {
	return slices.ContainsFunc(ancestry(s.commits[id]), func(c *commit) bool { return s.tree(c.content) == tree }), nil
}

func (s *store) JoinAll([]verify.Commit) error { return nil }

func (s *store) Start(ids ...verify.ID) (bases []verify.ID, tree verify.ID, err error) {
	var commits run
	for _, id := range ids {
		if s.commits[id] == nil {
			return nil, "", nil
		}
		commits = append(commits, s.commits[id])
	}
	for _, c := range commits.newest() {
		if !slices.Contains(bases, s.id(c)) {
			bases = append(bases, s.id(c))
		}
	}
	if len(bases) == 1 {
		return bases, s.tree(s.commits[bases[0]].content), nil
	}
	merged, err := s.Join(object.Join{Parents: bases})
	return bases, merged.Tree, err
}

func (s *store) Branch(name string) (string, verify.ID, error) {
	if tip := s.branches[name]; tip != nil {
		return name, s.id(tip), nil
	}
	return name, "", nil
}

func (c content) parsePolicy() (*policy.Rules, error) {
	_, list := c.fileOf(catsLine)
	return policy.Parse([]byte(c.settings()), []byte(list), []byte(mailmap()))
}

// rulesBy holds the rules by their edition and the value of cat's line.
var rulesBy = sync.OnceValue(func() (all [usableEditions][2]*policy.Rules) {
	for number := range all {
		for i := range all[number] {
			all[number][i] = must(content{settingsFile: value(number), catsLine: value(i)}.parsePolicy())
		}
	}
	return all
})

func (c *commit) rules() *policy.Rules {
	return rulesBy()[c.content.editionNumber()][c.content[catsLine]]
}

func (s *store) Rules(id verify.ID) (*policy.Rules, error) { return s.commits[id].rules(), nil }

func (s *store) Diff(from, to verify.ID) ([]verify.File, error) {
	files, known := s.diffs[[2]verify.ID{from, to}]
	if known {
		return files, nil
	}
	for i, before := range s.filesIn(from) {
		after := s.filesIn(to)[i]
		switch {
		case before.path != after.path:
			files = append(files, verify.File{Path: before.path, Old: before.version}, verify.File{Path: after.path, New: after.version})
		case before != after:
			files = append(files, verify.File{Path: before.path, Old: before.version, New: after.version})
		}
	}
	slices.SortFunc(files, func(a, b verify.File) int { return cmp.Compare(a.Path, b.Path) })
	files = slices.Clip(files)
	s.diffs[[2]verify.ID{from, to}] = files
	return files, nil
}

func (s *store) Version(tree verify.ID, path string) (object.Version, error) {
	for _, f := range s.filesIn(tree) {
		if f.path == path {
			return f.version, nil
		}
	}
	return "", nil
}

func (s *store) Texts(files []verify.File, each func(i int, before, after []byte, isText bool)) error {
	for i, f := range files {
		each(i, s.texts[f.Old], s.texts[f.New], true)
	}
	return nil
}

func (s *store) Merge(m object.ThreeWay) (object.Merged, error) {
	base, ours, theirs := s.contents[m.Base], s.contents[m.Ours], s.contents[m.Theirs]
	result := object.Merged{Clean: true}
	for _, e := range difference(base, theirs) {
		isConflict := ours[e.slot] != e.from && ours[e.slot] != e.to
		ours[e.slot] = e.to
		if isSettled := m.PreferTheirs && e.slot.isLine(); isConflict && !isSettled {
			const markers = -2
			ours[e.slot], result.Clean = markers, false
			result.Conflicts = append(result.Conflicts, s.file(theirs, e.slot.file()).path)
		}
	}
	result.Tree = s.tree(ours)
	return result, nil
}

func (s *store) Join(j object.Join) (object.Merged, error) {
	if len(j.Parents) != 2 {
		return object.Merged{}, fmt.Errorf("the game has no merge of %d commits", len(j.Parents))
	}
	ours, theirs := s.commits[j.Parents[0]], s.commits[j.Parents[1]]
	var bases []verify.ID
	for _, c := range mergeBases(ours, theirs) {
		bases = append(bases, s.id(c))
	}
	_, base, err := s.Start(bases...)
	if err != nil {
		return object.Merged{}, err
	}
	return s.Merge(object.ThreeWay{Base: base, Ours: s.tree(ours.content), Theirs: s.tree(theirs.content)})
}

func (s *store) where(test func(*notes.Entry) bool) (found []*notes.Entry) {
	for _, e := range s.records {
		if test(e) {
			found = append(found, e)
		}
	}
	return found
}

func (s *store) add(e *notes.Entry) {
	s.records, s.byTree[e.Tree] = append(s.records, e), append(s.byTree[e.Tree], e)
	for _, f := range e.Files {
		if e.Kind != notes.Reject {
			s.byPath[f.Path] = append([]*notes.Entry{e}, s.byPath[f.Path]...)
		}
	}
}

func (s *store) Note(tree verify.ID) ([]*notes.Entry, error) { return slices.Clip(s.byTree[tree]), nil }

func (s *store) Records(path string, ending ...object.Version) (found []*notes.Entry, err error) {
	for _, e := range s.byPath[path] {
		if f, _ := verify.Find(e.Files, path); len(ending) == 0 || f.New == ending[0] {
			found = append(found, e)
		}
	}
	return found, nil
}

func (s *store) Rejections(changed func() ([]verify.File, error)) ([]*notes.Entry, error) {
	all := s.where(func(e *notes.Entry) bool { return e.Kind == notes.Reject })
	if len(all) == 0 {
		return nil, nil
	}
	files, err := changed()
	return slices.DeleteFunc(all, func(e *notes.Entry) bool {
		return !slices.ContainsFunc(e.Files, func(rejected verify.File) bool {
			return slices.ContainsFunc(files, func(f verify.File) bool { return stem(f.Path) == stem(rejected.Path) })
		})
	}), err
}

// Originals tries the span's change on every record's base, and every way from a base to a
// record's end whose replay would do. Its other guesses are mostly wrong. A search for one
// record gets that record alone, as the verifier takes the answer for the record's change.
func (s *store) Originals(search verify.Search) iter.Seq2[verify.Original, error] {
	return func(yield func(verify.Original, error) bool) {
		if search.Span.Effort == verify.NoSearch {
			return
		}
		if e := search.Record; e != nil {
			yield(verify.Original{Base: e.Base, Tree: e.Tree}, nil)
			return
		}
		for _, o := range s.guesses(search) {
			if !yield(o, nil) {
				return
			}
		}
	}
}

func (s *store) guesses(search verify.Search) (all []verify.Original) {
	from, to := s.contents[search.Span.From], s.contents[search.Span.To]
	landed := difference(from, to)
	guess := func(base, tree verify.ID) {
		if o := (verify.Original{Base: base, Tree: tree}); !slices.Contains(all, o) {
			all = append(all, o)
		}
	}
	if len(s.records) > 0 {
		wrong := s.records[0]
		guess(wrong.Base, wrong.Tree)
		guess(wrong.Base, search.Span.To)
	}
	var bases, ends []verify.ID
	for _, e := range s.where(search.Consider) {
		if !slices.Contains(bases, e.Base) {
			bases = append(bases, e.Base)
		}
		if end := s.contents[e.Tree]; !slices.Contains(ends, e.Tree) && slices.ContainsFunc(landed, end.has) {
			ends = append(ends, e.Tree)
			guess(e.Base, e.Tree)
		}
	}
	for _, id := range bases {
		base := s.contents[id]
		tree, isClean := base.with(landed)
		if !isClean || tree == base {
			continue
		}
		guess(id, s.tree(tree))
		for _, end := range ends {
			if replay, isClean := merge(base, from, s.contents[end]); isClean && replay == to {
				guess(id, end)
			}
		}
	}
	return all
}

// Ranges tries every range around the step, shortest first, and some that are not around it.
func (s *store) Ranges(span verify.Span, at, _ int) ([]verify.Range, error) {
	ranges := []verify.Range{{From: 0, To: at}, {From: at + 1, To: span.Len()}}
	for length := 1; length <= span.Len(); length++ {
		for from := max(0, at+1-length); from <= min(at, span.Len()-length); from++ {
			ranges = append(ranges, verify.Range{From: from, To: from + length})
		}
	}
	return ranges, nil
}
