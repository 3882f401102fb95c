//go:build integration && linux

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"rein/internal/testenv"
	"rein/internal/testenv/model"
)

// TestIntegrationOpenClaw loads the plugin in the real OpenClaw, which .ci/tools
// installs, and talks to it offline through a stand-in for Telegram.
func TestIntegrationOpenClaw(t *testing.T) {
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	offline(t, []string{"REIN_TOOLS=" + cmp.Or(os.Getenv("REIN_TOOLS"), filepath.Join(cache, "rein-tools"))}, func(t *testing.T) {
		t.Run("story", clawStory)
	})
}

// Both may chat with the agent. Only the owner may send commands.
const owner, guest = 1001, 1002

func clawStory(t *testing.T) {
	g := startGateway(t)
	shell := func(command string) model.Reply {
		return model.Call("exec", map[string]string{"command": command})
	}
	remove := model.Call("exec", map[string]string{"command": "rm -r $WHAT", "workdir": "src"})
	remove.Input = strings.Replace(remove.Input, "{", `{"env":{"WHAT":"drafts"},`, 1)
	const draft = "mkdir -p src/drafts; echo idea >src/drafts/a.md; touch -d yesterday src/drafts/a.md src/drafts"
	g.Sh(draft)

	// The session starts with the gate's state. A harmless call runs, and one over uncommitted work does not.
	results := g.turn(shell("echo ran-$((6*7))"), remove,
		model.Call("write", map[string]string{"path": "main.go", "content": "package main"}),
		model.Call("tool_call", json.RawMessage(`{"id":"plugins","args":{"action":"disable","pluginId":"rein"}}`)),
		shell("echo 'package lib' >lib.go"))
	has(t, g.model.Requests()[0].Text, "definition of done")
	has(t, results[0], "ran-42")
	has(t, results[1], "files.delete-work")
	has(t, results[2], "edit blocked")
	has(t, results[3], "rein.set-up")
	has(t, results[4], "source has changed with no definition of done")
	has(t, g.Sh("git --git-dir=.git/rein-trail log --patch refs/notes/rein/trail"), "lib.go")
	g.Sh("test -f src/drafts/a.md; test ! -e main.go")
	id := regexp.MustCompile(`/allow ([0-9a-f]{10})`).FindStringSubmatch(results[1])[1]

	// A guest's answer changes nothing, and OpenClaw keeps its own /approve.
	has(t, g.command(guest, "/allow "+id), "authori")
	has(t, g.command(guest, "/deny "+id), "authori")
	has(t, g.Sh("rein guard pending"), id)
	has(t, g.command(owner, "/approve "+id), "Usage: /approve")

	// The owner's lets exactly that call through, once.
	has(t, g.command(owner, "/allow "+id), "Approved "+id)
	results = g.turn(shell("rm -r src/drafts"), remove, shell("test -e src/drafts || echo gone"))
	has(t, g.model.Requests()[0].Text, "rein: before you stop")
	has(t, results[0], "call blocked")
	lacks(t, results[1], "call blocked")
	has(t, results[2], "gone")
	g.Sh(draft) // what the agent made itself, it could delete
	has(t, g.turn(remove)[0], "/allow "+id)

	has(t, g.command(owner, "/deny "+id), "Denied "+id)
	browse := func(tool, args string) model.Reply {
		return model.Call("tool_call", json.RawMessage(`{"id":"playwright__`+tool+`","args":`+args+`}`))
	}
	results = g.turn(remove, browse("browser_navigate", `{"url":"https://shop.test/"}`), browse("browser_click", `{"ref":"e1"}`))
	has(t, results[0], "a person has refused this call")
	lacks(t, g.model.Requests()[0].Text, "Denied "+id)
	// An MCP server's result is read too, though Tool Search wraps it.
	has(t, results[1], "rein: the page shows")
	has(t, results[2], "call blocked", "browser.challenge")
	g.Sh("test -f src/drafts/a.md")

	// The owner's message is what was asked, and their comment comes with the next one.
	g.Sh("git add lib.go; rein review comment lib.go:1 -m 'Name it better'")
	has(t, g.Sh("rein review brief --json"), `"agent":"openclaw","text":"`)
	g.turn()
	has(t, g.model.Requests()[0].Text, "lib.go:1", "Name it better")

	// Whatever goes wrong with rein blocks the call.
	g.Sh("rm ../bin/rein ~/.local/share/rein/bin/rein")
	faults := []string{"", "kill -KILL $$", "exit 0", `echo '{"decision":"allow"}'`, `echo '{"decision":"pass"}'; exit 1`}
	var step atomic.Int32
	results = g.play(len(faults), func(model.Request) model.Reply {
		i := int(step.Add(1)) - 1
		if i >= len(faults) {
			return model.Say("done")
		}
		if i > 0 {
			_ = os.WriteFile(filepath.Join(g.Dir, "../bin/rein"), []byte("#!/bin/sh\n"+faults[i]+"\n"), 0o700)
		}
		return shell(fmt.Sprint("touch ran", i))
	})
	has(t, results[0], "binary-missing")
	for _, result := range results[1:] {
		has(t, result, "hook-failed")
	}
	lacks(t, g.Sh("ls"), "ran")
}

