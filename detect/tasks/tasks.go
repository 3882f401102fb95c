// Package tasks reads the files of make, just and task. It runs nothing, since even a dry run of make executes some of a recipe.
//
// A Task answers two questions. Script is all that it may run, for a caller that looks for dangers.
// Commands are what it is sure to run, for a caller that must raise no false alarm.
package tasks

import (
	"path"
	"slices"
	"strings"

	"rein/internal/config"
)

// Files are what a Reader may look at. Paths have slashes.
type Files interface {
	// Text returns a file without its BOM and with Unix line ends, or "" if there is none.
	Text(file string) string
	// Children returns the paths of the files directly in a folder.
	Children(dir string) []string
}

// A Reader returns a runner's tasks in a folder, with those of the files that it includes.
// A file that cannot be read counts as empty, and the first such fault is returned.
type Reader func(files Files, dir string) (Book, *config.Error)

// A Book is one runner's tasks in one folder, by name and by alias.
type Book map[string]*Task

// A Task is a target, a recipe or a script.
type Task struct {
	Source string // the file that defines it
	// Script has both branches of each conditional, and each variable's likeliest value.
	Script string
	Needs  []string // the tasks of the same book that it depends on
	Calls  []string // those that its steps name
	Manual bool     // it wants an argument or an answer, or cannot be called by name
	Cached bool     // the runner may skip it as up to date
	// Uncertain is set where Needs and Commands may not be what runs: the task is conditional,
	// is in another language, or runs with another PATH or in another folder.
	Uncertain bool

	// Most callers never ask for the commands, so they are worked out on demand.
	commands func() []string
}

// Commands returns the task's shell commands, in order. Whatever the file does not
// settle stands as a shell expansion, and a command that may fail ends in "|| true".
func (t *Task) Commands() []string {
	if t.commands == nil {
		return nil
	}
	return slices.DeleteFunc(t.commands(), func(command string) bool { return command == "" })
}

// shellCommand takes a line as make and just write it: @ hides it, and - lets it fail.
func shellCommand(line string) string {
	command := strings.TrimLeft(line, "@+- \t")
	marks := strings.TrimSuffix(line, command)
	if command = strings.TrimSpace(command); command != "" && strings.Contains(marks, "-") {
		return command + " || true"
	}
	return command
}

// maxIncludes is far above real use.
const maxIncludes = 1000

// A reading is what every Reader keeps while it goes through a file and its includes.
type reading struct {
	Files
	book  Book
	seen  map[string]bool
	fault *config.Error
	// changesShell is set where a file changes how every task's programs are found or run.
	changesShell bool
}

func newReading(files Files) *reading {
	return &reading{Files: files, book: Book{}, seen: map[string]bool{}}
}

// enter reports whether a file is yet to be read.
func (r *reading) enter(file string) bool {
	if len(r.seen) >= maxIncludes {
		r.fail(&config.Error{File: file, Message: "more than 1000 files are included"})
		return false
	}
	known := r.seen[file]
	r.seen[file] = true
	return file != "" && !known
}

func (r *reading) fail(fault *config.Error) {
	if r.fault == nil {
		r.fault = fault
	}
}

// first returns the path of the first of those files that is in dir, or "".
func (r *reading) first(dir string, names ...string) string {
	children := r.Children(dir)
	for _, name := range names {
		if file := path.Join(dir, name); slices.Contains(children, file) {
			return file
		}
	}
	return ""
}

func (r *reading) result() (Book, *config.Error) {
	for _, task := range r.book {
		task.Uncertain = task.Uncertain || r.changesShell
	}
	return r.book, r.fault
}
