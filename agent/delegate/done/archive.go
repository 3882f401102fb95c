package done

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rein/internal/disk"
	"rein/internal/git"
	"rein/internal/state"
	"rein/internal/text"
	"rein/project"
	"rein/trail/plan"
)

const archiveFolder = "archive"

// An Archive is a plan's move: that of an OpenSpec change's folder, or of one file.
type Archive struct {
	From string `json:"from"`
	To   string `json:"to"`
	File string `json:"file,omitempty"` // the plan's, in a folder that moves
}

// Archived says what has become of a plan, or would.
type Archived struct {
	From   string `json:"from"`
	To     string `json:"to"`
	Moved  bool   `json:"moved"`
	Commit git.ID `json:"commit,omitempty"`
	Staged bool   `json:"staged,omitempty"` // the move waits for its commit
	Pushed bool   `json:"pushed"`
	// NotPushed says why a push that was asked for is left out.
	NotPushed string `json:"not_pushed,omitempty"`
}

func archiveOf(file string) *Archive {
	dir, name := disk.Resolve(filepath.Dir(file)), filepath.Base(file)
	if strings.EqualFold(name, "tasks.md") && strings.HasSuffix(strings.TrimSuffix(filepath.Dir(dir), "/"+archiveFolder), "/openspec/changes") {
		return &Archive{From: dir, File: name}
	}
	return &Archive{From: filepath.Join(dir, name)}
}

// current returns where the plan's file is now.
func (a *Archive) current() string {
	if exists(a.From) || a.To == "" {
		return filepath.Join(a.From, a.File)
	}
	return filepath.Join(a.To, a.File)
}

// choose picks a destination that nothing has yet.
func (a *Archive) choose(name string, now time.Time) {
	extension := filepath.Ext(a.From)
	if a.File != "" {
		name, extension = filepath.Base(a.From), ""
	}
	stem := filepath.Join(filepath.Dir(a.From), archiveFolder, now.Format(time.DateOnly)+"-"+name)
	a.To = stem + extension
	for n := 2; ; n++ {
		if _, err := os.Lstat(a.To); err != nil {
			return
		}
		a.To = fmt.Sprintf("%s-%d%s", stem, n, extension)
	}
}

// A move is an Archive as the plan's checkout sees it. Paths start at its top.
type move struct {
	*project.Project
	from, to, file string
	head           git.ID
	tracked        []string // the plan's files in head
}

// open returns nil for a plan that is in no repository.
func (a *Archive) open() (*move, error) {
	place, ok := project.Find(filepath.Dir(a.From))
	if !ok || place.Private {
		return nil, nil
	}
	p, err := place.Open()
	if err != nil {
		return nil, err
	}
	m := &move{Project: p}
	m.from, _ = filepath.Rel(p.Top, a.From)
	m.to, _ = filepath.Rel(p.Top, a.To)
	m.file = filepath.Join(m.from, a.File)
	if m.head, err = p.Repo.Resolve("HEAD"); m.head != "" {
		m.tracked, err = p.Repo.TreeFiles(m.head)
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	m.tracked = slices.DeleteFunc(m.tracked, func(file string) bool { return !disk.Holds(m.from, file) })
	return m, nil
}

func (m *move) archived(file string) string { return m.to + strings.TrimPrefix(file, m.from) }

// examinePlan finds what forbids archiving the plan, or pushing that.
func (w *Work) examinePlan(sites []*site, o Options, r *Report) error {
	a := w.Archive
	if exists(a.From) {
		a.choose(w.Name, o.Now)
	}
	r.Archive = &Archived{From: a.From, To: a.To}
	m, err := a.open()
	if m == nil {
		return err
	}
	defer m.Close()
	for _, s := range sites {
		if disk.Resolve(s.Repo.CommonDir) != disk.Resolve(m.Repo.CommonDir) || m.head == "" {
			continue
		}
		if behind, err := m.isBehind(s.target.tip); err != nil {
			return err
		} else if behind {
			r.block(problem(PlanBehind, s.target.String()+" has a newer "+m.from+" than this checkout", "bring it in", "git merge "+text.Shell(s.target.String())).In(m.Top))
		}
	}
	if exists(a.From) {
		edited, err := m.edited()
		if err != nil {
			return err
		}
		if len(edited) > 0 {
			p := problem(PlanUncommitted, "the plan has uncommitted changes other than ticks: "+text.Some(edited, 5), "commit them", "git commit -- "+text.Shell(m.from))
			p.Files = edited
			r.block(p.In(m.Top))
		}
	}
	if len(m.tracked) > 0 {
		if p := underway(m.Place); p != nil {
			r.block(*p)
		} else if m.Branch() == "HEAD" {
			r.block(problem(PlanDetached, m.Top+" is on no branch that could take the archive's commit", "go to one", "git switch "+text.Shell(sites[0].target.branch)).In(m.Top))
		}
	}
	if !o.Push || m.Branch() == "HEAD" || len(m.tracked) == 0 && exists(a.From) {
		return nil
	}
	return m.examinePush(o, r)
}

func (m *move) isBehind(target git.ID) (bool, error) {
	newer, err := m.Repo.Touching(target, m.head, ":(literal)"+m.from)
	if len(newer) == 0 {
		return false, err
	}
	ours, errOurs := m.Repo.Resolve(string(m.head) + ":" + m.from)
	theirs, errTheirs := m.Repo.Resolve(string(target) + ":" + m.from)
	return ours != theirs, cmp.Or(errOurs, errTheirs)
}

// edited lists the plan's files that git knows, and that changed by more than ticks.
func (m *move) edited() (files []string, err error) {
	status, err := m.Repo.StartStatus()()
	if err != nil {
		return nil, err
	}
	for i, c := range slices.Concat(status.Staged, status.Unstaged) {
		if !disk.Holds(m.from, c.Path) || slices.Contains(files, c.Path) {
			continue
		}
		var now []byte
		if c.Path == m.file && i < len(status.Staged) {
			now = m.content(c.New)
		} else if c.Path == m.file {
			now, _ = os.ReadFile(filepath.Join(m.Top, c.Path))
		}
		if !plan.SameButTicks(m.content(c.Old), now) {
			files = append(files, c.Path)
		}
	}
	return files, nil
}

// content is nil for a file that cannot be read.
func (m *move) content(v git.Version) []byte {
	if !v.IsBlob() {
		return nil
	}
	o, _ := m.Repo.Read(string(v.ID()))
	return o.Data
}

// archive moves the plan and ticks it; where it is tracked, it commits that.
func (w *Work) archive(o Options, r *Report) error {
	a := w.Archive
	if exists(a.From) {
		if err := os.MkdirAll(filepath.Dir(a.To), 0o777); err != nil {
			return err
		}
		if err := os.Rename(a.From, a.To); err != nil {
			return err
		}
	}
	r.Archive.Moved = true
	data, err := w.ticked(a.current())
	if err != nil {
		return err
	}
	if old, _ := os.ReadFile(a.current()); !bytes.Equal(old, data) {
		if err := state.Write(a.current(), data, 0o666); err != nil {
			return err
		}
	}
	m, err := a.open()
	if m == nil {
		return err
	}
	defer m.Close()
	if len(m.tracked) > 0 {
		if err := m.commit(w.Name, o, r); err != nil {
			return err
		}
	}
	if o.Push && r.Archive.NotPushed == "" {
		return m.push(o, r)
	}
	return nil
}
