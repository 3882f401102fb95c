package process

import (
	"os"
	"strconv"
	"strings"
)

func describe(pid int) (p Parent, parent int, ok bool) {
	stat, _ := os.ReadFile(procFile(pid, "stat"))
	name, parent, ok := parseStat(string(stat))
	if !ok {
		return p, 0, false
	}
	binary, err := os.Readlink(procFile(pid, "exe"))
	if err != nil {
		binary = name
	}
	args, _ := os.ReadFile(procFile(pid, "cmdline"))
	// A client that updates itself removes the file that it runs from.
	return Parent{pid, strings.TrimSuffix(binary, " (deleted)"), splitWords(string(args))}, parent, true
}

func environment(pid int) []string {
	variables, _ := os.ReadFile(procFile(pid, "environ"))
	return splitWords(string(variables))
}

func workingDir(pid int) string {
	dir, _ := os.Readlink(procFile(pid, "cwd"))
	return dir
}

func procFile(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }
