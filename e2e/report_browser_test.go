//go:build integration && linux

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"rein/internal/testenv"
)

// A browser is one tab of a headless Chromium, driven through its debugging pipe.
type browser struct {
	t        *testing.T
	commands *os.File
	answers  *bufio.Reader
	session  string
	id       int
	loaded   bool
	requests []string
	console  []string
}

type browserMessage struct {
	ID     int
	Method string
	Params json.RawMessage
	Error  json.RawMessage
	Result struct {
		TargetID, SessionID string
		Result              struct{ Value json.RawMessage }
	}
}

func openBrowser(t *testing.T, env []string) *browser {
	env = testenv.Tool(t, "chromium").Apply(env)
	theirInput, commands, err := os.Pipe()
	must(t, err)
	answers, theirOutput, err := os.Pipe()
	must(t, err)
	cmd := exec.Command("chromium", "--headless", "--remote-debugging-pipe", "--user-data-dir="+t.TempDir(), "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	// Chromium's socket needs a shorter path than the test's own temporary folder may have.
	cmd.Env = slices.Concat(env, []string{"TMPDIR=/tmp"})
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{theirInput, theirOutput}, &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start())
	must(t, theirOutput.Close())
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	})
	must(t, answers.SetReadDeadline(time.Now().Add(3*time.Minute)))
	b := &browser{t: t, commands: commands, answers: bufio.NewReader(answers)}
	tab := b.call("Target.createTarget", `{"url":"about:blank"}`).Result.TargetID
	b.session = b.call("Target.attachToTarget", `{"flatten":true,"targetId":"`+tab+`"}`).Result.SessionID
	for _, domain := range []string{"Page", "Network", "Log", "Runtime"} {
		b.call(domain+".enable", "{}")
	}
	return b
}

func (b *browser) read() (m browserMessage) {
	data, err := b.answers.ReadBytes(0)
	must(b.t, err)
	must(b.t, json.Unmarshal(data[:len(data)-1], &m))
	switch m.Method {
	case "Page.loadEventFired":
		b.loaded = true
	case "Network.requestWillBeSent":
		var sent struct{ Request struct{ URL string } }
		must(b.t, json.Unmarshal(m.Params, &sent))
		b.requests = append(b.requests, sent.Request.URL)
	case "Log.entryAdded", "Runtime.exceptionThrown", "Runtime.consoleAPICalled":
		b.console = append(b.console, string(m.Params))
	}
	return m
}

func (b *browser) call(method, params string) browserMessage {
	b.id++
	_, err := fmt.Fprintf(b.commands, `{"id":%d,"sessionId":%q,"method":%q,"params":%s}`+"\x00", b.id, b.session, method, params)
	must(b.t, err)
	for {
		if m := b.read(); m.Error != nil {
			b.t.Fatalf("%s: %s", method, m.Error)
		} else if m.ID == b.id {
			return m
		}
	}
}

func (b *browser) load(url string) {
	b.loaded = false
	for b.call("Page.navigate", fmt.Sprintf(`{"url":%q}`, url)); !b.loaded; {
		b.read()
	}
}

func (b *browser) expect(expression, want string) {
	b.t.Helper()
	if got := string(b.call("Runtime.evaluate", fmt.Sprintf(`{"expression":%q}`, expression)).Result.Result.Value); got != want {
		b.t.Errorf("%s is %s, not %s", expression, got, want)
	}
}

func TestIntegrationReportInChromium(t *testing.T) {
	w := newWorkplace(t)
	w.Sh(`git commit -q --no-verify -m 'Café <img src=x onerror=alert(1)></script>'
		for i in $(seq 60); do echo $i >file; git add file; rein review approve; git commit -qm "Step $i"; done
		rein report HEAD -o ../report.html`)
	const visible = `[...document.querySelectorAll("#table tbody tr")].filter(row => row.offsetHeight).length`
	page, b := "file://"+filepath.Join(filepath.Dir(w.Dir), "report.html"), openBrowser(t, w.Env)
	b.load(page)
	b.expect(visible, "50")
	b.expect(`document.images.length`, "0")

	b.expect(`document.querySelector("#search").focus(); document.activeElement.id`, `"search"`)
	b.call("Input.insertText", `{"text":"CAFE <img"}`)
	b.expect(visible, "1")
	b.expect(`document.querySelector("#matches").value`, `"1 of 62"`)
	const choose = `document.querySelector("#search").value = ""; document.querySelector("#kind").value = %q;` +
		`document.querySelector("#kind").dispatchEvent(new Event("input", {bubbles: true})); document.querySelector("#matches").value`
	b.expect(fmt.Sprintf(choose, ".person"), `"61 of 62"`)
	b.expect(fmt.Sprintf(choose, ".rejected"), `"0 of 62"`)

	// On a phone, and without JavaScript.
	b.call("Emulation.setDeviceMetricsOverride", `{"width":360,"height":700,"deviceScaleFactor":1,"mobile":true}`)
	b.call("Emulation.setScriptExecutionDisabled", `{"value":true}`)
	b.load(page)
	b.expect(`document.querySelector("#filter").offsetHeight`, "0")
	b.expect(`document.querySelector("#all").click();`+visible, "62")
	b.expect(`document.documentElement.scrollWidth`, "360")

	if len(b.console) > 0 || !slices.Equal(b.requests, []string{page, page}) {
		t.Errorf("console: %v\nrequests: %v", b.console, b.requests)
	}
}