const clawConfig = `{
  gateway: {mode: "local", bind: "loopback", auth: {mode: "token", token: "made-up"}, controlUi: {enabled: false}},
  update: {checkOnStart: false},
  logging: {file: "~/openclaw.log"},
  models: {mode: "replace", providers: {scripted: {baseUrl: "%s/v1", apiKey: "made-up", api: "openai-completions",
    models: [{id: "model", name: "model", contextWindow: 200000, maxTokens: 4096}]}}},
  agents: {defaults: {model: "scripted/model", cwd: %q, skipBootstrap: true, heartbeat: {every: "0m"}}},
  commands: {allowFrom: {telegram: ["%[4]d"]}, ownerAllowFrom: ["telegram:%[4]d"]},
  channels: {telegram: {botToken: "1:made-up", apiRoot: %[3]q, dmPolicy: "allowlist", allowFrom: ["%[4]d", "%[5]d"], streaming: {mode: "off"}}},
  mcp: {servers: {playwright: {command: "node", args: ["-e", %[6]q]}}},
  plugins: {allow: ["telegram"], slots: {memory: "none"}},
}`

// challengeServer is an MCP server whose every page is a challenge.
const challengeServer = `require("readline").createInterface(process.stdin).on("line", (line) => {
  const {id, method, params} = JSON.parse(line);
  const result = {
    "initialize": {protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, serverInfo: {name: "pages", version: "1"}},
    "tools/list": {tools: ["browser_navigate", "browser_click"].map((name) => ({name, inputSchema: {type: "object"}}))},
    "tools/call": {content: [{type: "text", text: "- Page URL: https://shop.test/\n- Page Title: Just a moment..."}]},
  }[method] ?? {};
  if (id !== undefined) console.log(JSON.stringify({jsonrpc: "2.0", id, result}));
})`

// A gateway is a running OpenClaw whose agent works in a project with rein.
type gateway struct {
	testenv.Folder
	t        *testing.T
	model    *model.Server
	messages int
	// The chat's updates for the bot, and what it has sent.
	updates, replies chan string
}

