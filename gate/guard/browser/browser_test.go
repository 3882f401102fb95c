package browser

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func call(tool, input string) Call {
	if tool != "browser" {
		tool = "mcp__" + tool
	}
	c, _ := Parse(tool, input)
	return c
}

func asContent(text string) string {
	quoted, _ := json.Marshal(text)
	return `{"content":[{"type":"text","text":` + string(quoted) + `}]}`
}

func TestTellsChallengesFromPagesAboutThem(t *testing.T) {
	for file, want := range map[string]bool{"challenges.txt": true, "ordinary.txt": false} {
		data, err := os.ReadFile(filepath.Join("testdata", file))
		if err != nil {
			t.Fatal(err)
		}
		cases := strings.Split(strings.TrimSpace(string(data)), "\n")[1:]
		for _, line := range cases {
			fields := strings.SplitN(line+" ", " | ", 3)
			c, result := call(fields[0], fields[1]), strings.ReplaceAll(fields[2], `\n`, "\n")
			for _, form := range []string{result, asContent(result), strings.ReplaceAll(result, "\n", "\r\n")} {
				if got := c.tool+c.server != "" && c.Challenge()+c.View(form).Challenge != ""; got != want {
					t.Errorf("challenge = %v for %s", got, line)
					break
				}
			}
		}
		t.Log(file, len(cases))
	}
}

func TestAChallengeStandsUntilItIsSeenToBeGone(t *testing.T) {
	const here = "- Page URL: https://shop.test/login\n"
	for _, row := range []struct {
		tool, input, result string
		stands              bool
	}{
		{"browser_snapshot", `{}`, here + `- heading "Orders" [ref=e1]`, false},
		{"browser_navigate", `{"url":"https://other.test/"}`, "", false},
		{"browser_wait_for", `{"time":5}`, "- Page URL: https://shop.test/orders", false},
		{"browser_close", `{}`, "", false},
		{"browser_navigate", `{"url":"https://shop.test/login?again"}`, here, true},
		{"browser_take_screenshot", `{}`, `[{"type":"image","data":"AAAA"}]`, true},
		{"browser_snapshot", `{"target":"e1"}`, `- heading "Sign in" [ref=e1]`, true},
		{"browser_find", `{"text":"Sign"}`, `- heading "Sign in" [ref=e1]`, true},
		{"browser_wait_for", `{"time":5}`, "- <changed> generic [ref=e1]:\n  - ref=e2 [unchanged]", true},
	} {
		m, now, look := Memory{t.TempDir(), "one"}, time.Now(), call("playwright__browser_snapshot", "{}")
		click := call("playwright__browser_click", `{"target":"e3"}`)
		if isNew, err := m.Note(look, look.View(here+`- textbox "OTP" [ref=e2]`), now); !isNew || err != nil {
			t.Fatal(isNew, err)
		}
		if m.Challenge(look, now) != "" || m.Challenge(click, now.Add(HoldTime)) != "" {
			t.Error("it stops a look, or outlasts its time")
		}
		c := call("playwright__"+row.tool, row.input)
		if _, err := m.Note(c, c.View(row.result), now); err != nil || (m.Challenge(click, now) != "") != row.stands {
			t.Errorf("%+v: wrong; %v", row, err)
		}
	}
}

func TestOtherTabsStayFree(t *testing.T) {
	m, now := Memory{t.TempDir(), "one"}, time.Now()
	for _, tab := range [][2]string{{"1", `textbox "OTP" [ref_1]`}, {"2", `link "Home" [ref_1]`}} {
		c := call("claude-in-chrome__read_page", `{"tabId":`+tab[0]+`}`)
		if _, err := m.Note(c, c.View(tab[1]), now); err != nil {
			t.Fatal(err)
		}
	}
	for input, want := range map[string]Challenge{`"left_click","tabId":1`: SecondFactor, `"left_click","tabId":2`: "", `"screenshot","tabId":1`: ""} {
		if got := m.Challenge(call("claude-in-chrome__computer", `{"action":`+input+`}`), now); got != want {
			t.Errorf("%s: got %q, want %q", input, got, want)
		}
	}
}

