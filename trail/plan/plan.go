// Package plan reads and checks plans: Markdown task lists, in which each task says
// what it depends on and which command shows that it is done.
package plan

// A Plan is one tasks.md.
type Plan struct {
	// Name is the change's: that of its own folder, or else made from its title or file.
	// It is fit for a branch and a folder.
	Name  string `json:"name"`
	File  string `json:"file"` // absolute
	Title string `json:"title"`
	// Preamble is the text before the first task: why, the scope and the decisions.
	Preamble string `json:"-"`
	Tasks    []Task `json:"tasks"`

	text  string
	index map[string]int // each id's first task, by key
}

// A Task is one checkbox and the fields under it.
type Task struct {
	ID           string   `json:"id"` // letters, digits, dots and dashes alone
	Title        string   `json:"title"`
	Line         int      `json:"line"`
	Done         bool     `json:"done"`
	DependsOn    []string `json:"depends_on,omitempty"`   // each spelt as that task's ID
	Verification []string `json:"verification,omitempty"` // commands, all of which must pass
	Acceptance   []string `json:"acceptance,omitempty"`
	HumanReview  bool     `json:"human_review,omitempty"`
	Area         []string `json:"area,omitempty"`
	Covers       []string `json:"covers,omitempty"`
	Repo         string   `json:"repo,omitempty"` // as written; "" is the plan's own
	// Optional is set for a task with a star after its box, or under one, that no required task depends on.
	Optional bool `json:"optional,omitempty"`
	// GateConfig holds gitignore patterns for the policy and check settings that it may change.
	GateConfig []string `json:"gate_config,omitempty"`
	// Text is the task as it was written, with LF line ends.
	Text string `json:"text"`

	box   int // the offset of the character between its brackets
	lines fieldLines
	prose bool // it has a Verification that is no command
}

// fieldLines are where a task's fields start.
type fieldLines struct{ dependsOn, verification, covers, repo int }

// An Error is a request that names no one plan, task or repository.
type Error string

func (e Error) Error() string { return string(e) }
