package brief

import (
	"slices"

	"rein/detect"
	"rein/gate"
	"rein/notes"
	"rein/project"
	"rein/trail/dod"
)

// A Check is the latest run of one command on the change's tree.
type Check struct {
	Slot    string       `json:"slot"`
	Project string       `json:"project"`
	Command string       `json:"command"`
	Result  notes.Result `json:"result"`
	Tests   *notes.Tests `json:"tests,omitempty"`
}

// A Definition is a definition of done under which some of the change was made.
type Definition struct {
	Name     string      `json:"name"`
	Title    string      `json:"title"`
	Criteria []Criterion `json:"criteria"`
}

// A Criterion has no text where its definition was written in another clone.
type Criterion struct {
	Text     string   `json:"text,omitempty"`
	Command  string   `json:"command,omitempty"`
	Standing Standing `json:"standing"`
}

// A Standing says what is known of a criterion.
type Standing string

// The standings.
const (
	Passes   Standing = "passes"
	Unproven Standing = "unproven" // its command passes without the change too
	Fails    Standing = "fails"
	NotRun   Standing = "not-run"
	Ticked   Standing = "ticked" // it has no command, and its author says that it is met
	Unticked Standing = "unticked"
	Dropped  Standing = "dropped" // it was taken out or changed once the work had begun
)

func (b *Brief) readEvidence(p *project.Project, rules gate.Rules) error {
	c := b.Change
	trees, err := p.Gate.Alike(rules.Checks, c.Tree, c.Tip)
	if err != nil {
		return err
	}
	evidence, err := p.Gate.Evidence(gate.AtCommit, rules.Team, trees...)
	if err != nil {
		return err
	}
	for _, e := range evidence {
		if r := e.Run; r.Slot != string(detect.Criterion) && evidence.Of(r) == e {
			b.Checks = append(b.Checks, Check{r.Slot, r.Project, r.Command, r.Result, r.Tests})
		}
	}
	return b.readDefinitions(p, rules)
}

// readDefinitions takes each definition as the last commit under it had it, and each criterion's latest run.
func (b *Brief) readDefinitions(p *project.Project, rules gate.Rules) error {
	trees, err := p.Gate.TreesOf(b.Change)
	if err != nil {
		return err
	}
	if b.Change.Tip == "" {
		trees = slices.Insert(trees, 0, b.Change.Tree)
	}
	evidence, err := p.Gate.Evidence(gate.AtCommit, rules.Team, trees...)
	if err != nil {
		return err
	}
	runs := latestRuns(evidence.ByCriterion())
	tasks := p.Trail(rules).Tasks
	if b.Change.Tip == "" {
		// A definition that cannot be read is among the verdict's problems.
		if task, _ := p.TaskOf(rules, b.Change); task != nil {
			b.Definitions = append(b.Definitions, runs.ofTask(task))
		}
	}
	for _, tree := range trees {
		links, err := p.Gate.Linked(tree)
		if err != nil {
			return err
		}
		for _, link := range slices.Backward(links) {
			if slices.ContainsFunc(b.Definitions, func(d Definition) bool { return d.Name == link.Name }) {
				continue
			}
			if task, _ := tasks.Load(link.Name); task != nil && task.Digest() == link.Digest {
				b.Definitions = append(b.Definitions, runs.ofTask(task))
			} else {
				b.Definitions = append(b.Definitions, runs.ofLink(link))
			}
		}
	}
	slices.Reverse(b.Definitions)
	return nil
}

// latestRuns are by the digest of their command.
type latestRuns map[string]*notes.Run

func (runs latestRuns) ofTask(task *dod.Task) Definition {
	d := Definition{Name: task.Name, Title: task.Title, Criteria: []Criterion{}}
	for _, c := range task.Criteria {
		standing := Unticked
		if c.Command != "" {
			standing = standingOf(runs[notes.CriterionDigest(c.Command)])
		} else if c.Ticked {
			standing = Ticked
		}
		d.Criteria = append(d.Criteria, Criterion{c.Text, c.Command, standing})
	}
	for _, c := range task.Weakened() {
		d.Criteria = append(d.Criteria, Criterion{c.Text, c.Command, Dropped})
	}
	return d
}

func (runs latestRuns) ofLink(link *notes.Task) Definition {
	d := Definition{Name: link.Name, Title: link.Title, Criteria: []Criterion{}}
	for _, digest := range link.Criteria {
		c := Criterion{Standing: standingOf(runs[digest])}
		if run := runs[digest]; run != nil {
			c.Command = run.Command
		}
		d.Criteria = append(d.Criteria, c)
	}
	return d
}

func standingOf(run *notes.Run) Standing {
	switch {
	case run == nil:
		return NotRun
	case run.Result != notes.Passed:
		return Fails
	case run.Unproven:
		return Unproven
	}
	return Passes
}

// Words says the standing to a reader.
func (s Standing) Words() string {
	switch s {
	case Unproven:
		return "passes, and did before the change"
	case NotRun:
		return "not run"
	case Ticked:
		return "ticked by its author"
	case Unticked:
		return "not ticked"
	default:
		return string(s)
	}
}
