// Package guard judges a coding agent's tool call: allow it, ask a person, or deny it.
//
// It parses the shell and follows what a command would do, so text in a message, a
// pattern or a file is never taken for a command. Before it stops a deletion in a
// repository it asks git what would be lost. It runs nothing else, and uses no
// network. It stops mistakes: it is no sandbox, and does not read the scripts that a
// command starts.
package guard

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"rein/gate"
	"rein/internal/text"
)

// Past these limits a call is denied, as it cannot be judged.
const (
	MaxCommand  = 4 << 20 // bytes
	maxNesting  = 32      // shells, substitutions and functions inside one another
	maxCommands = 50_000  // simple commands, with loops unrolled
	maxMarks    = 600_000 // line ends, operators and quotes, which cost the parser most
	// maxWords counts the words that are expanded or handed on. A path that is looked
	// at on disk counts as pathCost of them, and so do 1,000 bytes of code.
	maxWords = 500_000
	pathCost = 25
)

// A Call is one use of a tool. Set one of Command, Reads, Writes and Tool.
type Call struct {
	Dir     string   `json:"dir"` // absolute
	Command string   `json:"command,omitempty"`
	Reads   []string `json:"reads,omitempty"`
	Writes  []string `json:"writes,omitempty"`
	// Deletes are those of the Writes that remove their file.
	Deletes []string `json:"deletes,omitempty"`
	// Tool is any other tool's name, such as mcp__github__delete_repository, and
	// Input its arguments as JSON. With Writes, Input only tells one edit from another.
	Tool  string `json:"tool,omitempty"`
	Input string `json:"input,omitempty"`
}

// Gist puts the call in about n bytes.
func (c Call) Gist(n int) string {
	switch {
	case len(c.Reads) > 0:
		return "read " + text.Some(c.Reads, 3)
	case len(c.Writes) > 0:
		return "write " + text.Some(c.Writes, 3)
	default:
		return text.Cut(strings.TrimSpace(c.Command+c.Tool+" "+c.Input), n)
	}
}

// A Verdict is the answer about a call. For one that no rule concerns, only Action is set.
type Verdict struct {
	Action   gate.Action `json:"action"`
	Rule     string      `json:"rule,omitempty"`
	Severity Severity    `json:"severity,omitempty"`
	Summary  string      `json:"summary,omitempty"`
	// Irreversibility is from 0 to 100, the sum of the reasons' points.
	Irreversibility int      `json:"irreversibility"`
	Reasons         []Reason `json:"reasons,omitempty"`
	Files           []string `json:"files,omitempty"` // what would be lost or exposed
	// Steps are the calls of the session that add up to it, if any do.
	Steps []string `json:"steps,omitempty"`
	// Alternative is a safer command, which the built-in rules allow.
	Alternative string `json:"alternative,omitempty"`
}

// A Reason is one part of an irreversibility score.
type Reason struct {
	Text   string `json:"text"`
	Points int    `json:"points"`
}

// A Guard judges calls for one user. Its zero value applies the built-in rules, and
// needs only Env.
type Guard struct {
	// Env is the environment that the agent's shell starts with. It must hold HOME.
	Env      []string
	Settings Settings
	// IsOwn, if set, reports whether this session made an untracked file, or a folder.
	// It may then delete that by name.
	IsOwn func(path string) bool
	// IsExpendable, if set, reports a file of a trail that rein can write again from its records.
	IsExpendable func(path string) bool
	// UnseenInput is set where the agent can type into a running program without a call
	// that the guard judges. Starting a shell or an interpreter to type into is then stopped.
	UnseenInput bool
}

// Judge returns the strictest verdict that any part of the call earns.
func (g Guard) Judge(c Call) Verdict {
	v, _ := g.Examine(c)
	return v
}

// Verdict returns what the settings make of a rule that the caller has found to apply.
func (g Guard) Verdict(r Rule, detail string) Verdict {
	return finding{rule: r, detail: detail}.verdict(g.Settings.Action(r))
}

// Examine is Judge, and also says what the call would do.
func (g Guard) Examine(c Call) (Verdict, Facts) {
	// A shell drops the NULs in a script, and here one would stand for what is unknown.
	c.Command = strings.ReplaceAll(c.Command, "\x00", "")
	j := newJudge(g, c.Dir)
	defer j.close()
	top := j.topScope()
	if len(c.Command)+len(c.Input) > MaxCommand {
		j.flag(tooLarge, "it is larger than the limit of 4 MiB")
	} else if c.Command != "" {
		j.noteShown(top.script(c.Command, j.keyboard()))
	}
	if g.Settings.Fault != "" && c.Command != noSettings.Alternative && (len(c.Reads) != 1 || filepath.Base(c.Reads[0]) != "config.toml") {
		j.flag(noSettings, g.Settings.Fault)
	}
	for _, path := range c.Reads {
		file := top.toolPath(path)
		file.glob = strings.Contains(path, "*")
		top.read(file)
	}
	for _, path := range c.Writes {
		top.write(top.toolPath(path), byTool)
	}
	for _, path := range c.Deletes {
		top.remove(top.toolPath(path), false)
	}
	if c.Tool != "" && len(c.Input) <= MaxCommand {
		top.tool(c.Tool, c.Input)
	}
	v := j.verdict()
	return v, j.allFacts(v)
}

