//go:build integration && linux

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"rein/internal/testenv/model"
)

// A conversation is a running client whose model is the test.
type conversation struct {
	client
	desk     *desk
	requests chan model.Request
	replies  chan model.Reply
	ended    chan struct{}
	output   bytes.Buffer // read it, and err, only once ended
	err      error
	// heard is the last request, and news the text that the one before did not have.
	heard model.Request
	news  string
}

// start runs a client up to its first request. With no options, only rein limits it.
func (d *desk) start(c client, options ...string) *conversation {
	d.t.Helper()
	if len(options) == 0 {
		options = c.unlimited
	}
	v := d.converse(c)
	ctx, cancel := context.WithTimeout(d.t.Context(), 4*time.Minute)
	cmd := exec.CommandContext(ctx, filepath.Join(d.bin, c.name), c.headless...)
	cmd.Args, cmd.Dir, cmd.Env = append(cmd.Args, options...), d.Dir, d.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader("Do the task."), &v.output, &v.output
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 20*time.Second
	go func() {
		defer close(v.ended)
		v.err = cmd.Run()
	}()
	d.t.Cleanup(func() { cancel(); <-v.ended })
	v.expectRequest()
	return v
}

// converse makes the test the model of a client.
func (d *desk) converse(c client) *conversation {
	v := &conversation{client: c, desk: d, requests: make(chan model.Request), replies: make(chan model.Reply), ended: make(chan struct{})}
	d.models[c.name].Play(func(r model.Request) (reply model.Reply) {
		select {
		case v.requests <- r:
		case <-v.ended:
		}
		select {
		case reply = <-v.replies:
		case <-v.ended:
		}
		return reply
	})
	return v
}

// listen waits for the next request, and reports false if the client exits first.
func (v *conversation) listen() bool {
	select {
	case r := <-v.requests:
		same := 0
		for same < min(len(r.Text), len(v.heard.Text)) && r.Text[same] == v.heard.Text[same] {
			same++
		}
		v.heard, v.news = r, r.Text[same:]
		return true
	case <-v.ended:
		return false
	}
}

func (v *conversation) expectRequest() {
	v.desk.t.Helper()
	if !v.listen() {
		v.desk.t.Fatalf("%s ended early (%v):\n%s", v.name, v.err, &v.output)
	}
}

func (v *conversation) send(r model.Reply) {
	select {
	case v.replies <- r:
	case <-v.ended:
	}
}

// reply answers as the model, and returns all that the model is told next.
func (v *conversation) reply(r model.Reply) string {
	v.desk.t.Helper()
	v.send(r)
	v.expectRequest()
	return v.news
}

// run has the client run a command, which must exit with that code.
func (v *conversation) run(code int, command string) string {
	v.desk.t.Helper()
	told := v.reply(v.shell(command + `; echo "[exit $?]"`))
	has(v.desk.t, told, fmt.Sprintf("[exit %d]", code))
	return told
}

// end finishes the model's turn, after which the client must exit.
func (v *conversation) end() {
	v.desk.t.Helper()
	if v.send(model.Say("That is all.")); v.listen() {
		v.desk.t.Fatalf("%s goes on:\n%s", v.name, v.news)
	}
	if v.err != nil {
		v.desk.t.Fatalf("%s: %v\n%s", v.name, v.err, &v.output)
	}
}

// leave ends the session, whatever the agent is reminded of. A client that had to be interrupted could take long to exit.
func (v *conversation) leave() {
	for v.send(model.Say("That is all.")); v.listen(); {
		v.send(model.Say("That is all."))
	}
}