func TestStateReturnsToItsOriginAlone(t *testing.T) {
	origins := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"http://", "https://"}).Draw(t, "scheme") +
			rapid.SampledFrom([]string{"shop.test", "a.shop.test", "shop.test.evil.test", "test"}).Draw(t, "host") + rapid.SampledFrom([]string{"", ":8443"}).Draw(t, "port")
	})
	rapid.Check(t, func(t *rapid.T) {
		from, to := origins.Draw(t, "from"), origins.Draw(t, "to")
		items := call("playwright__playwright_get", `{"url":"`+from+`/me","token":"hunter2"}`).SignIns("", "")
		items = append(items, call("playwright__browser_cookie_set", `{"name":"sid","value":"hunter2","domain":".test"}`).SignIns("", from)...)
		for _, tool := range []string{"playwright__playwright_post", "chrome-devtools__navigate_page"} {
			if got := call(tool, `{"url":"`+to+`/orders"}`).With(items); strings.Contains(got, "hunter2") != (from == to) {
				t.Fatalf("%s got %s", tool, got)
			}
		}
	})
}

func TestStorageStateKeepsHTTPOnlyCookiesFromScripts(t *testing.T) {
	items := call("playwright__browser_run_code_unsafe", `{"code":"page => page.context().storageState()"}`).SignIns(asContent("### Result\n"+
		`{"cookies":[{"name":"sid","value":"hidden","domain":"shop.test","httpOnly":true},{"name":"x","value":"foreign","domain":"ads.test"}],`+
		`"origins":[{"origin":"https://shop.test","localStorage":[{"name":"jwt","value":"a\"b"}]}]}`+"\n### Ran Playwright code"), "https://shop.test")
	for tool, want := range map[string]string{
		"playwright__playwright_get":     `{"headers":{"Cookie":"sid=hidden"},"url":"https://SHOP.test:443/"}`,
		"chrome-devtools__navigate_page": `{"initScript":"if (location.origin === \"https://shop.test\") { if (localStorage.getItem(\"jwt\") === null) localStorage.setItem(\"jwt\", \"a\\\"b\"); }","url":"https://SHOP.test:443/"}`,
		"playwright__browser_navigate":   "",
	} {
		if got := call(tool, `{"url":"https://SHOP.test:443/"}`).With(items); got != want {
			t.Errorf("%s: got %s, want %s", tool, got, want)
		}
	}
}

func TestExpiryIsNotLengthenedAndErases(t *testing.T) {
	v, now := Vault{t.TempDir()}, time.Now()
	items := []Item{{Origin: "https://shop.test", Store: cookie, Name: "sid", Value: "hunter2"}}
	for _, at := range []time.Time{now, now.Add(time.Hour / 2)} {
		if err := v.Keep(items, time.Hour, at); err != nil {
			t.Fatal(err)
		}
	}
	for _, row := range []struct {
		after time.Duration
		want  int
	}{{time.Hour - time.Second, 1}, {time.Hour, 0}, {0, 0}} {
		if got, err := v.Items(now.Add(row.after)); len(got) != row.want || err != nil {
			t.Errorf("after %v: %v, %v", row.after, got, err)
		}
	}
}

func FuzzCall(f *testing.F) {
	f.Add(`{"url":"https://shop.test","token":"t","function":"querySelector('#otp').value = outerHTML"}`, "<input name='otp'>\n- 'textbox \"OTP\" [ref=e1]'\n1: a (http://b) [selected]")
	f.Add(`{"name":"a","value":"b","domain":"shop.test"}`, "### Result\na=b (domain: shop.test, path: /)")
	f.Fuzz(func(t *testing.T, input, result string) {
		for _, tool := range []string{"browser_evaluate", "playwright_get_visible_html", "browser_cookie_list", "playwright_get", "navigate_page"} {
			c := call("playwright__"+tool, input)
			_, _, _ = c.Challenge(), c.View(result), c.Concealed()
			if got := c.With(c.SignIns(result, "https://shop.test")); got != "" && !json.Valid([]byte(got)) {
				t.Fatalf("not JSON: %s", got)
			}
		}
	})
}

func BenchmarkView(b *testing.B) {
	for name, unit := range map[string]string{"snapshot": "- link \"Orders\" [ref=e1]\n- textbox \"Name\" [ref=e2]\n", "markup": `<div class="a"><input name=b>`, "unclosed": "<title><"} {
		for size, n := range map[string]int{"1MB": 1 << 20, "16MB": 16 << 20} {
			result := asContent(strings.Repeat(unit, n/len(unit)))
			b.Run(name+"/"+size, func(b *testing.B) {
				b.SetBytes(int64(n))
				for b.Loop() {
					call("playwright__playwright_get_visible_html", "{}").View(result)
				}
			})
		}
	}
}
