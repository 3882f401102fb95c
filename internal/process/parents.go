package process

import (
	"os"
	"strings"
)

// A Parent is a process that this one descends from.
type Parent struct {
	PID int
	// Binary is the path of what it runs, with links followed. Where the system hides that, it is the process's short name.
	Binary string
	Args   []string
}

// maxParents ends a walk that reused process numbers have turned into a loop.
const maxParents = 256

// Parents returns this process's parent, that one's parent, and so on, as far as the system shows them.
func Parents() (all []Parent) {
	for pid := os.Getppid(); pid > 0 && len(all) < maxParents; {
		p, next, ok := describe(pid)
		if !ok {
			break
		}
		all, pid = append(all, p), next
	}
	return all
}

// Getenv returns a variable that the process was started with, or "" if it had none or the system hides it.
func (p Parent) Getenv(name string) string {
	for _, v := range environment(p.PID) {
		if value, ok := strings.CutPrefix(v, name+"="); ok {
			return value
		}
	}
	return ""
}

// splitWords splits at NULs. It drops empty words, with which a process that has renamed itself pads its new name.
func splitWords(words string) []string {
	return strings.FieldsFunc(words, func(r rune) bool { return r == 0 })
}
