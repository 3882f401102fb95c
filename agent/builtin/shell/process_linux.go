package shell

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func pids() ([]int, error) {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	names, err := dir.Readdirnames(-1)
	var all []int
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			all = append(all, pid)
		}
	}
	return all, err
}

func processes() map[int]processRow {
	all, _ := pids()
	table := make(map[int]processRow, len(all))
	for _, pid := range all {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		// After the name come the state, parent, group and session.
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) < 4 || fields[0] == "Z" {
			continue
		}
		parent, _ := strconv.Atoi(fields[1])
		session, _ := strconv.Atoi(fields[3])
		table[pid] = processRow{pid, parent, session}
	}
	return table
}

// writesTo gives away a process that has left both its parent and its session.
func writesTo(pid int, path string) bool {
	want, err := os.Stat(path)
	if err != nil {
		return false
	}
	for fd := 1; fd <= 2; fd++ {
		if got, err := os.Stat(fmt.Sprintf("/proc/%d/fd/%d", pid, fd)); err == nil && os.SameFile(got, want) {
			return true
		}
	}
	return false
}
