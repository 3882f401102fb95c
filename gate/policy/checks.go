package policy

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"rein/detect"
	"rein/internal/config"
)

// Checks is the policy's [checks] section.
type Checks struct {
	Require      []Slot `toml:"require"`       // the slots that must pass before a merge; `rein init` fills it
	BeforeCommit bool   `toml:"before_commit"` // the required slots must pass before a commit too
	Commands
	Subprojects []Folder            `toml:"subprojects"` // folders that are checked on their own
	In          map[string]Commands `toml:"in"`          // by subproject, its own commands: the settings from `lint` to `expect`
	Skip        Paths               `toml:"skip"`        // paths, such as docs, whose change alone needs no new run
	Timeout     Duration            `toml:"timeout"`     // the longest that one command may take
	Prepare     string              `toml:"prepare"`     // a command that prepares every run
	Env         map[string]string   `toml:"env"`         // variables for every run
	Borrow      Paths               `toml:"borrow"`      // gitignore patterns for the ignored files that a run gets a copy of

	text []byte // of the file, to give a fault its line
}

// Commands replace what is detected. Nil leaves a slot to detection, and an
// empty command switches it off.
type Commands struct {
	Lint        *string `toml:"lint"`        // the command that lints; `""` switches the slot off (default: detected)
	Typecheck   *string `toml:"typecheck"`   // the same, to check types (default: detected)
	Build       *string `toml:"build"`       // the same, to build (default: detected)
	Test        *string `toml:"test"`        // the same, to run the tests (default: detected)
	Integration *string `toml:"integration"` // the same, to run the integration tests (default: detected)
	Serve       *string `toml:"serve"`       // the command that starts the server for the render check (default: detected)
	URL         string  `toml:"url"`         // the page that the render check loads (default: detected)
	Expect      string  `toml:"expect"`      // text that the served page must hold
}

func (c Commands) of(slot detect.Slot) *string {
	return map[detect.Slot]*string{
		detect.Lint: c.Lint, detect.Typecheck: c.Typecheck, detect.Build: c.Build,
		detect.Test: c.Test, detect.Integration: c.Integration, detect.Render: c.Serve,
	}[slot]
}

// A Slot is a detect.Slot in a settings file.
type Slot detect.Slot

// UnmarshalText accepts the name of a slot.
func (s *Slot) UnmarshalText(text []byte) error {
	return config.OneOf((*detect.Slot)(s), text, detect.Slots()...)
}

// A Folder is a path from the repository's top, which is ".".
type Folder string

