package dod

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"rein/internal/git"
	"rein/trail/files"
)

// An Error is a request that names no one definition, or cannot be met.
type Error string

func (e Error) Error() string { return string(e) }

// A Folder is the definitions of one worktree, as seen from one branch.
type Folder struct {
	files  files.Dir
	branch string
}

// In returns the definitions in a trail's folder.
func In(dir files.Dir, branch string) Folder { return Folder{dir, branch} }

func textFile(name string) string     { return "dod/" + name + ".md" }
func progressFile(name string) string { return files.State + "/dod/" + name + ".json" }

// A branch's name may be too long for a file, or differ from another in case alone.
func (f Folder) pointerFile() string {
	return fmt.Sprintf("%s/active/%.12x", files.State, sha256.Sum256([]byte(f.branch)))
}

// Load returns the named definition, or nil if there is none.
func (f Folder) Load(name string) (*Task, error) {
	if name == "" || name != path.Base(name) {
		return nil, nil
	}
	data, err := f.files.Read(textFile(name))
	if err != nil {
		return nil, unlessAbsent(err)
	}
	t := &Task{File: f.files.Path(textFile(name))}
	if t.Definition, err = Parse(name, t.File, data); err != nil {
		return nil, err
	}
	if data, err = f.files.Read(progressFile(name)); err == nil && json.Unmarshal(data, &t.Progress) != nil {
		t.Progress = Progress{}
	}
	return t, unlessAbsent(err)
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (f Folder) save(t *Task) error {
	data, err := json.Marshal(t.Progress)
	if err != nil {
		return err
	}
	return f.files.Write(progressFile(t.Name), data)
}

// Names lists the definitions, the newest name first.
func (f Folder) Names() ([]string, error) {
	names, err := f.files.List("dod", ".md")
	slices.Reverse(names)
	return names, err
}

// Active returns the branch's definition, which may be finished or have no
// criteria, or nil. Where it has none that is open, a definition that was written
// by hand and never taken up becomes it, provided that there is only one.
func (f Folder) Active() (*Task, error) {
	t, err := f.Chosen()
	if t.Counts() || err != nil {
		return t, err
	}
	fresh, err := f.neverUsed()
	if len(fresh) != 1 || err != nil {
		return t, err
	}
	return fresh[0], f.Use(fresh[0])
}

// Chosen returns the definition that the branch last took up, or nil.
func (f Folder) Chosen() (*Task, error) {
	name, err := f.files.Read(f.pointerFile())
	if unlessAbsent(err) != nil {
		return nil, err
	}
	return f.Load(string(name))
}

func (f Folder) neverUsed() ([]*Task, error) {
	names, err := f.Names()
	if err != nil || len(names) == 0 {
		return nil, err
	}
	used, err := f.files.List(files.State+"/dod", ".json")
	var fresh []*Task
	for _, name := range names {
		if _, known := slices.BinarySearch(used, name); known || err != nil {
			continue
		}
		var t *Task
		if t, err = f.Load(name); t.Counts() {
			fresh = append(fresh, t)
		}
	}
	return fresh, err
}

// Open names the newest few definitions that could be taken up.
func (f Folder) Open() []string {
	names, _ := f.Names()
	return slices.DeleteFunc(names[:min(len(names), 10)], func(name string) bool {
		t, _ := f.Load(name)
		return !t.Counts()
	})
}

// Unusable says why each of a few hand-written files is no definition.
func (f Folder) Unusable() (reasons []string) {
	names, _ := f.files.List("dod", "")
	used, _ := f.files.List(files.State+"/dod", ".json")
	for _, file := range names {
		name, isMarkdown := strings.CutSuffix(file, ".md")
		if _, known := slices.BinarySearch(used, name); known || len(reasons) == 3 {
			continue
		}
		if t, _ := f.Load(name); !isMarkdown {
			reasons = append(reasons, f.files.Path("dod/"+file)+", as its name does not end in .md")
		} else if t != nil && len(t.Criteria) == 0 {
			reasons = append(reasons, t.File+`, as it has no "- [ ] …" line`)
		}
	}
	return reasons
}

// Find returns the definition that has this name, file or title, or else the
// only one whose name holds the word.
func (f Folder) Find(word string) (*Task, error) {
	if t, err := f.Load(strings.TrimSuffix(path.Base(word), ".md")); t != nil || err != nil {
		return t, err
	}
	names, err := f.Names()
	if err != nil {
		return nil, err
	}
	var titled, named []*Task
	for _, name := range names {
		switch t, _ := f.Load(name); {
		case t == nil:
		case strings.EqualFold(t.Title, word):
			titled = append(titled, t)
		case slug(word) != "" && strings.Contains(strings.ToLower(name), slug(word)):
			named = append(named, t)
		}
	}
	if len(titled) > 0 {
		named = titled
	}
	if open := slices.DeleteFunc(slices.Clone(named), func(t *Task) bool { return !t.Counts() }); len(open) == 1 {
		return open[0], nil
	}
	if len(named) != 1 {
		return nil, Error(fmt.Sprintf("%q names %d definitions of done; see: rein dod list", word, len(named)))
	}
	return named[0], nil
}

// Create writes a definition under a new name, made of the date and its title.
func (f Folder) Create(title, text string, now time.Time) (*Task, error) {
	stem := strings.TrimSuffix(now.Format(time.DateOnly)+"-"+slug(title), "-")
	for n := 1; ; n++ {
		name := stem
		if n > 1 {
			name = fmt.Sprintf("%s-%d", stem, n)
		}
		if _, err := Parse(name, textFile(name), []byte(text)); err != nil {
			return nil, err
		}
		if err := f.files.Create(textFile(name), []byte(text)); err == nil {
			return f.Load(name)
		} else if !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
}

// slug keeps the letters of any language, and fits any file system's limit.
func slug(title string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
	letters := []rune(strings.Join(words, "-"))
	return strings.TrimSuffix(string(letters[:min(len(letters), 48)]), "-")
}

// Use makes a definition the branch's active one, and opens it again if it was finished.
func (f Folder) Use(t *Task) error {
	if t.Finished = ""; t.Started.IsZero() {
		t.Started = time.Now()
	}
	t.promise(false)
	if err := f.save(t); err != nil {
		return err
	}
	return f.files.Write(f.pointerFile(), []byte(t.Name))
}

// Observe notes the task's criteria as they stand. With begun, work starts now.
func (f Folder) Observe(t *Task, begun bool) error {
	if !t.promise(begun) {
		return nil
	}
	return f.save(t)
}

// Begin notes that work began at some time since the criteria were last seen.
func (f Folder) Begin(t *Task) error {
	t.Begun = true
	t.promise(true)
	return f.save(t)
}

// Tick marks a criterion as met, and leaves the rest of the file as it is.
func (f Folder) Tick(t *Task, i int) error {
	data, err := f.files.Read(textFile(t.Name))
	if err != nil || t.Criteria[i].Ticked {
		return err
	}
	if !strings.HasSuffix(string(data), t.Text) {
		return Error(t.File + " has changed meanwhile; try again")
	}
	box := len(data) - len(t.Text) + t.Criteria[i].box // after any byte order mark
	data[box], t.Criteria[i].Ticked = 'x', true
	t.Text = string(data[len(data)-len(t.Text):])
	return f.files.Write(textFile(t.Name), data)
}

// Finish closes a task whose criteria are all met on the tree.
func (f Folder) Finish(t *Task, tree git.ID, now time.Time) error {
	t.Finished, t.Ended = tree, now
	return f.save(t)
}

func digest(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }

// MarkRecorded calls record unless the trail holds the task as it stands.
func (f Folder) MarkRecorded(t *Task, record func() error) error {
	state := digest(t.Text) + " " + t.Status()
	if t.Recorded == state {
		return nil
	}
	if err := record(); err != nil {
		return err
	}
	t.Recorded = state
	return f.save(t)
}

// Restore writes a definition from the trail's records. It is not taken up: it may
// be another worktree's, or a colleague's. One that was taken up or edited here
// stays as it is.
func (f Folder) Restore(name, text string, finished git.ID) error {
	old, err := f.Load(name)
	if err != nil || name != path.Base(name) || name == "" {
		return nil
	}
	if old != nil && (!old.Started.IsZero() || old.Restored != digest(old.Text) || old.Text == text && old.Finished == finished) {
		return nil
	}
	t := &Task{Definition: Definition{Name: name, Text: text}, Progress: Progress{Finished: finished, Restored: digest(text)}}
	if err := f.save(t); err != nil {
		return err
	}
	return f.files.Write(textFile(name), []byte(text))
}
