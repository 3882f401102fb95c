package browser

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"rein/internal/redact"
)

// A store is where a browser keeps an item.
type store string

const (
	cookie  store = "cookie"
	storage store = "storage"
	header  store = "header"
)

// An Item is one piece of sign-in state.
type Item struct {
	Origin   string    `json:"origin"`
	Store    store     `json:"store"`
	Name     string    `json:"name"`
	Value    string    `json:"value"`
	Path     string    `json:"path,omitempty"`
	HTTPOnly bool      `json:"http_only,omitzero"` // also where that is not known
	Expires  time.Time `json:"expires"`
}

// toolState is what the tools share: a request's arguments, one cookie, or Playwright's storage state.
type toolState struct {
	jsonCookie `json:",inline"`
	Token      string            `json:"token"`
	Headers    map[string]string `json:"headers"`
	Cookies    []jsonCookie      `json:"cookies"`
	Origins    []struct {
		Origin string       `json:"origin"`
		Local  []jsonCookie `json:"localStorage"`
	} `json:"origins"`
}

type jsonCookie struct {
	Name     string  `json:"name"`
	Value    string  `json:"value"`
	Domain   string  `json:"domain"`
	Path     string  `json:"path"`
	Expires  float64 `json:"expires"`
	HTTPOnly bool    `json:"httpOnly"`
	Secure   bool    `json:"secure"`
}

// SignIns returns the sign-in state in a call and its result. A cookie is taken for the origin
// that the browser is at, if it would be sent there, and never for the whole domain that it names.
func (c Call) SignIns(result, at string) (items []Item) {
	var given toolState
	if json.Unmarshal([]byte(c.input), &given) != nil {
		given = toolState{}
	}
	if origin := originOf(c.address()); origin != "" {
		items = given.ofRequest(origin)
	}
	cookies := given.Cookies
	if c.tool == "browser_cookie_set" {
		cookies = append(cookies, given.jsonCookie)
	}
	switch script := c.arg(scriptKeys); {
	case oneOf("browser_cookie_list browser_cookie_get", c.tool):
		cookies = append(cookies, listedCookies(resultSection(result))...)
	case c.says("run") && containsOne(script, ".storageState() .cookies()"):
		var shown toolState
		if data := []byte(resultSection(result)); json.Unmarshal(data, &shown) != nil {
			_ = json.Unmarshal(data, &shown.Cookies)
		}
		cookies = append(cookies, shown.Cookies...)
		for _, o := range shown.Origins {
			for _, entry := range o.Local {
				items = append(items, Item{Origin: originOf(o.Origin), Store: storage, Name: entry.Name, Value: entry.Value})
			}
		}
	}
	for _, k := range cookies {
		domain, host := strings.ToLower(k.Domain), hostOf(at)
		if (domain == host || strings.HasPrefix(domain, ".") && strings.HasSuffix("."+host, domain)) && (!k.Secure || strings.HasPrefix(at, "https:")) {
			item := Item{Origin: at, Store: cookie, Name: k.Name, Value: k.Value, Path: k.Path, HTTPOnly: k.HTTPOnly}
			if k.Expires > 0 {
				item.Expires = time.Unix(int64(min(k.Expires, 1e11)), 0)
			}
			items = append(items, item)
		}
	}
	return slices.DeleteFunc(items, func(i Item) bool {
		return i.Origin == "" || i.Name == "" || i.Store != storage && strings.ContainsAny(i.Name+i.Value+i.Path, "\r\n\x00") ||
			i.Store == cookie && strings.Contains(i.Name+i.Value+i.Path, ";")
	})
}

func (s toolState) ofRequest(origin string) (items []Item) {
	if s.Token != "" {
		items = append(items, Item{Origin: origin, Store: header, Name: "Authorization", Value: "Bearer " + s.Token})
	}
	for name, value := range s.Headers {
		switch strings.ToLower(name) {
		case "authorization":
			items = append(items, Item{Origin: origin, Store: header, Name: "Authorization", Value: value})
		case "cookie":
			for pair := range strings.SplitSeq(value, ";") {
				name, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
				items = append(items, Item{Origin: origin, Store: cookie, Name: name, Value: value, HTTPOnly: true})
			}
		}
	}
	return items
}

// resultSection returns the part of Playwright's answer that holds what was asked for.
func resultSection(result string) string {
	all, _ := leaves(result)
	for _, l := range append(all, leaf{text: result}) {
		if section, ok := strings.CutPrefix(l.text, "### Result\n"); ok {
			section, _, _ = strings.Cut(section, "\n### ")
			return section
		}
	}
	return ""
}

