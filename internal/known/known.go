// Package known tells the layers below agent what they must know of each coding client:
// how to recognise its sessions, and which of its files and commands the guard protects.
//
// Each client is described once, in its folder of agent/client. The table here is made
// from those descriptions, so that the guard protects them even as a library.
package known

// A Client is the part of a client's description that is plain data.
type Client struct {
	ID    string // in records and settings, and the name of its program
	Title string

	// Markers are the variables that it sets in the shells that it starts.
	Markers []string
	// IDVariable is the one among them that holds the id which its hooks give the session.
	IDVariable string
	// Editor is set if its extension for an editor also sets a marker in a person's terminals.
	Editor Editor
	// Programs are the ends of the paths of its binary or script, once links are followed. They are patterns for path.Match.
	// One with no folder matches only a binary. A name that people give their own programs needs its folder.
	Programs []string
	// ProcessTitles are the names that its script gives its process, in place of the command line.
	ProcessTitles []string
	// Precedence decides whose session it is where the markers of two are set, and who is first asked for a review.
	Precedence int
	// SessionVariables are the starts of the other variables, as NAME=VALUE, that tie a program to its session.
	SessionVariables []string
	TempVariable     string // names its own temporary folder
	TokenVariable    string // may hold its login

	// Home is the folder of the user's own settings, in their home unless HomeVariable names another.
	Home, HomeVariable string
	// SettingsVariable, if set, names a file of settings anywhere.
	SettingsVariable string
	// ProjectSwitches and HomeSwitches are the files and folders that can switch rein's hooks off.
	ProjectSwitches, HomeSwitches []string
	HomeSecrets                   []string
	// OtherHomes are its further folders for one user.
	OtherHomes []Home
	// OffVariables start it without rein's hooks.
	OffVariables []string
	// ProjectSettings are gitignore patterns for the files that decide what it may do in a project.
	ProjectSettings []string
	// LocalSettings is a project's file that it writes for one user, and that nobody would miss.
	LocalSettings string
	// Instructions are gitignore patterns for what instructs it, which counts as source.
	Instructions []string
	// Commands are its own, with which an agent could get round rein.
	Commands []Command

	// IsHeadless is set if it can be a reviewer or a worker.
	IsHeadless bool
}

// An Editor names a marker that counts for nothing beside a variable which shows a terminal of the editor.
type Editor struct{ Marker, Variable string }

// A Home is the folder Below in the folder that Variable names, and in Usual in the user's home.
type Home struct {
	Variable, Usual, Below string
	Switches, Secrets      []string
}

// A Command is a row for the guard's table, in the notation that gate/guard describes.
type Command struct {
	// AsPerson is set if it gives a person's answer, and PrintsSecret if it shows a login. Otherwise it changes rein's set-up.
	AsPerson, PrintsSecret bool

	Program, Words    string
	With, Unless      string
	Example, Harmless string
}

// Collect joins a list of every client's.
func Collect[T any](list func(Client) []T) (all []T) {
	for _, c := range Clients {
		all = append(all, list(c)...)
	}
	return all
}

// The variables that mark a session of an agent which is no client: rein's own, any that follows the convention, and a worker's command.
const (
	OwnMarker    = "REIN_SESSION_ID"
	CommonMarker = "AI_AGENT"
	WorkerMarker = "REIN_AGENT"
)

// Markers returns every variable that marks an agent's session.
func Markers() []string {
	all := []string{OwnMarker, CommonMarker, WorkerMarker}
	for _, c := range Clients {
		all = append(all, c.Markers...)
	}
	return all
}