// UnmarshalText refuses a folder outside the repository.
func (f *Folder) UnmarshalText(text []byte) error {
	name := path.Clean(strings.ReplaceAll(strings.TrimSpace(string(text)), `\`, "/"))
	if len(text) == 0 || path.IsAbs(name) || name == ".." || strings.HasPrefix(name, "../") || strings.ContainsAny(name, "*?") {
		return fmt.Errorf("%q is not a folder inside the repository", text)
	}
	*f = Folder(name)
	return nil
}

// Holds reports whether the file is in the folder.
func (f Folder) Holds(file string) bool {
	return f == "." || file == string(f) || strings.HasPrefix(file, string(f)+"/")
}

// A Duration is a positive time such as "90s", "1h30m" or "7d".
type Duration time.Duration

// UnmarshalText needs a unit, since a bare number could mean any.
func (d *Duration) UnmarshalText(text []byte) error {
	written := strings.ReplaceAll(string(text), " ", "")
	parsed, err := time.ParseDuration(written)
	if days, ok := strings.CutSuffix(written, "d"); ok {
		parsed, err = time.ParseDuration(days + "h")
		parsed = min(parsed, 100*365*time.Hour) * 24
	}
	if err != nil || parsed <= 0 {
		return fmt.Errorf(`%q is not a time with a unit, such as "90s" or "10m"`, text)
	}
	*d = Duration(parsed)
	return nil
}

// fault returns the first setting that contradicts another, and why.
func (c Checks) fault() (setting, message string) {
	for _, name := range slices.Sorted(maps.Keys(c.In)) {
		if !slices.Contains(c.Subprojects, folder(name)) {
			return "checks.in", fmt.Sprintf("%q is not in checks.subprojects", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		if name == "" || strings.ContainsAny(name+c.Env[name], "\x00") || strings.ContainsAny(name, "= \t\n") {
			return "checks.env", fmt.Sprintf("%q is not the name of a variable", name)
		}
	}
	for _, slot := range c.Required() {
		if len(c.Needs([]detect.Slot{slot}, func(Folder) bool { return true })) == 0 {
			return "checks.require", fmt.Sprintf("%s is required, and switched off by an empty command", slot)
		}
	}
	return "", ""
}

// SameFile reports whether both come from the same settings file.
func (c Checks) SameFile(other Checks) bool { return bytes.Equal(c.text, other.text) }

// NoSuchFolder is the error for a subproject that does not exist. Left unsaid, a
// misspelt one would never change, and so never be checked.
func (c Checks) NoSuchFolder(f Folder) error {
	return config.Fault(PolicyFile, c.text, "checks.subprojects", fmt.Sprintf("there is no folder %q", f))
}

func folder(name string) (f Folder) {
	_ = f.UnmarshalText([]byte(name))
	return f
}

// Required lists the slots that must pass, in the order in which they run.
func (c Checks) Required() []detect.Slot {
	return slices.DeleteFunc(detect.Slots(), func(s detect.Slot) bool { return !slices.Contains(c.Require, Slot(s)) })
}

// A Need is one slot of one project, as a policy defines it.
type Need struct {
	Slot    detect.Slot
	Project Folder
	Command string // empty where it is left to detection
	Setup   string // see notes.Run

	URL, Expect string // for detect.Render
}

func (n Need) String() string {
	if n.Project == "." {
		return string(n.Slot)
	}
	return string(n.Slot) + " in " + string(n.Project)
}

// Needs lists what the slots mean where the given subprojects have changed.
// A command at the top of [checks] stands for all subprojects.
func (c Checks) Needs(slots []detect.Slot, changed func(Folder) bool) []Need {
	var needs []Need
	add := func(slot detect.Slot, project Folder, own Commands) {
		n := Need{Slot: slot, Project: project}
		if command := own.of(slot); command != nil {
			if n.Command = strings.TrimSpace(strings.ReplaceAll(*command, "\r\n", "\n")); n.Command == "" {
				return
			}
		}
		if slot == detect.Render {
			n.URL, n.Expect = cmp.Or(own.URL, c.URL), cmp.Or(own.Expect, c.Expect)
		}
		n.Setup = c.setup(n)
		needs = append(needs, n)
	}
	for _, slot := range slots {
		if len(c.Subprojects) == 0 || c.of(slot) != nil {
			add(slot, ".", c.Commands)
			continue
		}
		for i, project := range c.Subprojects {
			if changed(project) && !slices.Contains(c.Subprojects[:i], project) {
				add(slot, project, c.Of(project))
			}
		}
	}
	return needs
}

// NeedOf returns the need that one command of a definition of done meets.
func (c Checks) NeedOf(command string) Need {
	return Need{Slot: detect.Criterion, Project: ".", Command: command, Setup: c.setup(Need{})}
}

// Of returns the commands of one subproject.
func (c Checks) Of(project Folder) Commands {
	for name, commands := range c.In {
		if folder(name) == project {
			return commands
		}
	}
	return Commands{}
}

// setup digests the settings that could make the same command do something else.
func (c Checks) setup(n Need) string {
	if c.Prepare == "" && len(c.Env) == 0 && len(c.Borrow) == 0 && n.URL == "" && n.Expect == "" {
		return ""
	}
	fields := []string{strings.ReplaceAll(c.Prepare, "\r\n", "\n"), n.URL, n.Expect}
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		fields = append(fields, name+"="+c.Env[name])
	}
	for _, pattern := range c.Borrow {
		// No variable's name has a space, so this is like none of the fields above.
		fields = append(fields, "borrow "+pattern.String())
	}
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.Join(fields, "\x00"))))
}
