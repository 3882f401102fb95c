package shell

import "strings"

// A state is what a bash needs to carry on from another, as that one printed it.
type state struct {
	variables string // the output of declare -p
	rest      string // functions, aliases, options and the umask
}

// script restores the state, but for the variables that each bash keeps for itself.
func (s state) script() string {
	var b strings.Builder
	for rest := s.variables; rest != ""; {
		declaration := rest[:statementLength(rest)]
		rest = rest[len(declaration):]
		if words := strings.SplitN(declaration, " ", 3); len(words) == 3 {
			if name, _, _ := strings.Cut(words[2], "="); !ownedByBash(strings.TrimSpace(name)) {
				b.WriteString(declaration)
			}
		}
	}
	return b.String() + s.rest
}

func ownedByBash(name string) bool {
	switch name {
	case "_", "BASH", "BASHOPTS", "BASHPID", "DIRSTACK", "EPOCHREALTIME", "EPOCHSECONDS", "EUID", "FUNCNAME", "GROUPS",
		"HISTCMD", "LINENO", "PIPESTATUS", "PPID", "PWD", "RANDOM", "SECONDS", "SHELLOPTS", "SRANDOM", "UID":
		return true
	}
	return strings.HasPrefix(name, "BASH_") || strings.HasPrefix(name, "__rein_")
}

// statementLength returns the length of text up to and including its first newline outside quotes.
func statementLength(text string) int {
	var quote byte // the one that is open
	escapes := true
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && escapes:
			i++
		case quote != 0:
			if c == quote {
				quote, escapes = 0, true
			}
		case c == '"' || c == '\'':
			quote, escapes = c, c == '"' || i > 0 && text[i-1] == '$'
		case c == '\n':
			return i + 1
		}
	}
	return len(text)
}
