package shell

import "golang.org/x/sys/unix"

const zombie = 5 // SZOMB

func pids() ([]int, error) {
	rows, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	all := make([]int, len(rows))
	for i := range rows {
		all[i] = int(rows[i].Proc.P_pid)
	}
	return all, err
}

func processes() map[int]processRow {
	rows, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	table := make(map[int]processRow, len(rows))
	for i := range rows {
		pid := int(rows[i].Proc.P_pid)
		if session, err := unix.Getsid(pid); err == nil && pid != 0 && rows[i].Proc.P_stat != zombie {
			table[pid] = processRow{pid, int(rows[i].Eproc.Ppid), session}
		}
	}
	return table
}

// writesTo reports false: macOS shows another process's descriptors only through libproc.
func writesTo(int, string) bool { return false }