// A judge is the state of one call's judgement.
type judge struct {
	Guard
	places
	callDir  string // where the call starts, as its safer command will
	findings []finding
	facts    Facts
	// sendsOutput is set once what a command prints goes to another machine, and searched once that may hold passwords.
	sendsOutput, searched bool
	commands              int
	words                 int
	copied                int // variables, into subshells
	depth                 int
	// files holds what the call itself has written so far, where that is known.
	files   map[string]value
	made    map[string]bool // the folders that it has made
	moved   []move
	backups []backup
	parked  map[string]parking // by the name that each has now
	// stderr holds the secrets that it prints as errors.
	stderr   []leak
	newRepos map[string]newRepository
	// sqlRead holds the files of statements that have been judged, and sqlBytes their size.
	sqlRead  map[string]bool
	sqlBytes int
	ignores  ignoreChanges
	repos    map[string]*work
	// stakes are what it would remove or replace, and walked counts the names looked at to list them.
	stakes []stake
	walked int
	// secretsLoaded is set once a secret file has been sourced into the shell.
	secretsLoaded string
	// removed is set once the call has deleted or moved anything.
	removed bool
	// allowed is set while a command that one of the user's rules allows is judged.
	allowed bool
}

func newJudge(g Guard, dir string) *judge {
	j := &judge{Guard: g, files: map[string]value{}, made: map[string]bool{}, repos: map[string]*work{}}
	j.parked, j.sqlRead, j.newRepos = map[string]parking{}, map[string]bool{}, map[string]newRepository{}
	j.callDir = filepath.Clean(dir)
	j.places = findPlaces(j.getenv, j.callDir)
	return j
}

// afford counts work, and ends the judgement with a denial once there is too much.
func (j *judge) afford(words int) bool {
	if j.words += words; j.words > maxWords && j.words-words <= maxWords {
		j.flag(tooLarge, "it expands to too many words or files")
		j.commands = maxCommands + 1
	}
	return j.words <= maxWords
}

func (j *judge) close() {
	for _, w := range j.repos {
		w.close()
	}
}

type finding struct {
	rule    Rule
	detail  string
	files   []string
	reasons []Reason
	safer   string // in place of the rule's alternative, where that does not fit
	// withdrawn is set once a later part of the call has shown that the rule does not apply.
	// With passedOn, the secret that it was about has gone into a variable or another secret file.
	withdrawn, passedOn bool
}

// flag notes that a rule applies.
func (j *judge) flag(r Rule, detail string, files ...string) *finding {
	// Past a hundred findings only a graver one matters, provided that the last one will stand.
	enough := len(j.findings) > 100 && r.Severity != Critical && !j.findings[len(j.findings)-1].canBeWithdrawn()
	if enough || (j.allowed && r.pack() != selfPack) {
		return &finding{}
	}
	j.findings = append(j.findings, finding{rule: r, detail: detail, files: files})
	return &j.findings[len(j.findings)-1]
}

func (f finding) canBeWithdrawn() bool { return f.rule == readSecret }

func (f *finding) because(text string, points int) *finding {
	f.reasons = append(f.reasons, Reason{text, points})
	return f
}

func (j *judge) verdict() Verdict {
	worst := Verdict{Action: gate.Allow}
	for _, f := range j.findings {
		if f.withdrawn {
			continue
		}
		v := f.verdict(j.Settings.Action(f.rule))
		if v.Action.Above(worst.Action) || v.Action == worst.Action && v.Irreversibility > worst.Irreversibility {
			worst = v
		}
	}
	return worst
}

func (f finding) verdict(action gate.Action) Verdict {
	v := Verdict{Action: action, Rule: f.rule.ID, Severity: f.rule.Severity, Summary: f.rule.Summary, Files: f.files, Alternative: cmp.Or(f.safer, f.rule.Alternative)}
	if f.detail != "" {
		v.Summary += ": " + f.detail
	}
	v.Reasons = append([]Reason{f.rule.reason()}, f.reasons...)
	if len(f.files) > 10 {
		v.Reasons = append(v.Reasons, Reason{fmt.Sprintf("it concerns %d files", len(f.files)), 10})
	}
	for i, r := range v.Reasons {
		v.Reasons[i].Points = min(r.Points, 100-v.Irreversibility)
		v.Irreversibility += v.Reasons[i].Points
	}
	slices.SortStableFunc(v.Reasons, func(a, b Reason) int { return cmp.Compare(b.Points, a.Points) })
	return v
}
