package client

import (
	"os"
	"path/filepath"
	"strings"

	"rein/internal/document"
)

// An Auditor is rein guard scan, as a client's Audit sees it. The client says where
// its settings are and what each means, and the Auditor judges them.
type Auditor interface {
	// Folders returns the project's top, its main work tree, and the user's home, which is "" if it is out of scope.
	Folders() (top, mainTop, home string)
	// Load returns nil for a file that is missing, or that has become a finding.
	Load(path string, format document.Format) *document.Value
	// Folder checks the mode of a folder of settings, and Private those of files that hold keys.
	Folder(path string)
	Private(dir string, names ...string)

	// Flag adds a finding, whose message is the setting's name and then the predicate.
	Flag(c Check, setting *document.Value, predicate, remedy string)
	FlagRisks(root *document.Value, risks []Risk)
	// FlagKeys finds keys in plain text. How says what to write in their place.
	FlagKeys(how string, roots ...*document.Value)
	// Store checks settings in which a client keeps keys of its own: those are fine in a private file.
	Store(roots ...*document.Value)
	Servers(how string, servers []*document.Value)
	WideFolders(folders []*document.Value)
	// Watch adds settings to those that a baseline holds.
	Watch(c Check, r Role, settings []*document.Value)

	// RunsAnything reports whether a command that starts with these words can be any command.
	RunsAnything(words []string) bool
	// IsWide reports whether a folder holds the whole of a home.
	IsWide(folder string) bool
	IsLoopback(host string) bool
	// IsGuessable reports whether a secret is written out, and is short or a placeholder.
	IsGuessable(secret string, shortest int) bool
}

// A Check is the stable id of a kind of finding.
type Check string

// The checks that a client's Audit can name.
const (
	Unparseable     Check = "file.unparseable"
	NoLimits        Check = "permissions.bypass"
	Broad           Check = "permissions.broad"
	AllServers      Check = "permissions.all-servers"
	HooksOff        Check = "hooks.off"
	ExposedGateway  Check = "gateway.exposed"
	NoAuth          Check = "gateway.no-auth"
	WeakAuth        Check = "gateway.weak-auth"
	OpenDMs         Check = "gateway.open-dm"
	HookDrift       Check = "drift.hook"
	PermissionDrift Check = "drift.permission"
)

// A Role says whether taking a setting away can loosen the set-up.
type Role string

// The roles.
const (
	Grant Role = "grant"
	Limit Role = "limit"
)

// A Risk is one value of a setting that is a finding wherever it stands.
type Risk struct {
	Check  Check
	Paths  string // as for Find
	Value  string
	Effect string
	Remedy string
	Safer  string // the literal that a fix writes; "" leaves the choice to a person
}

// Words that several clients' findings share.
const (
	Narrow        = "allow only the commands or folders that the work needs"
	WriteVariable = "write ${NAME} here"
)

// ServerList says where a project's settings name MCP servers.
type ServerList struct {
	File   string
	Format document.Format
	Paths  string
}

// Load returns the servers' settings.
func (l ServerList) Load(a Auditor) []*document.Value {
	top, _, _ := a.Folders()
	return a.Load(filepath.Join(top, l.File), l.Format).Find(l.Paths)
}

// SettingsFolders returns where a client keeps settings: the user's own folder first, if it is in scope.
func (c *Description) SettingsFolders(a Auditor) (dirs []string) {
	top, _, home := a.Folders()
	if home != "" {
		a.Folder(c.HomeDir())
		dirs = []string{c.HomeDir()}
	}
	return append(dirs, filepath.Join(top, c.Hooks.Folder()))
}

// FilesIn lists the paths in a folder that end in a suffix.
func FilesIn(dir, suffix string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), suffix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// SplitRule divides a rule such as Bash(git diff:*) into its tool and its pattern.
func SplitRule(rule *document.Value) (tool, pattern string) {
	tool, pattern, _ = strings.Cut(strings.TrimSuffix(strings.TrimSpace(rule.Text), ")"), "(")
	return tool, pattern
}

// FlagShellRule flags a rule that allows all commands with some start, if one of those can run any other.
func FlagShellRule(a Auditor, rule *document.Value, start string) {
	if a.RunsAnything(strings.Fields(strings.TrimRight(start, ":* "))) {
		a.Flag(Broad, rule, "has "+rule.Text+", which runs any command unasked", Narrow)
	}
}
