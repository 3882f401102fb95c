package ship

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"rein/internal/process"
	"rein/internal/state"
)

const processesDir = "processes"

// run runs a program that a later process can end if this one is killed. The program
// inherits a lock on a file that holds its group's number, so that number is never
// taken for another's.
func (s Store) run(cmd *exec.Cmd) error {
	if err := os.MkdirAll(s.file(processesDir), 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(s.file(processesDir), "")
	if err != nil {
		return err
	}
	defer func() { _ = errors.Join(os.Remove(f.Name()), f.Close()) }()
	if err := state.LockOpen(f); err != nil {
		return err
	}
	cmd.ExtraFiles = []*os.File{f}
	return process.Run(cmd, func(group int) { _, _ = fmt.Fprint(f, group) })
}

// endOrphans ends the programs that an earlier process has left running.
func (s Store) endOrphans() error {
	entries, _ := os.ReadDir(s.file(processesDir))
	for _, e := range entries {
		name := filepath.Join(s.file(processesDir), e.Name())
		f, err := os.Open(name)
		if err != nil {
			return err
		}
		data, _ := os.ReadFile(name)
		group, _ := strconv.Atoi(string(data))
		isHeld := func() bool { return state.TryLockOpen(f) != nil }
		if group > 1 && isHeld() {
			process.StopGroup(group, func(deadline time.Time) {
				for isHeld() && time.Now().Before(deadline) {
					time.Sleep(10 * time.Millisecond)
				}
			})
		}
		if err := errors.Join(f.Close(), os.Remove(name)); err != nil {
			return err
		}
	}
	return nil
}
