package shell

import (
	"slices"
	"time"

	"rein/internal/process"
)

// grace is how long a process has between TERM and KILL.
const grace = time.Second

// A processRow is a row of the system's table. Zombies are left out.
type processRow struct{ pid, parent, session int }

// stopCommand ends bash and the processes of its current command: those that
// are not among the earlier pids and were not started by an earlier job.
func (b *bash) stopCommand(earlier []int, output string) {
	old := map[int]bool{}
	for _, pid := range earlier {
		old[pid] = true
	}
	ours := map[int]bool{}
	process.StopEach(grace, func() []int {
		table := processes()
		var found []int
		// Bash goes first, so that it cannot move on to the command's next step.
		if !b.ended() {
			found = append(found, b.pid)
		}
		for pid, p := range table {
			if old[pid] {
				continue
			}
			top := p
			for range table {
				parent, ok := table[top.parent]
				if !ok || old[parent.pid] {
					break
				}
				top = parent
			}
			fromEarlierJob := top.parent != b.pid && table[top.parent].session == b.pid
			if ours[pid] || ours[top.pid] || top.parent == b.pid || top.session == b.pid && !fromEarlierJob || writesTo(pid, output) {
				ours[pid] = true
				found = append(found, pid)
			}
		}
		return found
	})
}

// endSessions ends the sessions' processes and their descendants.
func endSessions(sessions []*session) {
	if len(sessions) == 0 {
		return
	}
	ids := map[int]bool{}
	for _, s := range sessions {
		ids[s.pid] = true
	}
	process.StopEach(grace, func() []int {
		table := processes()
		for grew := true; grew; {
			grew = false
			for _, p := range table {
				if parent, ok := table[p.parent]; ok && ids[parent.session] && !ids[p.session] {
					ids[p.session], grew = true, true
				}
			}
		}
		var found []int
		for pid, p := range table {
			if ids[p.session] {
				found = append(found, pid)
			}
		}
		// A watcher ignores TERM; it leaves when released.
		sessions = releaseIdle(sessions)
		return found
	})
	for _, s := range sessions {
		s.release()
	}
}

// releaseIdle releases the sessions in which only the watcher is left, and returns the others.
func releaseIdle(sessions []*session) []*session {
	if !slices.ContainsFunc(sessions, (*session).ended) {
		return sessions
	}
	members := map[int]int{}
	for _, p := range processes() {
		members[p.session]++
	}
	return slices.DeleteFunc(sessions, func(s *session) bool {
		idle := s.ended() && members[s.pid] <= 1
		if idle {
			s.release()
		}
		return idle
	})
}
