package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A cost is what one run took, its child processes included.
type cost struct{ wall, cpu time.Duration }

func (c cost) less(floor cost) cost { return cost{c.wall - floor.wall, c.cpu - floor.cpu} }

func (c cost) plus(more cost) cost { return cost{c.wall + more.wall, c.cpu + more.cpu} }

func median(costs []cost) cost {
	var wall, cpu []time.Duration
	for _, c := range costs {
		wall, cpu = append(wall, c.wall), append(cpu, c.cpu)
	}
	slices.Sort(wall)
	slices.Sort(cpu)
	return cost{wall[len(wall)/2], cpu[len(cpu)/2]}
}

type result struct {
	rein, peer, floor cost
	peak              int64 // bytes
}

// measure lets the contenders take turns, with another one first in each round.
// The first round warms the caches and does not count.
func (l *lab) measure(r row) (m result, err error) {
	p, err := l.ready(r, r.shape)
	peers := p
	if err == nil && r.peerShape != nil {
		peers, err = l.ready(r, *r.peerShape)
	}
	if err != nil {
		return m, err
	}
	places := []*project{p, peers, p}
	contenders := []contender{r.rein, r.peer}
	if r.floor != nil {
		contenders = append(contenders, *r.floor)
	}
	costs := make([][]cost, len(contenders))
	for round := range r.rounds + 1 {
		for turn := range contenders {
			i := (round + turn) % len(contenders)
			c, err := l.time(places[i], contenders[i])
			if err != nil {
				return m, err
			}
			if round > 0 {
				costs[i] = append(costs[i], c)
			}
		}
	}
	m.rein, m.peer = median(costs[0]), median(costs[1])
	if r.floor != nil {
		m.floor = median(costs[2])
	}
	if r.measuresMemory() {
		m.peak, err = l.peak(p, r.rein)
	}
	return m, err
}

// ready brings a project into the state that the row starts from.
func (l *lab) ready(r row, s shape) (*project, error) {
	p, err := l.project(s)
	if err != nil || r.reuses && p.setUp == r.setUp {
		return p, err
	}
	if p.setUp = ""; r.reuses {
		p.setUp = r.setUp
	}
	if _, err := l.sh(p.clone, startOver+r.setUp); err != nil || r.fill == nil {
		return p, err
	}
	return p, r.fill(l, p.clone)
}

// prepare readies the project for one run of the contender, and returns its commands.
func (l *lab) prepare(p *project, c contender) (steps []*exec.Cmd, err error) {
	var printed string
	if c.before != "" {
		printed, err = l.sh(p.clone, c.before)
	}
	commands := strings.Replace(c.command, "$ARGUMENT", printed[strings.LastIndexByte(printed, '\n')+1:], 1)
	for command := range strings.SplitSeq(commands, " && ") {
		args := strings.Fields(command)
		cmd := exec.Command(filepath.Join(l.bin, args[0]), args[1:]...)
		cmd.Dir, cmd.Env = filepath.Join(p.clone, c.dir), slices.Concat(l.env, c.env)
		steps = append(steps, cmd)
	}
	return steps, err
}

// time returns the cost of one run of the contender.
func (l *lab) time(p *project, c contender) (total cost, err error) {
	steps, err := l.prepare(p, c)
	if err != nil {
		return cost{}, err
	}
	for _, cmd := range steps {
		took, err := l.timeStep(p, c, cmd)
		if err != nil {
			return cost{}, err
		}
		total = total.plus(took)
	}
	if c.signatures == 0 {
		return total, nil
	}
	took, err := timeSignatures(c.signatures)
	return total.plus(took), err
}

// timeStep fails unless the command ends as it should. Output goes to a file, as a
// pipe would add the cost of reading it.
func (l *lab) timeStep(p *project, c contender, cmd *exec.Cmd) (cost, error) {
	if c.page != nil {
		took, _, err := l.timePage(cmd, *c.page)
		return took, err
	}
	log, err := os.Create(filepath.Join(l.root, "output"))
	if err != nil {
		return cost{}, err
	}
	defer func() { _ = log.Close() }()
	cmd.Stdout, cmd.Stderr = log, log
	if c.stdin != "" {
		in, err := os.Open(filepath.Join(p.clone, c.stdin))
		if err != nil {
			return cost{}, err
		}
		defer func() { _ = in.Close() }()
		cmd.Stdin = in
	}
	start := time.Now()
	err = cmd.Run()
	wall, state := time.Since(start), cmd.ProcessState
	if state == nil {
		return cost{}, err
	}
	out, err := os.ReadFile(log.Name())
	if err == nil && (state.ExitCode() != c.exit || !bytes.Contains(out, []byte(c.says))) {
		err = fmt.Errorf("%s: want exit status %d and %q, got %s:\n%s", c.command, c.exit, c.says, state, out)
	}
	return cost{wall, state.UserTime() + state.SystemTime()}, err
}

const peakVerb = "peak-memory-of"

// peak runs the contender once more, under a new copy of this program: Linux
// counts a parent's peak as its child's, and this process has grown large.
func (l *lab) peak(p *project, c contender) (int64, error) {
	steps, err := l.prepare(p, c)
	if err != nil {
		return 0, err
	}
	cmd := steps[0] // only peers have more
	if c.page != nil {
		_, peak, err := l.timePage(cmd, *c.page)
		return peak, err
	}
	if cmd.Path, err = os.Executable(); err != nil {
		return 0, err
	}
	cmd.Args = append([]string{cmd.Path, peakVerb}, cmd.Args...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		return 0, fmt.Errorf("%s: %w\n%s", c.command, err, out)
	}
	return strconv.ParseInt(string(out), 10, 64)
}

func printPeak(args []string) error {
	cmd := exec.Command(args[0], args[1:]...)
	if err := cmd.Run(); cmd.ProcessState == nil { // the timed rounds have checked how it ends
		return err
	}
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	_, err := fmt.Print(peak)
	return err
}
