// Package client says what there is to know about a coding client, and keeps rein's hooks in
// its settings and the entry text in its instructions.
//
// Each client has a folder here with one Description, and a line in the package all. No other
// package names a client. A client's files are the user's, so an edit adds or removes bytes
// and rewrites none.
package client

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"rein/internal/disk"
	"rein/internal/known"
)

// A Description is one coding client. A part that is nil is one that rein has no use of.
type Description struct {
	known.Client
	// Events reads what its hooks send, and writes rein's answers.
	Events Dialect
	// Hooks says how rein init connects it to a project.
	Hooks *Hooks
	// Borrows is set if it also runs another client's hooks.
	Borrows *Borrowing
	// Signs, if set, say that it is in use, where other programs make its folders too.
	Signs *Signs
	// Plugin says how it is connected for all projects at once, where it has no Hooks.
	Plugin      *Plugin
	Headless    *Headless
	Transcripts *Transcripts
	Sandbox     *Sandbox
	// Audit shows rein guard scan its settings.
	Audit func(*Description, Auditor)
	// Servers is where a project's settings name MCP servers for it.
	Servers *ServerList

	// CanAsk is set if it can put a call to a person by itself.
	CanAsk bool
	// IsUnattended, if set, reports whether it would find nobody there.
	IsUnattended func() bool
	// OnlyHearsAfter is set if it passes nothing on to the agent before a call that goes ahead.
	OnlyHearsAfter bool
	// DeafAtPrompt is set if it passes nothing on to the agent with a prompt.
	DeafAtPrompt bool
	// RepeatsBriefing is set if the words of a session's start stand before every turn, so that they must not go stale.
	RepeatsBriefing bool
	// TypesUnseen is set if no hook sees what the agent types into a running program.
	TypesUnseen bool
	// ProjectVariable names, for its hooks, the folder that it was started in.
	ProjectVariable string
	// UserHomeVariable, if set, names a folder that it takes for the user's home.
	UserHomeVariable string
	// OwnInstructions are the files that it reads in place of AGENTS.md, unless one imports that with @.
	OwnInstructions []string
}

// A Borrowing is a client's use of the hooks in another's settings, to which it sends events of its own.
type Borrowing struct {
	From string // the other's id
	// Sent reports whether an event is the borrower's.
	Sent func(event []byte) bool
}

// Signs are files or folders, of which any one shows that a client is in use.
type Signs struct {
	Project []string // from the top of a project
	Home    []string // in the client's folder in the user's home
}

// A Plugin is installed by the client's own commands.
type Plugin struct {
	// Write puts its files in a folder, in place of any earlier version.
	Write func(dir string) error
	// Script returns the lines that switch it on.
	Script func(dir string) []string
}

// A Sandbox is where a client runs the agent's commands.
type Sandbox struct {
	// OfflineVariable is set in one that has no network, and may be left set outside it.
	OfflineVariable string
	// Leave tells the agent how to run a command outside it.
	Leave string
	// AllowFolder starts the client with one more folder that it may write, which follows.
	AllowFolder string
}

// HomeDir returns the folder of the user's own settings.
func (c *Description) HomeDir() string {
	if dir := os.Getenv(c.HomeVariable); dir != "" {
		return dir
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(cmp.Or(os.Getenv(c.UserHomeVariable), home), c.Home)
}

// IsOnPath reports whether its program can be started.
func (c *Description) IsOnPath() bool {
	_, err := exec.LookPath(c.ID)
	return err == nil
}

// OnMachine reports whether this user has the client.
func (c *Description) OnMachine() bool {
	if c.Signs != nil {
		return c.IsOnPath() || holdsAny(c.HomeDir(), c.Signs.Home)
	}
	return c.IsOnPath() || disk.IsFolder(c.HomeDir())
}

func holdsAny(dir string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return disk.Exists(filepath.Join(dir, name)) })
}
