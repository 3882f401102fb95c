// Package detect finds a project's stacks and the commands that check it.
//
// It reads files and runs nothing, and the same files always give the same
// commands, whatever is installed.
package detect

import "strconv"

// A Slot is one kind of check.
type Slot string

// The slots.
const (
	Lint        Slot = "lint"
	Typecheck   Slot = "typecheck"
	Build       Slot = "build"
	Test        Slot = "test"
	Integration Slot = "integration"
	Render      Slot = "render" // start the server and fetch its page
	// Criterion is no slot of a project's: it is a command of a definition of done.
	Criterion Slot = "criterion"
)

// Slots lists every slot in the order in which they run, the quickest first.
func Slots() []Slot { return []Slot{Lint, Typecheck, Build, Test, Integration, Render} }

// RunsTests reports whether a slot passes only if it executes a test.
func (s Slot) RunsTests() bool { return s == Test || s == Integration || s == Criterion }

// A Stack is a language and its toolchain.
type Stack string

// The stacks that have a finder of their own. The rest are rows in stacks.go.
const (
	Go     Stack = "go"
	Python Stack = "python"
	Node   Stack = "node"
	Rust   Stack = "rust"
)

// A Subtype is a kind of project that is checked in a way of its own.
type Subtype string

// The subtypes.
const (
	Frontend       Subtype = "frontend"
	Infrastructure Subtype = "infrastructure"
)

// Files is a repository's content. Paths are relative to its top, with slashes.
type Files struct {
	Paths []string // sorted; at least those for which Matters is true
	Read  func(path string) ([]byte, error)
}

// A Command is one shell command of a slot. A slot may have several.
type Command struct {
	Slot   Slot   `json:"slot"`
	Dir    string `json:"dir"` // where it runs; "." is the repository's top
	Run    string `json:"command"`
	Source string `json:"source"` // the path of the file that it comes from
	// URL is the page that a Render command serves. In it and in Run, {port}
	// stands for a free port, which is also in $PORT.
	URL string `json:"url,omitempty"`
	// Idle is set for a stack's usual test command where no test was seen. Its exit code alone proves nothing.
	Idle bool `json:"idle,omitempty"`
}

// A Project is what was found in one folder.
type Project struct {
	Dir      string    `json:"dir"`
	Stacks   []Stack   `json:"stacks"`
	Subtypes []Subtype `json:"subtypes"`
	Commands []Command `json:"commands"` // in the order of Slots
	// Untested is set where the test commands are the stacks' defaults, and there
	// is no test for them to find.
	Untested bool `json:"untested,omitempty"`
	// Candidates are the projects below Dir that the commands do not cover.
	// Choosing among them is left to the user.
	Candidates []string `json:"candidates"`
	// Parts are the stacks that were seen and that a test command should reach.
	Parts []Part `json:"parts"`
}

// A ManifestError is a file that decides a command, and cannot be read.
type ManifestError struct {
	File    string
	Line    int // 0 if unknown
	Message string
}

func (e *ManifestError) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return e.File + ":" + strconv.Itoa(e.Line) + ": " + e.Message
}
