package guard

import (
	"slices"
	"strings"

	"rein/internal/known"
)

// signsByMarkers are the commands that act for an agent while its variables are set, and for a person once they are gone.
var signsByMarkers = []struct{ words, safer string }{
	{"review comment|resolve|open", `rein review comment ID -m "TEXT"`},
	{"commit", `rein commit -m "MESSAGE"`},
}

func (s *scope) passesForPerson(c command) {
	if c.name != "rein" || !s.hasLostMarkers() {
		return
	}
	for _, signs := range signsByMarkers {
		if follows(strings.Fields(signs.words), c.args, false) {
			s.flag(asPerson, "").safer = signs.safer
		}
	}
}

// hasLostMarkers reports whether the call has taken away a variable by which rein knows an agent's session.
func (s *scope) hasLostMarkers() bool {
	isBlanked := func(name string) bool {
		values, isSet := s.vars[name]
		setting := joined(values).text
		return isSet && (setting == "" || strings.Contains(setting, unknown))
	}
	return s.emptied || s.unmarked || s.place != here || slices.ContainsFunc(known.Markers(), isBlanked)
}

// unsets notes the names that a command takes out of the environment. One that cannot be told may be a marker.
func (s *scope) unsets(names []value) {
	mayBeMarker := func(name value) bool {
		return strings.Contains(name.text, unknown) || slices.Contains(known.Markers(), name.text)
	}
	s.unmarked = s.unmarked || slices.ContainsFunc(names, mayBeMarker)
}

// startsAfresh reports a program that runs a command without its caller's variables.
func startsAfresh(c command) bool {
	switch c.name {
	case "sudo":
		return c.word(0) != "-E" && c.word(0) != "--preserve-env"
	case "exec":
		return strings.HasPrefix(c.word(0), "-") && strings.Contains(c.word(0), "c")
	default:
		return oneOf("doas pkexec su runuser systemd-run tmux", c.name)
	}
}
