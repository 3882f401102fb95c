package shell

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func alive(pid int) bool {
	_, ok := processes()[pid]
	return ok
}

func pidIn(t *testing.T, path string) int {
	t.Helper()
	var pid int
	eventually(t, path+" holds a pid", func() bool {
		pid, _ = strconv.Atoi(strings.TrimSpace(contents(path)))
		return pid > 0
	})
	return pid
}

func TestStoppingSparesEarlierJobs(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	run(t, s, "sleep 60 & echo $! >earlier; (sleep 60 >/dev/null 2>&1 & echo $! >quiet)")
	command := "sleep 60 & echo $! >child; (sleep 60 & echo $! >orphan); (trap '' TERM; sleep 60 & echo $! >deaf); "
	stopped := []string{"child", "orphan", "deaf"}
	if runtime.GOOS == "linux" {
		command += "(setsid sleep 60 & echo $! >escaped); "
		stopped = append(stopped, "escaped")
	}
	interrupt(t, s, command+"echo ready; wait")
	for _, name := range stopped {
		if alive(pidIn(t, s.Dir()+"/"+name)) {
			t.Errorf("%s survived", name)
		}
	}
	earlier, quiet := pidIn(t, s.Dir()+"/earlier"), pidIn(t, s.Dir()+"/quiet")
	expect(t, s, "echo next", "next")
	if !alive(earlier) || !alive(quiet) {
		t.Error("an earlier job was stopped")
	}
	_ = s.Close()
	if alive(earlier) || alive(quiet) {
		t.Error("a job survived Close")
	}
}

func TestJobs(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	start := func(command string, detach bool) Job {
		job, err := s.Start(command, detach)
		if err != nil {
			t.Fatal(err)
		}
		return job
	}
	first := start("echo $GIVEN $PAGER", false)
	run(t, s, setState)
	short := start(showState+"; cat; exit 7", false)
	eventually(t, "the jobs have the shell's state", func() bool {
		return contents(first.Log) == "yes cat\n[exit code: 0]\n" && contents(short.Log) == wantState+"\n[exit code: 7]\n"
	})

	stopped := start("echo up; sleep 60", false)
	eventually(t, "the job is up", func() bool { return contents(stopped.Log) != "" })
	_, how, _ := strings.Cut(stopped.String(), "stop it:")
	expect(t, s, how, "(no output)")
	eventually(t, "the job stops as told", func() bool { return !alive(stopped.PID) })

	background, detached := start("sleep 60", false), start("sleep 60", true)
	defer func() { _ = unix.Kill(-detached.PID, unix.SIGKILL) }()
	_ = s.Close()
	if alive(background.PID) || !alive(detached.PID) {
		t.Errorf("after Close: background alive %v, detached alive %v", alive(background.PID), alive(detached.PID))
	}
}

func TestEverythingEndsWithAKilledOwner(t *testing.T) {
	if dir := os.Getenv("SHELL_TEST_OWNER"); dir != "" {
		s := New(options(dir))
		_, _ = s.Start("echo $$ >job; sleep 60", false)
		_, _ = s.Run(context.Background(), "echo $$ >shell; sh -c 'echo $$ >command; exec sleep 60'", 0, nil)
		return
	}
	t.Parallel()
	dir := t.TempDir()
	owner := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	owner.Env = []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + dir, "SHELL_TEST_OWNER=" + dir}
	if err := owner.Start(); err != nil {
		t.Fatal(err)
	}
	started := []int{pidIn(t, dir+"/job"), pidIn(t, dir+"/shell"), pidIn(t, dir+"/command")}
	_ = owner.Process.Kill()
	_ = owner.Wait()
	for _, pid := range started {
		eventually(t, "the process has ended", func() bool { return !alive(pid) })
	}
}
