package shell

import (
	"bufio"
	"errors"
	"os"
	"strconv"
	"strings"
	"time"
)

const (
	startLimit = 30 * time.Second
	// lastWords is how long reports are read after bash has ended. The pipe
	// itself may never end, for a subshell in the background holds it.
	lastWords = 100 * time.Millisecond
)

// A report is what bash says when a command is over.
type report struct {
	last  bool // bash is ending
	exit  int
	dir   string
	state state
}

// A bash is a session whose leader runs loopScript.
type bash struct {
	*session
	reports chan report // closed when there will be no more
}

func startBash(dir string, env []string, from state) (*bash, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s, err := startSession(launch{script: loopScript, dir: dir, env: env, reports: w})
	_ = w.Close()
	if err != nil {
		_ = r.Close()
		return nil, err
	}
	// There is room for a command's report and the last, so the reader never waits.
	b := &bash{session: s, reports: make(chan report, 2)}
	go b.read(r)
	go func() {
		<-s.exited
		_ = r.SetReadDeadline(time.Now().Add(lastWords))
	}()
	go b.send(from.script())
	select {
	case rep, ok := <-b.reports:
		if ok && !rep.last {
			return b, nil
		}
	case <-time.After(startLimit):
	}
	b.hangUp()
	s.release()
	return nil, errors.New("it did not become ready; the next command gets a fresh shell")
}

func (b *bash) read(pipe *os.File) {
	defer close(b.reports)
	defer func() { _ = pipe.Close() }()
	r := bufio.NewReaderSize(pipe, 32<<10)
	for {
		var fields [6]string
		for i := range fields {
			field, err := r.ReadString(0)
			if err != nil {
				return
			}
			fields[i] = field[:len(field)-1]
		}
		// A signal in the middle of a report starts another inside it.
		exit, err := strconv.Atoi(fields[1])
		if err != nil || fields[5] != "end" {
			return
		}
		b.reports <- report{last: fields[0] != "more", exit: exit, dir: strings.TrimSuffix(fields[2], "\n"), state: state{fields[3], fields[4]}}
	}
}

// hangUp makes sure that bash itself has ended. Its background jobs go on.
func (b *bash) hangUp() {
	_ = b.input.Close()
	_ = b.leader.Kill()
	<-b.exited
}
