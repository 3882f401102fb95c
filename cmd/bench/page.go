package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"rein/internal/testenv/chromium"
)

// A page is what a contender serves. Its turn lasts from the command's start until a browser, which is running already, shows it.
type page struct {
	shows string // JavaScript that is true once a line of the diff is on the screen
	// frames, if set, then runs, and its result in milliseconds is the turn's time.
	frames string
}

// slowFrame scrolls by the given pixels in each of 600 frames, and gives the time that 19 frames in 20 stay under.
const slowFrame = `(async () => {
	const frame = () => new Promise(requestAnimationFrame), scroller = document.querySelector("#scroller"), times = [];
	for (let last = await frame(); times.length < 600; last += times.at(-1)) {
		scroller.scrollTop += %d;
		times.push(await frame() - last);
	}
	return times.sort((a, b) => a - b)[570];
})()`

// pageRows time the review page against difit's.
func pageRows() (all []row) {
	const (
		write = `mkdir night; for n in $(seq %d); do seq %d | ` +
			`sed "s/.*/var value& = compute(\"file $n\", &) \/\/ a line/" >night/$n.go; done; ` +
			"git add night; git commit -qm Night"
		open = "rein review open --no-browser main..HEAD"
	)
	rein := page{shows: `document.querySelector(".added .code:not(.loading)")`}
	difit := page{shows: `document.querySelector("table tr td:last-child")`}
	all = []row{{
		name:  "review open, first diff of 20 files and 1000 lines",
		shape: sizes[0].of(1), needs: "difit", setUp: fmt.Sprintf(write, 20, 50), rounds: 5, target: 0.5,
		rein: contender{command: open, page: &rein},
		peer: contender{name: "difit", command: "difit HEAD main --no-open --host 127.0.0.1 --mode inline", page: &difit},
	}, { // difit's turns at this size would take many minutes
		name:  "review open, first diff of 1000 files and 100000 lines",
		shape: sizes[0].of(1), needs: "chromium", setUp: fmt.Sprintf(write, 1000, 100), rounds: 5,
		rein: contender{command: open, page: &rein},
		peer: contender{name: "git diff", command: "git diff main..HEAD"},
	}}
	for _, pixels := range []int{100, 3400} { // a fast wheel, and the whole change in ten seconds
		all = append(all, row{
			name:  fmt.Sprintf("review open, a slow frame at %d pixels a frame", pixels),
			shape: sizes[0].of(1), needs: "chromium", setUp: fmt.Sprintf(write, 1000, 100), rounds: 1, memory: true,
			rein: contender{command: open, page: &page{rein.shows, fmt.Sprintf(slowFrame, pixels)}},
			peer: contender{name: "standing still", command: open, page: &page{rein.shows, fmt.Sprintf(slowFrame, 0)}},
		})
	}
	return all
}

// timePage runs one turn in a browser of its own, and returns the server's peak memory too.
func (l *lab) timePage(cmd *exec.Cmd, p page) (c cost, peak int64, err error) {
	profile, err := os.MkdirTemp(l.root, "profile")
	if err != nil {
		return c, 0, err
	}
	browser, err := chromium.Start(profile, l.env)
	if err != nil {
		return c, 0, err
	}
	defer browser.Close()
	tab, err := browser.NewTab()
	if err == nil {
		_, err = tab.Call("Emulation.setDeviceMetricsOverride", `{"width":1440,"height":900,"deviceScaleFactor":1,"mobile":false}`)
	}
	if err == nil {
		err = tab.Load(l.model) // its network service starts with the first request
	}
	out, pipeErr := cmd.StdoutPipe()
	if err := errors.Join(err, pipeErr); err != nil {
		return c, 0, err
	}
	// Unless its input is a terminal, difit reads a diff there.
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		return c, 0, err
	}
	defer func() { _ = terminal.Close() }()
	cmd.Stdin = terminal
	time.Sleep(2 * time.Second) // for the browser to finish starting
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return c, 0, err
	}
	c.wall, err = p.show(tab, out, start)
	peak = peakSoFar(cmd.Process.Pid)
	_ = cmd.Process.Signal(syscall.SIGTERM)
	_ = cmd.Wait()
	c.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return c, peak, err
}

func (p page) show(tab chromium.Tab, out io.Reader, start time.Time) (time.Duration, error) {
	address, url := regexp.MustCompile(`http://\S+`), ""
	for lines := bufio.NewScanner(out); url == ""; url = address.FindString(lines.Text()) {
		if !lines.Scan() {
			return 0, errors.New("the command printed no address")
		}
	}
	if err := tab.Load(url); err != nil {
		return 0, err
	}
	if err := tab.Until(p.shows); err != nil || p.frames == "" {
		return time.Since(start), err
	}
	millis, err := tab.Eval(p.frames)
	if err != nil {
		return 0, err
	}
	return time.ParseDuration(millis + "ms")
}

// peakSoFar is 0 where the system does not say.
func peakSoFar(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	found := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if found == nil {
		return 0
	}
	kilobytes, _ := strconv.ParseInt(string(found[1]), 10, 64)
	return kilobytes * 1024
}
