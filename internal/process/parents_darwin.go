package process

import "golang.org/x/sys/unix"

func describe(pid int) (p Parent, parent int, ok bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return p, 0, false
	}
	started := startOf(pid)
	p = Parent{pid, unix.ByteSliceToString(info.Proc.P_comm[:]), started.args}
	if started.binary != "" {
		p.Binary = p.resolve(started.binary)
	}
	return p, int(info.Eproc.Ppid), true
}

func environment(pid int) []string { return startOf(pid).env }

// workingDir is the folder that a shell started the process in.
func workingDir(pid int) string { return Parent{PID: pid}.Getenv("PWD") }

// startOf is empty for another user's process.
func startOf(pid int) start {
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	return parseProcArgs(data)
}
