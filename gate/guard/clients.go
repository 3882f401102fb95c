package guard

import (
	"path/filepath"
	"slices"

	"rein/internal/disk"
	"rein/internal/known"
)

// clientRows yields the rows of the clients' own commands.
func clientRows(yield func(row) bool) {
	for _, client := range known.Clients {
		for _, c := range client.Commands {
			rule := &changeRein
			if c.AsPerson {
				rule = &asPerson
			} else if c.PrintsSecret {
				rule = &printSecret
			}
			if !yield(row{rule, c.Program, c.Words, c.With, c.Unless, c.Example, c.Harmless}) {
				return
			}
		}
	}
}

// startsWithoutHooks flags a client that the call starts with a variable which switches rein's hooks off.
func (s *scope) startsWithoutHooks(c command) {
	isSet := func(name string) bool { return s.exported[name] != "" && !oneOf("0 false", s.exported[name]) }
	for i := range known.Clients {
		if client := &known.Clients[i]; client.ID == c.name && slices.ContainsFunc(client.OffVariables, isSet) {
			s.flag(changeRein, "")
		}
	}
}

// switchesHooks reports a path that can switch a client's hooks off. With below, the change
// takes all that is under the path.
func (s *scope) switchesHooks(path, project string, below bool) bool {
	isInProject := func(name string) bool {
		file := filepath.Join(project, name)
		return disk.Holds(file, path) || (below && path != project && disk.Holds(path, file) && !s.isMissing(file))
	}
	return slices.ContainsFunc(known.Clients, func(c known.Client) bool {
		return (project != "" && slices.ContainsFunc(c.ProjectSwitches, isInProject)) ||
			s.isInHomes(c, switchesOf, path) || path == s.namedBy(c.SettingsVariable)
	})
}

// isClientSecret reports a file that holds a client's login.
func (s *scope) isClientSecret(path string) bool {
	return slices.ContainsFunc(known.Clients, func(c known.Client) bool { return s.isInHomes(c, secretsOf, path) })
}

func switchesOf(h known.Home) []string { return h.Switches }
func secretsOf(h known.Home) []string  { return h.Secrets }

// isInHomes reports whether a path is at or under one of the names in any of a client's homes.
func (s *scope) isInHomes(c known.Client, names func(known.Home) []string, path string) bool {
	isIn := func(h known.Home) bool { return s.isInHome(h, names(h), path) }
	main := known.Home{Variable: c.HomeVariable, Usual: c.Home, Switches: c.HomeSwitches, Secrets: c.HomeSecrets}
	return isIn(main) || slices.ContainsFunc(c.OtherHomes, isIn)
}

// isInHome looks in both the usual folder and the chosen one.
func (s *scope) isInHome(h known.Home, names []string, path string) bool {
	if len(names) == 0 {
		return false
	}
	home := s.home
	if s.place != here {
		home = s.homeOf("")
	}
	for _, dir := range []string{filepath.Join(home, h.Usual), s.namedBy(h.Variable)} {
		rel, inside := under(dir, path)
		if inside && slices.ContainsFunc(names, func(name string) bool { return disk.Holds(filepath.Join(h.Below, name), rel) }) {
			return true
		}
	}
	return false
}

// namedBy returns the path in a variable, or "".
func (s *scope) namedBy(variable string) string {
	if variable == "" || s.getenv(variable) == "" {
		return ""
	}
	return s.real(s.toolPath(s.getenv(variable)).text)
}

// isLocalSettings reports a project's file that a client writes for one user.
func isLocalSettings(file string) bool {
	return slices.ContainsFunc(known.Clients, func(c known.Client) bool { return c.LocalSettings != "" && c.LocalSettings == file })
}
