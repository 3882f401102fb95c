package browser

import (
	"cmp"
	"strings"
)

// A View is what a call's result shows of the page.
type View struct {
	Challenge Challenge
	// File holds the page's snapshot, where the result only links to it.
	File string

	page  string
	whole bool // it would show a challenge if there were one
}

// maxEncodings is how many times over a text may be wrapped in JSON.
const maxEncodings = 3

type reader struct {
	View
	markup      bool // the call asked for HTML, so tags are not a page's text about them
	titled      bool
	partial     bool // the snapshot holds only what has changed
	asksForCode bool // a heading has announced a second factor
	turnstile   bool // its frame is open, and has not reported success
}

// View reads the parts of the call's result, as JSON or plain text, in time linear in its size.
func (c Call) View(parts ...string) View {
	if c.says("console network cookie") {
		return View{}
	}
	script := c.arg(scriptKeys + " text")
	r := reader{markup: c.says("html") || c.says(scripting) && containsOne(script, "outerHTML innerHTML .content(")}
	for _, part := range parts {
		r.text(part, 0)
	}
	if r.turnstile {
		r.found(Captcha)
	}
	if r.partial || c.says("find") || c.says("snapshot read html") && c.arg("target ref ref_id selector depth frame limit maxChars filter") != "" {
		r.whole = false
	}
	return r.View
}

func (r *reader) found(c Challenge) { r.Challenge = cmp.Or(r.Challenge, c) }

func (r *reader) text(text string, depth int) {
	if r.json(text, depth) {
		return
	}
	if r.markup {
		r.tags(text)
	}
	echo := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "##") {
			echo = line == "### Ran Playwright code"
		}
		if !echo && (!r.markup || !strings.HasPrefix(line, `"`) || !r.json(line, depth)) {
			r.line(line)
		}
	}
}

func (r *reader) json(text string, depth int) bool {
	if text = strings.TrimSpace(text); depth > maxEncodings || strings.IndexAny(text[:min(len(text), 1)], `{["`) != 0 {
		return false
	}
	all, ok := leaves(text)
	if !ok {
		return false
	}
	role := ""
	for i, l := range all {
		switch l.key {
		case "data", "type", "mimeType":
		case "url":
			r.at(l.text)
		case "title":
			r.title(l.text)
		case "role":
			role = l.text
		case "name":
			checked := i+1 < len(all) && all[i+1] == leaf{"checked", "true"}
			r.node(strings.ToLower(role), l.text, checked)
			role = ""
		default:
			r.text(l.text, depth+1)
		}
	}
	return true
}

// at and title take the first that a result gives, as later ones are its links' and frames'.
func (r *reader) at(address string) {
	if r.page != "" {
		return
	}
	switch r.page = pageOf(address); {
	case interstitialPage.matches(r.page[:min(len(r.page), maxName)]):
		r.found(Interstitial)
	case factorPage.matches(r.page):
		r.found(SecondFactor)
	}
}

func (r *reader) title(title string) {
	if !r.titled && interstitialTitle.matches(title) {
		r.found(Interstitial)
	}
	r.titled = true
}

// line reads a header, or a node of an accessibility tree: [- |uid=N ]ROLE "NAME" STATE.
func (r *reader) line(line string) {
	line, listed := strings.CutPrefix(line, "- ")
	line, changed := strings.CutPrefix(line, "<changed> ")
	r.partial = r.partial || changed || strings.HasSuffix(line, "[unchanged]")
	switch label, value, _ := strings.Cut(line, ": "); {
	case label == "Page URL" || label == "URL":
		r.at(value)
		return
	case label == "Page Title" || label == "Title":
		r.title(value)
		return
	case strings.HasPrefix(line, "[Snapshot]("):
		r.File = strings.TrimSuffix(strings.TrimPrefix(line, "[Snapshot]("), ")")
		return
	case label != "" && strings.Trim(label, "0123456789") == "" && strings.Contains(value, " [selected]"):
		value, _, _ = strings.Cut(value, " [selected]")
		if i := strings.LastIndex(value, " (http"); i >= 0 {
			r.title(value[:i])
			value = strings.TrimSuffix(value[i+2:], ")")
		}
		r.at(value)
		return
	case strings.HasPrefix(line, "uid="):
		_, line, listed = strings.Cut(line, " ")
	}
	if !listed && !strings.Contains(line, "[ref") {
		return
	}
	if strings.HasPrefix(line, "'") {
		line = strings.ReplaceAll(line[1:], "''", "'")
	}
	r.turnstile = r.turnstile && !strings.Contains(line, "Success!")
	r.whole = r.whole || strings.Contains(line, "[ref")
	role, rest, _ := strings.Cut(line, " ")
	if rest, named := strings.CutPrefix(rest, `"`); named {
		name, state, _ := strings.Cut(rest, `"`)
		r.node(strings.ToLower(role), name, containsOne(state, "[checked] checked=\"true\"") || strings.Contains(state+" ", " checked "))
		if _, address, ok := strings.Cut(state, `url="`); ok && role == "RootWebArea" {
			r.at(strings.TrimSuffix(address, `"`))
		}
	}
}

func (r *reader) node(role, name string, checked bool) {
	switch role {
	case "rootwebarea":
		r.whole = true
		r.title(name)
	case "heading":
		r.asksForCode = r.asksForCode || factorHeading.matches(name)
	case "checkbox":
		if !checked && humanBox.matches(name) {
			r.found(Captcha)
		}
	case "button":
		if containsOne(strings.ToLower(name), "hold challenge puzzle verify") && puzzleButton.matches(name) {
			r.found(Captcha)
		}
	case "iframe":
		r.turnstile = r.turnstile || name == "Widget containing a Cloudflare security challenge"
		if puzzleFrame.matches(name) {
			r.found(Captcha)
		}
	case "textbox", "spinbutton":
		switch {
		case captchaField.matches(name) && !aboutOne.matches(name):
			r.found(Captcha)
		case codeField.matches(name) && !aboutOne.matches(name), r.asksForCode && plainCode.matches(name):
			r.found(SecondFactor)
		}
	}
}
