package process

import (
	"syscall"
	"time"
)

// grace is how long a process group has between TERM and KILL.
const grace = 2 * time.Second

// StopGroup sends TERM to a process group, and KILL once wait has returned. Only the caller
// knows what shows that the group is gone, so wait looks for that until the deadline.
func StopGroup(group int, wait func(deadline time.Time)) {
	_ = signalGroup(group, syscall.SIGTERM)
	wait(time.Now().Add(grace))
	_ = signalGroup(group, syscall.SIGKILL)
}

func signalGroup(group int, signal syscall.Signal) error {
	// To kill(2), 0 is the caller's own group and -1 is every process.
	if group <= 1 {
		return syscall.ESRCH
	}
	return syscall.Kill(-group, signal)
}

// StopEach is for processes that share no group. It sends TERM to those that find returns, and
// after patience KILL, until find returns none. It gives up on a process that survives both.
func StopEach(patience time.Duration, find func() (pids []int)) {
	warned := map[int]bool{}
	start := time.Now()
	for pause := time.Millisecond; time.Since(start) < 3*patience; pause = min(2*pause, patience/20) {
		found := find()
		if len(found) == 0 {
			return
		}
		for _, pid := range found {
			if time.Since(start) > patience {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			} else if !warned[pid] {
				_ = syscall.Kill(pid, syscall.SIGTERM)
				warned[pid] = true
			}
		}
		time.Sleep(pause)
	}
}
