// Package chromium drives a headless Chromium through its debugging pipe, for tests and benchmarks.
package chromium

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// patience is how long one command may take, on a busy machine.
const patience = 2 * time.Minute

// A Browser is not safe for concurrent use.
type Browser struct {
	// Requests are the addresses that its tabs have asked for, and Console is what they have logged or thrown.
	Requests, Console []string

	cmd               *exec.Cmd
	commands, answers *os.File
	reader            *bufio.Reader
	id, loads         int
}

// Start runs the Chromium on PATH with a new profile in dir. It can reach only 127.0.0.1 and localhost.
func Start(dir string, env []string) (*Browser, error) {
	theirInput, commands, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	answers, theirOutput, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command("chromium", "--headless", "--remote-debugging-pipe", "--user-data-dir="+dir, "--disable-gpu", "--disable-quic",
		"--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	// Chromium's socket needs a shorter path than a test's own temporary folder may have.
	cmd.Env = slices.Concat(env, []string{"TMPDIR=/tmp"})
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{theirInput, theirOutput}, &syscall.SysProcAttr{Setpgid: true}
	if err := errors.Join(cmd.Start(), theirInput.Close(), theirOutput.Close()); err != nil {
		return nil, err
	}
	return &Browser{cmd: cmd, commands: commands, answers: answers, reader: bufio.NewReader(answers)}, nil
}

// Close ends the browser.
func (b *Browser) Close() {
	_ = syscall.Kill(-b.cmd.Process.Pid, syscall.SIGKILL)
	_ = errors.Join(b.cmd.Wait(), b.commands.Close(), b.answers.Close())
}

// A Result holds the fields of the answers that callers read.
type Result struct {
	TargetID, SessionID string
	Data                []byte
	Result              struct{ Value json.RawMessage }
	ExceptionDetails    json.RawMessage
}

type message struct {
	ID            int
	Method        string
	Params, Error json.RawMessage
	Result        Result
}

func (b *Browser) read() (m message, err error) {
	if err := b.answers.SetReadDeadline(time.Now().Add(patience)); err != nil {
		return m, err
	}
	data, err := b.reader.ReadBytes(0)
	if err != nil {
		return m, err
	}
	err = json.Unmarshal(data[:len(data)-1], &m)
	switch m.Method {
	case "Page.loadEventFired":
		b.loads++
	case "Network.requestWillBeSent":
		var sent struct{ Request struct{ URL string } }
		err = json.Unmarshal(m.Params, &sent)
		b.Requests = append(b.Requests, sent.Request.URL)
	case "Log.entryAdded", "Runtime.exceptionThrown", "Runtime.consoleAPICalled":
		b.Console = append(b.Console, string(m.Params))
	}
	return m, err
}

// A Tab is one page of a browser.
type Tab struct {
	browser *Browser
	session string
}

// NewTab opens a blank tab, and turns on the events of some domains of the protocol, such as "Network".
func (b *Browser) NewTab(domains ...string) (Tab, error) {
	t := Tab{browser: b}
	made, err := t.Call("Target.createTarget", `{"url":"about:blank"}`)
	if err != nil {
		return t, err
	}
	attached, err := t.Call("Target.attachToTarget", `{"flatten":true,"targetId":"`+made.TargetID+`"}`)
	t.session = attached.SessionID
	for _, domain := range append(domains, "Page") {
		if err == nil {
			_, err = t.Call(domain+".enable", "{}")
		}
	}
	return t, err
}

// Call sends a command of the debugging protocol, whose parameters are JSON.
func (t Tab) Call(method, params string) (Result, error) {
	b := t.browser
	b.id++
	_, err := fmt.Fprintf(b.commands, `{"id":%d,"sessionId":%q,"method":%q,"params":%s}`+"\x00", b.id, t.session, method, params)
	for err == nil {
		var m message
		if m, err = b.read(); m.Error != nil {
			err = errors.New(string(m.Error))
		} else if m.ID == b.id {
			return m.Result, err
		}
	}
	return Result{}, fmt.Errorf("%s: %w", method, err)
}

// Load goes to another page or, with no address, reloads this one.
func (t Tab) Load(url string) error {
	method, before := "Page.navigate", t.browser.loads
	if url == "" {
		method = "Page.reload"
	}
	_, err := t.Call(method, `{"url":`+Quote(url)+`}`)
	for err == nil && t.browser.loads == before {
		_, err = t.browser.read()
	}
	return err
}

// Eval returns the value of some JavaScript as JSON. It waits for a promise.
func (t Tab) Eval(script string) (string, error) {
	r, err := t.Call("Runtime.evaluate", `{"awaitPromise":true,"returnByValue":true,"expression":`+Quote(script)+`}`)
	if r.ExceptionDetails != nil {
		err = fmt.Errorf("%s: %s", script, r.ExceptionDetails)
	}
	return string(r.Result.Value), err
}

// Until returns once an expression is true, and the frame that shows it has been drawn.
func (t Tab) Until(expression string) error {
	_, err := t.Eval(`new Promise((resolve, reject) => {
		setTimeout(() => reject(new Error("never true; the page says: " + document.body.innerText.slice(0, 3000))), 60000);
		const look = () => ((` + expression + `) ? setTimeout(resolve) : requestAnimationFrame(look));
		requestAnimationFrame(look);
	})`)
	return err
}

// Quote writes a string as JSON, and so as JavaScript.
func Quote(s string) string {
	data, _ := json.Marshal(s) // no string fails
	return string(data)
}
