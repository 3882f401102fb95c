package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"rein/internal/text"
)

// An audit is what some runs of rein said about main's history, all of which was let in.
type audit struct {
	name       string
	setting    int
	unreviewed int // commits, over all the runs
	slowest    time.Duration
	processes  int // of git, in the run that started most
}

var unreviewed = regexp.MustCompile(`"state":\s*"(unreviewed|rejected|late)"`)

func (t *team) audit(rein string) ([]audit, error) {
	if err := t.publish(); err != nil {
		return nil, err
	}
	line, err := t.clone.git("rev-list", "--first-parent", "--reverse", mainRef).Line()
	if err != nil {
		return nil, err
	}
	// The cuts fall anywhere, so some split the commits of one landing.
	const ranges, length = 10, 15
	commits := strings.Fields(line)
	var parts [][]string
	for i := range ranges {
		from := i * (len(commits) - 1) / ranges
		parts = append(parts, []string{"verify", "--no-fetch", commits[from] + ".." + commits[min(from+length, len(commits)-1)]})
	}
	if err := t.clone.git("checkout", "--force", "main").Run(); err != nil {
		return nil, err
	}
	var audits []audit
	for setting, where := range [settings]place{atHand: t.clone, notAtHand: t.server} {
		for _, kind := range []struct {
			name string
			runs [][]string
		}{
			{"rein verify", [][]string{{"verify", "--no-fetch"}}},
			{"rein log -n 20", [][]string{{"log", "-n", "20"}}},
			{fmt.Sprintf("rein verify A..B, %d ranges of %d", ranges, length), parts},
		} {
			a := audit{name: kind.name, setting: setting}
			for _, args := range kind.runs {
				if err := a.add(where, rein, args); err != nil {
					return nil, err
				}
			}
			audits = append(audits, a)
		}
	}
	return audits, nil
}

// countingGit puts, in a folder for PATH, a git that adds a byte to the tally at each run.
func countingGit(dir string) (env []string, tally string, err error) {
	actual, err := exec.LookPath("git")
	if err != nil {
		return nil, "", err
	}
	tally = filepath.Join(dir, "tally")
	script := fmt.Sprintf("#!/bin/sh\necho >>%s\nexec %s \"$@\"\n", text.Shell(tally), text.Shell(actual))
	err = errors.Join(os.WriteFile(filepath.Join(dir, "git"), []byte(script), 0o700), os.WriteFile(tally, nil, 0o600))
	return []string{"PATH=" + dir}, tally, err
}

// add runs rein once.
func (a *audit) add(where place, rein string, args []string) error {
	env, tally, err := countingGit(filepath.Dir(where.dir))
	if err != nil {
		return err
	}
	cmd := exec.Command(rein, append(args, "--json")...)
	cmd.Dir, cmd.Env = where.dir, where.with(env...).env
	start := time.Now()
	out, err := cmd.Output()
	a.slowest = max(a.slowest, time.Since(start))
	found := len(unreviewed.FindAll(out, -1))
	if failure, ok := errors.AsType[*exec.ExitError](err); ok && found == 0 {
		return fmt.Errorf("rein %s: %w\n%s%s", strings.Join(args, " "), err, out, failure.Stderr)
	} else if err != nil && !ok {
		return err
	}
	a.unreviewed += found
	lines, err := os.ReadFile(tally)
	a.processes = max(a.processes, len(lines))
	return err
}
