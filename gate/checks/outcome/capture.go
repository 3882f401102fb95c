package outcome

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A Setup describes a command that runs tests.
type Setup struct {
	Root, Dir string   // the top of the tree, and the folder where the command runs
	Files     []string // of the tree, from its top
	Command   string
	Env       []string
	StateDir  string // a folder that outlasts the run
	// InsistsOnNames asks for names even where the tests could notice.
	InsistsOnNames bool
}

// A Capture gathers the names of one command's tests, from its output and from the reports that it writes.
type Capture struct {
	// Env is what the command must run with.
	Env []string

	setup       Setup
	temp        string
	since       unix.Timespec
	isGoVerbose bool
}

// NewCapture must be called just before the command starts: a report that is older is stale.
func NewCapture(ctx context.Context, setup Setup) (*Capture, error) {
	temp, err := os.MkdirTemp("", "rein-reports-")
	if err != nil {
		return nil, err
	}
	c := &Capture{Env: slices.Clone(setup.Env), setup: setup, temp: temp}
	c.set("REIN_JUNIT", c.junitFolder())
	c.askGo(ctx)
	if err := errors.Join(os.Mkdir(c.junitFolder(), 0o700), c.installHooks(), c.markStart()); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close removes the reports.
func (c *Capture) Close() { _ = os.RemoveAll(c.temp) }

// Reader returns a reader for the command's output, whose Report also covers the reports.
func (c *Capture) Reader() *Reader {
	return &Reader{capture: c, goText: goText{isAsked: c.isGoVerbose}}
}

func (c *Capture) junitFolder() string { return filepath.Join(c.temp, "junit") }

func (c *Capture) set(name, value string) {
	c.Env = append(slices.DeleteFunc(c.Env, func(v string) bool { return strings.HasPrefix(v, name+"=") }), name+"="+value)
}

// markStart waits for the clock that stamps files to tick, so that no earlier file bears the time of the start.
func (c *Capture) markStart() error {
	mark := filepath.Join(c.temp, "start")
	for first := (unix.Timespec{}); ; time.Sleep(time.Millisecond) {
		var stat unix.Stat_t
		if err := errors.Join(os.WriteFile(mark, []byte{0}, 0o600), unix.Stat(mark, &stat)); err != nil {
			return err
		}
		if first == (unix.Timespec{}) {
			first = stat.Mtim
		} else if stat.Mtim != first {
			c.since = stat.Mtim
			return nil
		}
	}
}

func (c *Capture) read() (found reports) {
	if c == nil {
		return found
	}
	var tests, bytes int
	each := func(files []string, read func(io.Reader) (roll, error)) {
		for _, name := range files {
			file, err := os.Open(name)
			if err != nil {
				found.isPartial = true
				continue
			}
			var r roll
			if tests < mostTests && bytes < mostBytes {
				r, err = read(io.LimitReader(file, largestReport))
			} else {
				r.isCut = true
			}
			_ = file.Close()
			tests, bytes, found.isPartial = tests+len(r.tests), bytes+r.bytes, found.isPartial || err != nil || r.isCut
		}
	}
	each(c.hookReports(), func(file io.Reader) (roll, error) {
		r, err := readHookReport(file)
		found.hooked = append(found.hooked, r)
		return r.roll, err
	})
	junit := append(freshXML(c.junitFolder(), "", nil, unix.Timespec{}), freshXML(c.setup.Root, "", c.setup.Files, c.since)...)
	isRead := map[string]bool{} // a copy of a report is the same report
	each(junit, func(file io.Reader) (roll, error) {
		content := sha256.New()
		r, err := readJUnit(io.TeeReader(file, content))
		if sum := string(content.Sum(nil)); len(r.tests) > 0 && !isRead[sum] {
			found.junit, isRead[sum] = append(found.junit, r), true
		}
		return r, err
	})
	return found
}

// relative takes the checkout's own path out of the list.
func (c *Capture) relative(list List) List {
	if c == nil {
		return list
	}
	fromTop := strings.NewReplacer("file://"+c.setup.Root+"/", "", c.setup.Root+"/", "", c.setup.Root, ".")
	for i, t := range list.Tests {
		list.Tests[i] = Test{fromTop.Replace(t.Group), fromTop.Replace(t.Name), t.Result, fromTop.Replace(t.Failure)}
	}
	return list
}

// isSilenceIdle reports whether the command has run no test if it names none.
//
// Told to name each test, go test says nothing only if none ran, as when a TestMain returns early; unittest only if a test
// ended its process; and a quiet Maven or Gradle if it was told to skip them. Behind a filter they may not have been heard.
func (c *Capture) isSilenceIdle() bool {
	if c == nil || strings.ContainsAny(c.setup.Command, "|>;&\n") {
		return false
	}
	command := c.setup.Command + " "
	has := func(texts ...string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(command, text) })
	}
	return has(" -m unittest ") ||
		(c.isGoVerbose && strings.HasPrefix(command, "go test ") && !has("v=false", " -c ")) ||
		(has("mvn") && has(" -DskipTests ", " -DskipTests=true ", " -Dmaven.test.skip ", " -Dmaven.test.skip=true ")) ||
		(has("gradle") && has(" -x test ", " --exclude-task test "))
}
