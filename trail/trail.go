// Package trail keeps what happened in a project: work notes, decisions,
// incidents and definitions of done. They are signed records; the Markdown files
// in the trail's folder are views of them, with room for a person's own words.
package trail

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"rein/internal/git"
	"rein/notes"
	"rein/trail/dod"
	"rein/trail/files"
)

// MaxText is the most that one entry holds.
const MaxText = 1 << 20

// A Trail is one worktree's access to the project's trail.
type Trail struct {
	Repo  *git.Repo
	Store *notes.Store // on notes.Trail
	Files files.Dir
	Tasks dod.Folder
	// Signer returns the key and email that entries are recorded under.
	Signer func() (notes.Signer, string, error)
	// Place, if set, moves the entries to where the policy wants them.
	Place func()
	// Trusts says whose entries are shown. They reach an agent's context, so a
	// stranger's must not.
	Trusts func(notes.Key) bool
}

const outbox = files.State + "/outbox"

// Add records an entry. Where git's folder is read-only, as in a sandbox, it
// waits in the trail's folder for the next Flush from outside.
func (t *Trail) Add(entry notes.Text, when time.Time) error {
	if len(entry.Title)+len(entry.Body) > MaxText {
		return dod.Error("the entry is larger than the limit of 1 MiB")
	}
	r := notes.Record{Kind: notes.Log, Time: when.UTC().Truncate(time.Microsecond), Text: &entry}
	if t.Repo.IsWritable() {
		return t.append(r)
	}
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return t.Files.Write(fmt.Sprintf("%s/%s.json", outbox, rand.Text()), data)
}

// Waiting reports whether Flush has anything to do. It starts no process.
func Waiting(dir files.Dir) bool {
	names, _ := dir.List(outbox, ".json")
	return len(names) > 0
}

// Flush records the entries that are waiting, if it can.
func (t *Trail) Flush() error {
	names, err := t.Files.List(outbox, ".json")
	if err != nil || len(names) == 0 || !t.Repo.IsWritable() {
		return err
	}
	var records []notes.Record
	var taken []string
	for _, name := range names {
		file := outbox + "/" + name + ".json"
		// Only an entry is taken from the file: it must not get anything else signed.
		var waiting notes.Record
		if data, err := t.Files.Read(file); err != nil || json.Unmarshal(data, &waiting) != nil || waiting.Text == nil {
			continue
		}
		records, taken = append(records, notes.Record{Kind: notes.Log, Time: waiting.Time, Text: waiting.Text}), append(taken, file)
	}
	if len(records) == 0 {
		return nil
	}
	if err := t.append(records...); err != nil {
		return err
	}
	for _, file := range taken {
		_ = t.Files.Remove(file) // another flush may have, and the record is the same
	}
	return nil
}

// append attaches entries to HEAD's tree.
func (t *Trail) append(records ...notes.Record) error {
	head, err := t.Repo.Resolve("HEAD")
	if err != nil {
		return err
	}
	tree, err := t.Repo.TreeOf(head)
	if err != nil {
		return err
	}
	signer, email, err := t.Signer()
	if err != nil {
		return err
	}
	signed := make([]notes.Signed, len(records))
	for i, r := range records {
		r.By, r.Tree = email, tree
		if signed[i], err = notes.Sign(r, signer, notes.Auto); err != nil {
			return err
		}
	}
	defer t.place()
	return t.Store.Append(signed...)
}

func (t *Trail) place() {
	if t.Place != nil {
		t.Place()
	}
}

// RecordTask records a definition of done, if it has changed since it last was.
func (t *Trail) RecordTask(task *dod.Task, branch, agent string) error {
	if task == nil {
		return nil
	}
	return errors.Join(t.Flush(), t.Tasks.MarkRecorded(task, func() error {
		return t.Add(notes.Text{Topic: notes.Definition, Name: task.Name, Title: task.Title, Body: task.Text,
			Status: task.Status(), Branch: branch, Agent: agent}, time.Now())
	}))
}
