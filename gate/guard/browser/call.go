// Package browser follows an agent's browser tools. It tells the pages that are for a
// person, a CAPTCHA or a second factor, from pages that only speak of them, and it can
// keep sign-in state, encrypted, for the origin that it came from.
package browser

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// IsTool reports whether a tool drives a browser. It goes by the name alone.
func IsTool(name string) bool {
	rest, isMCP := strings.CutPrefix(name, "mcp__")
	server, tool, qualified := strings.Cut(rest, "__")
	if !isMCP && !qualified {
		return name == "browser"
	}
	return containsOne(strings.ToLower(server), "playwright puppeteer chrome browser stagehand") && !strings.Contains(server, "browserstack") ||
		strings.HasPrefix(tool, "browser") || strings.HasPrefix(tool, "puppeteer_") || strings.HasPrefix(tool, "playwright_") ||
		oneOf("take_snapshot navigate_page new_page evaluate_script", tool) || strings.Contains(server, "devtools") && oneOf("click fill fill_form press_key type_text drag", tool)
}

// A Call is one use of a browser tool.
type Call struct {
	server, tool, input string
	words               []string // of the tool's name, and of the action that it is given
	args                []leaf
}

// The words of a call, by what it does.
const (
	typing     = "type fill input"
	scripting  = "evaluate javascript run"
	acting     = typing + " " + scripting + " click clickcoords press key drag drop select upload down act agent"
	scriptKeys = "function script code fn expression"
)

// Parse reads a call. It returns false for a tool that is no browser's.
func Parse(name, input string) (Call, bool) {
	if !IsTool(name) {
		return Call{}, false
	}
	server, tool, _ := strings.Cut(strings.TrimPrefix(name, "mcp__"), "__")
	c := Call{server: server, tool: tool, input: input, words: wordsOf(tool)}
	c.args, _ = leaves(input)
	for _, a := range c.args {
		if (oneOf("action kind", a.key) || a.key == "name" && tool == "browser_batch") && len(a.text) < 30 && !strings.Contains(a.text, " ") {
			c.words = append(c.words, wordsOf(a.text)...)
		}
	}
	return c, true
}

func (c Call) says(list string) bool {
	return slices.ContainsFunc(c.words, func(w string) bool { return oneOf(list, w) })
}

// arg returns the first argument that has one of the names.
func (c Call) arg(keys string) string {
	for _, a := range c.args {
		if oneOf(keys, a.key) && a.text != "" {
			return a.text
		}
	}
	return ""
}

func (c Call) tab() string { return c.arg("tabId targetId pageId") }

func (c Call) address() string { return c.arg("url targetUrl") }

// acts reports whether the call does something to the page, and does not only look at it or leave it.
func (c Call) acts() bool {
	if c.tool == "select_page" || c.says("tabs") && c.tool != "browser_batch" || oneOf("wait hover resize scrollIntoView close", c.arg("kind")) {
		return false
	}
	return c.says(acting)
}

// leavesPage reports whether, after the call, the browser no longer shows that page.
func (c Call) leavesPage(page string) bool {
	if c.says("navigate open new") && c.address() != "" {
		return pageOf(c.address()) != page
	}
	return c.says("close stop back forward") && !c.says("tracing trace video recording") || oneOf("back forward", c.arg("type"))
}

// A leaf is a string, number or truth value in JSON, with the name that it is under.
type leaf struct{ key, text string }

const maxLeaves = 1_000_000

// leaves reads JSON in one pass, up to maxLeaves. It returns false for anything else.
func leaves(data string) (all []leaf, ok bool) {
	d := jsontext.NewDecoder(strings.NewReader(data), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	key := ""
	for {
		token, err := d.ReadToken()
		if err != nil {
			return nil, false
		}
		switch in, n := d.StackIndex(d.StackDepth()); {
		case strings.ContainsRune("{}[]n", rune(token.Kind())):
		case in == '{' && n%2 == 1:
			key = token.String()
		default:
			all = append(all, leaf{key, token.String()})
		}
		if len(all) == maxLeaves {
			return all, true
		}
		if d.StackDepth() == 0 {
			return all, strings.TrimSpace(data[d.InputOffset():]) == ""
		}
	}
}

// originOf returns scheme://host[:port] as a browser spells it, or "" for what is no plain web address.
func originOf(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.User != nil || !oneOf("http https", u.Scheme) || u.Hostname() == "" || strings.Trim(u.Host, hostLetters) != "" {
		return ""
	}
	usual := ":443"
	if u.Scheme == "http" {
		usual = ":80"
	}
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usual)
}

const hostLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_:[]"

func hostOf(origin string) string {
	u, err := url.Parse(origin)
	if err != nil {
		return ""
	}
	return u.Hostname()
}

// pageOf drops the query and the fragment, which can hold a token.
func pageOf(address string) string {
	u, err := url.Parse(address)
	if err != nil || originOf(address) == "" {
		return ""
	}
	return originOf(address) + cmp.Or(u.EscapedPath(), "/")
}

func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '_' || r == '-' })
}

// oneOf reports whether a list, with spaces between its items, holds a word.
func oneOf(list, word string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}

func containsOne(text, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if strings.Contains(text, item) {
			return true
		}
	}
	return false
}
