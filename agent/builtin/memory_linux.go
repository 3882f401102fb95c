package builtin

import "golang.org/x/sys/unix"

// hideMemory keeps the user's other processes, the shell among them, from reading
// the keys in this one's /proc/PID/environ.
func hideMemory() { _ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }
