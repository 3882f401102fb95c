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
			}
			if !yield(row{rule, c.Program, c.Words, c.With, c.Unless, c.Example, c.Harmless}) {
				return
			}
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
			s.isInHome(c, c.HomeSwitches, path) || path == s.namedBy(c.SettingsVariable)
	})
}

// isClientSecret reports a file that holds a client's login.
func (s *scope) isClientSecret(path string) bool {
	return slices.ContainsFunc(known.Clients, func(c known.Client) bool { return s.isInHome(c, c.HomeSecrets, path) })
}

// isInHome reports whether a path is at or under one of the names in a client's home, the usual or the chosen one.
func (s *scope) isInHome(c known.Client, names []string, path string) bool {
	home := s.home
	if s.place != here {
		home = s.homeOf("")
	}
	for _, dir := range []string{filepath.Join(home, c.Home), s.namedBy(c.HomeVariable)} {
		rel, inside := under(dir, path)
		if inside && slices.ContainsFunc(names, func(name string) bool { return disk.Holds(name, rel) }) {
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