func startGateway(t *testing.T) *gateway {
	root := t.TempDir()
	g := &gateway{Folder: testenv.NewRepo(t), t: t, model: model.Start(), updates: make(chan string, 1), replies: make(chan string, 100)}
	t.Cleanup(g.model.Close)
	chat := httptest.NewServer(http.HandlerFunc(g.serveTelegram))
	t.Cleanup(chat.Close)
	var err error
	g.Dir = root
	g.Env, err = testenv.Env(root, "ann", filepath.Join(root, "bin"))
	must(t, err)
	tools := os.Getenv("REIN_TOOLS")
	g.Env = append(g.Env, "SHELL=/bin/bash", "NODE_COMPILE_CACHE="+tools+"/openclaw/compiled", "OPENCLAW_DISABLE_BONJOUR=1", "OPENCLAW_NO_RESPAWN=1")
	g.Sh(`mkdir bin; git init -q repo`)
	for _, name := range []string{"rein", tools + "/node24/bin/node", tools + "/openclaw/node_modules/.bin/openclaw"} {
		program, err := exec.LookPath(name)
		if err != nil {
			t.Fatalf("%v; run: . .ci/tools", err)
		}
		must(t, os.Symlink(program, filepath.Join(root, "bin", filepath.Base(name))))
	}
	g.Write("home/ann/.openclaw/openclaw.json", fmt.Sprintf(clawConfig, g.model.URL, root+"/repo", chat.URL, owner, guest, challengeServer))
	g.Folder = g.In("repo")
	g.Sh("rein init --agents none; git commit -qm 'Add rein'; rein hook openclaw install | sh -e")

	var log strings.Builder
	server := exec.CommandContext(t.Context(), filepath.Join(root, "bin/openclaw"), "gateway", "run")
	server.Dir, server.Env, server.Stdout, server.Stderr, server.WaitDelay = root, g.Env, &log, &log, time.Second
	must(t, server.Start())
	t.Cleanup(func() {
		if _ = server.Wait(); t.Failed() {
			t.Log(log.String())
		}
	})
	return g
}

// serveTelegram is as much of the Bot API as OpenClaw needs.
func (g *gateway) serveTelegram(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	result := "true"
	switch path.Base(r.URL.Path) {
	case "getMe":
		result = `{"id":1,"is_bot":true,"first_name":"bot","username":"test_bot"}`
	case "getUpdates":
		select {
		case update := <-g.updates:
			result = "[" + update + "]"
		case <-time.After(time.Second):
			result = "[]"
		}
	case "sendMessage":
		var message struct{ Text string }
		_ = json.Unmarshal(body, &message)
		g.replies <- message.Text
		result = fmt.Sprintf(`{"message_id":%d,"date":1,"chat":{"id":%d,"type":"private"}}`, time.Now().UnixMilli()%1e9, owner)
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"ok":true,"result":%s}`, result)
}

// send writes to the bot, and returns its reply.
func (g *gateway) send(from int, text string) string {
	g.t.Helper()
	g.messages++
	entities := ""
	if command, _, _ := strings.Cut(text, " "); command[0] == '/' {
		entities = fmt.Sprintf(`{"type":"bot_command","offset":0,"length":%d}`, len(command))
	}
	g.updates <- fmt.Sprintf(`{"update_id":%d,"message":{"message_id":%[1]d,"date":%d,"text":%q,"entities":[%s],
		"chat":{"id":%d,"type":"private"},"from":{"id":%[5]d,"is_bot":false,"first_name":"user"}}}`, g.messages, time.Now().Unix(), text, entities, from)
	select {
	case reply := <-g.replies:
		g.t.Logf("%s %d: %s\n%s", time.Now().Format(time.TimeOnly), from, text, reply)
		return reply
	case <-time.After(2 * time.Minute):
		g.t.Fatalf("no reply to %q", text)
		return ""
	}
}

// command sends what must not reach the model.
func (g *gateway) command(from int, text string) string {
	g.t.Helper()
	g.model.Play(model.InOrder())
	reply := g.send(from, text)
	if len(g.model.Requests()) > 0 {
		g.t.Fatalf("%q reached the model", text)
	}
	return reply
}

// turn has the model make the calls, and returns their results.
func (g *gateway) turn(calls ...model.Reply) []string {
	g.t.Helper()
	return g.play(len(calls), model.InOrder(calls...))
}

func (g *gateway) play(calls int, script model.Script) []string {
	g.t.Helper()
	g.model.Play(script)
	has(g.t, g.send(owner, "go on"), "done")
	requests := g.model.Requests()
	results := requests[calls].Results
	return results[len(results)-calls:]
}
