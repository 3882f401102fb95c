package process

import (
	"encoding/binary"
	"strconv"
	"strings"
)

// These read what Linux and macOS say of a process. Both are built everywhere, so that both are tested everywhere.

// parseStat reads Linux's "PID (NAME) STATE PARENT ...", where the name may hold spaces and brackets.
func parseStat(stat string) (name string, parent int, ok bool) {
	_, rest, _ := strings.Cut(stat, "(")
	end := strings.LastIndex(rest, ") ")
	if end < 0 {
		return "", 0, false
	}
	fields := strings.SplitN(rest[end:], " ", 4)
	if len(fields) < 4 {
		return "", 0, false
	}
	parent, err := strconv.Atoi(fields[2])
	return rest[:end], parent, err == nil
}

// A start is what a process was started with.
type start struct {
	binary    string
	args, env []string
}

// parseProcArgs reads macOS's kern.procargs2: the number of arguments, the binary's path, NULs as padding,
// the arguments, and then the variables.
func parseProcArgs(data []byte) (s start) {
	const countSize = 4
	if len(data) < countSize {
		return s
	}
	path, rest, _ := strings.Cut(string(data[countSize:]), "\x00")
	rest = strings.TrimLeft(rest, "\x00")
	variables := rest
	for count := binary.NativeEndian.Uint32(data); count > 0 && variables != ""; count-- {
		_, variables, _ = strings.Cut(variables, "\x00")
	}
	return start{path, splitWords(strings.TrimSuffix(rest, variables)), splitWords(variables)}
}
