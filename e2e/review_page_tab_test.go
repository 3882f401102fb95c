//go:build integration && linux

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"rein/internal/testenv"
	"rein/internal/testenv/chromium"
)

// A reviewTab is the review page in Chromium, used through real keys and clicks.
type reviewTab struct {
	chromium.Tab
	t       *testing.T
	browser *chromium.Browser
}

// newReviewTab starts a browser, in which no page may throw, break its content policy or ask another host for anything.
func newReviewTab(t *testing.T, env []string) reviewTab {
	b, err := chromium.Start(t.TempDir(), testenv.Tool(t, "chromium").Apply(env))
	must(t, err)
	t.Cleanup(func() {
		b.Close()
		for _, line := range b.Console {
			if !strings.Contains(line, `"source":"network"`) { // a refusal, or a server that has ended
				t.Error("the console has: ", line)
			}
		}
		for _, url := range b.Requests {
			if !strings.HasPrefix(url, "http://127.0.0.1:") && !strings.HasPrefix(url, "data:") {
				t.Error("the page asked for ", url)
			}
		}
	})
	return reviewTab{t: t, browser: b}.another()
}

func (p reviewTab) another() reviewTab {
	tab, err := p.browser.NewTab("Network", "Log", "Runtime")
	must(p.t, err)
	p.Tab = tab
	p.resize(1360, 900)
	return p
}

func (p reviewTab) call(method, params string, args ...any) chromium.Result {
	p.t.Helper()
	r, err := p.Call(method, fmt.Sprintf(params, args...))
	must(p.t, err)
	return r
}

func (p reviewTab) resize(width, height int) {
	p.call("Emulation.setDeviceMetricsOverride", `{"width":%d,"height":%d,"deviceScaleFactor":1,"mobile":false}`, width, height)
}

// open goes to an address or, with none, reloads.
func (p reviewTab) open(url string) {
	p.t.Helper()
	must(p.t, p.Load(url))
	p.until(`document.body.ariaBusy === "false" && !document.querySelector(".code.loading")`)
}

func (p reviewTab) until(expression string) {
	p.t.Helper()
	must(p.t, p.Until(expression))
}

// element is JavaScript for the first element that matches a selector and holds some text.
func element(selector, text string) string {
	const find = `[...document.querySelectorAll(%s)].find(e => e.checkVisibility() && (e.value || e.textContent).includes?.(%s))`
	return fmt.Sprintf(find, chromium.Quote(selector), chromium.Quote(text))
}

// sees waits for each text to be in some element that matches.
func (p reviewTab) sees(selector string, texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		p.until(element(selector, text))
	}
}

// shows waits until the elements that match have exactly these texts.
func (p reviewTab) shows(selector string, texts ...string) {
	p.t.Helper()
	const all = `[...document.querySelectorAll(%s)].map(e => e.textContent).join("\n") === %s`
	p.until(fmt.Sprintf(all, chromium.Quote(selector), chromium.Quote(strings.Join(texts, "\n"))))
}

// press takes keys by their names, which may start with "Ctrl+".
func (p reviewTab) press(keys ...string) {
	p.t.Helper()
	for _, key := range keys {
		name, hasControl := strings.CutPrefix(key, "Ctrl+")
		modifiers, code, text := 0, map[string]int{"Enter": 13, "Escape": 27}[name], ""
		if hasControl {
			modifiers = 2
		} else if name == "Enter" {
			text = "\r"
		}
		for _, kind := range []string{"keyDown", "keyUp"} {
			const event = `{"type":%q,"key":%q,"modifiers":%d,"windowsVirtualKeyCode":%d,"text":%q}`
			p.call("Input.dispatchKeyEvent", event, kind, name, modifiers, code, text)
		}
	}
}

func (p reviewTab) write(text string) {
	p.t.Helper()
	p.until(`document.activeElement.matches("textarea, input")`)
	p.call("Input.insertText", `{"text":%s}`, chromium.Quote(text))
}

func (p reviewTab) mouse(kind, element string) {
	p.t.Helper()
	p.until(element)
	box, err := p.Eval(`{ const e = ` + element + `; e.scrollIntoView({block: "nearest"}); e.getBoundingClientRect().toJSON() }`)
	must(p.t, err)
	var r struct{ X, Y, Width, Height float64 }
	must(p.t, json.Unmarshal([]byte(box), &r))
	p.call("Input.dispatchMouseEvent", `{"type":%q,"x":%f,"y":%f,"button":"left","clickCount":1}`, kind, r.X+r.Width/2, r.Y+r.Height/2)
}

func (p reviewTab) click(selector, text string) {
	p.t.Helper()
	p.drag(element(selector, text), element(selector, text))
}

func (p reviewTab) drag(from, to string) {
	p.t.Helper()
	p.mouse("mousePressed", from)
	p.mouse("mouseMoved", to)
	p.mouse("mouseReleased", to)
}

// numberOf is JavaScript for the number beside a line.
func numberOf(code string) string { return element(".code", code) + "?.previousSibling" }

// goTo finds a file or a changed line, as a person would.
func (p reviewTab) goTo(text string) {
	p.t.Helper()
	p.press("/")
	p.write(text)
	p.sees(".results .current", text)
	p.press("Enter")
}