// listedCookies reads lines of the form NAME=VALUE (domain: D, path: P, …).
func listedCookies(list string) (cookies []jsonCookie) {
	for line := range strings.Lines(list) {
		if i := strings.LastIndex(line, " (domain: "); i > 0 {
			k := jsonCookie{HTTPOnly: !strings.Contains(line[i:], "httpOnly: false"), Secure: strings.Contains(line[i:], "secure: true")}
			k.Name, k.Value, _ = strings.Cut(line[:i], "=")
			domain, rest, _ := strings.Cut(strings.TrimRight(line[i+len(" (domain: "):], ")\r\n"), ", path: ")
			k.Domain = domain
			k.Path, _, _ = strings.Cut(rest, ", ")
			cookies = append(cookies, k)
		}
	}
	return cookies
}

// Destination returns the origin whose state the call could be given, or "". Only tools that
// keep that state to one origin, and do not repeat their input in their result, have one.
func (c Call) Destination() string {
	var input struct {
		URL string `json:"url"`
	}
	if !oneOf("navigate_page playwright_get playwright_post playwright_put playwright_patch playwright_delete", c.tool) || json.Unmarshal([]byte(c.input), &input) != nil {
		return ""
	}
	return originOf(input.URL)
}

// With returns the call's input with the items that it lacks and can take, or "" if there are none.
func (c Call) With(items []Item) string {
	var input map[string]jsontext.Value
	var given toolState
	if json.Unmarshal([]byte(c.input), &input) != nil || json.Unmarshal([]byte(c.input), &given) != nil {
		return ""
	}
	origin := c.Destination()
	items = slices.DeleteFunc(slices.Clone(items), func(i Item) bool { return i.Origin != origin })
	if c.tool == "navigate_page" {
		script := initScript(origin, items)
		if script == "" || input["initScript"] != nil {
			return ""
		}
		input["initScript"], _ = json.Marshal(script)
	} else {
		headers := requestHeaders(c.address(), items)
		if len(headers) == 0 || len(given.ofRequest(origin)) > 0 {
			return ""
		}
		maps.Copy(headers, given.Headers)
		input["headers"], _ = json.Marshal(headers, json.Deterministic(true))
	}
	data, _ := json.Marshal(input, json.Deterministic(true))
	return string(data)
}

func requestHeaders(address string, items []Item) map[string]string {
	headers := map[string]string{}
	u, err := url.Parse(address)
	if err != nil {
		return nil
	}
	var cookies []string
	for _, i := range items {
		switch {
		case i.Store == header:
			headers[i.Name] = i.Value
		case i.Store == cookie && strings.HasPrefix(u.Path+"/", strings.TrimSuffix(i.Path, "/")+"/"):
			cookies = append(cookies, i.Name+"="+i.Value)
		}
	}
	if len(cookies) > 0 {
		headers["Cookie"] = strings.Join(cookies, "; ")
	}
	return headers
}

// initScript checks the origin again in the page, since a redirect or a frame runs it too.
func initScript(origin string, items []Item) string {
	quote := func(s string) []byte { quoted, _ := jsontext.AppendQuote(nil, s); return quoted }
	secure := ""
	if strings.HasPrefix(origin, "https:") {
		secure = "; Secure"
	}
	var b strings.Builder
	for _, i := range items {
		switch {
		case i.Store == storage:
			fmt.Fprintf(&b, "if (localStorage.getItem(%s) === null) localStorage.setItem(%[1]s, %s); ", quote(i.Name), quote(i.Value))
		case i.Store == cookie && !i.HTTPOnly:
			fmt.Fprintf(&b, `if (!("; " + document.cookie).includes(%s)) document.cookie = %s; `,
				quote("; "+i.Name+"="), quote(i.Name+"="+i.Value+"; Path="+cmp.Or(i.Path, "/")+"; SameSite=Lax"+secure))
		}
	}
	if b.Len() == 0 {
		return ""
	}
	return fmt.Sprintf("if (location.origin === %s) { %s}", quote(origin), b.String())
}

// Concealed returns the input as it may be logged: what the call aims at, and nothing that it
// types or sends. A digest of the whole follows, so that an approval fits no other call.
func (c Call) Concealed() string {
	var b strings.Builder
	for _, a := range c.args {
		text := redact.Mark
		switch isScript := oneOf(scriptKeys, a.key); {
		case oneOf("url targetUrl", a.key):
			text = pageOf(a.text)
		case oneOf("element name selector target ref uid kind type domain tabId targetId pageId", a.key), a.key == "action" && !strings.Contains(a.text, " "),
			isScript && !containsOne(strings.ToLower(a.text), "cookie storage authorization header token value fill( type("):
			text = a.text
		}
		fmt.Fprintf(&b, "%s=%q ", a.key, text)
	}
	return fmt.Sprintf("%s(%.16x)", b.String(), sha256.Sum256([]byte(c.input)))
}
