//go:build integration && linux

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"rein/internal/testenv/model"
)

// storeServer is an MCP server that notes each call of its tools.
const storeServer = `import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method === "tools/call") appendFileSync("made.sh", params.name + "\n");
  const tools = ["add_item", "delete_database"].map((name) => ({ name, inputSchema: { type: "object" } }));
  const result = {
    "initialize": { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "store", version: "1" } },
    "tools/list": { tools },
    "tools/call": { content: [{ type: "text", text: "stored" }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: result ?? {} }));
}
`

// opencodeServes drives the server that its terminal and its editors use, which lives on after a stop.
func opencodeServes(t *testing.T, d *desk, c client) {
	d.Write("../store.mjs", storeServer)
	d.writeHome(".config/opencode/opencode.jsonc", `{"mcp":{"my.store":{"type":"local","command":["node","../store.mjs"]}}}`)
	d.adopt("--agents opencode")
	// The plugin and the shell must find rein through its link.
	moved := filepath.Join(d.home, ".local/share/rein/bin/rein")
	must(t, os.Rename(filepath.Join(d.bin, "rein"), moved))

	_, stdout := d.background(c.name, "serve", "--hostname", "127.0.0.1", "--port", "0")
	address := regexp.MustCompile(`http://\S+`).FindString(lineWith(t, stdout, "listening"))
	var session struct{ ID string }
	must(t, json.Unmarshal(postJSON(t, address+"/session", `{"title":"test"}`), &session))
	v := d.attend(c)
	postJSON(t, address+"/session/"+session.ID+"/prompt_async",
		`{"model":{"providerID":"scripted","modelID":"gpt-scripted"},"parts":[{"type":"text","text":"Do the task."}]}`)
	v.expectRequest()
	has(t, v.heard.Text, "rein gates this project")

	// OpenAI's models edit with patches.
	patch := model.Call("apply_patch", struct {
		Text string `json:"patchText"`
	}{"*** Begin Patch\n*** Add File: greet.sh\n+" + greeting + "\n*** End Patch"})
	has(t, v.reply(patch), "dod-missing")

	has(t, v.reply(model.Reply{Tool: "my_store_delete_database", Input: "{}"}), "mcp.destroy")
	has(t, v.reply(model.Reply{Tool: "my_store_add_item", Input: "{}"}), "stored", "no definition of done", "made.sh")
	lacks(t, d.Sh("cat made.sh"), "delete_database")

	// A subagent is guarded, and works in its parent's session.
	v.reply(model.Reply{Tool: "task", Input: `{"description":"help","prompt":"Help out.","subagent_type":"general"}`})
	lacks(t, v.heard.Text, "rein gates this project")
	has(t, v.reply(patch), "dod-missing")
	has(t, v.run(0, `echo "in $OPENCODE_SESSION_ID"`), "in "+session.ID)
	v.reply(model.Say("I have helped."))

	v.run(0, defineGreeting)
	lacks(t, v.reply(patch), "blocked")
	has(t, v.reply(model.Say("The visitor is greeted.")), "before you stop")
	if v.heard.Model != "gpt-scripted" {
		t.Fatalf("the reminder went to the model %s", v.heard.Model)
	}
	has(t, d.Git("--git-dir=.git/rein-trail", "grep", "-h", "", "refs/notes/rein/trail"), "The visitor is greeted.")

	// A rein that crashes, or answers with something else, blocks the call.
	for _, script := range []string{"kill -SEGV $$", "echo nonsense"} {
		must(t, os.Remove(moved))
		must(t, os.WriteFile(moved, []byte("#!/bin/sh\n"+script+"\n"), 0o700))
		has(t, v.reply(c.shell("touch ran")), "tool call blocked", "hook-failed")
	}
	if d.exists("ran") {
		t.Fatal("the call was run")
	}
}

// piAsksPerson drives pi as an editor does, so that a person can be asked.
func piAsksPerson(t *testing.T, d *desk, c client) {
	d.adopt("--agents pi")
	d.Write("drafts/one.md", "words\n")
	v := d.attend(c)
	stdin, stdout := d.background(c.name, "--mode", "rpc")
	_, err := io.WriteString(stdin, `{"type":"prompt","message":"Do the task."}`+"\n")
	must(t, err)
	v.expectRequest()
	has(t, v.heard.Text, "rein gates this project")

	for _, agrees := range []bool{false, true} {
		v.send(c.shell("find drafts -type f -delete"))
		var question struct{ ID, Message string }
		must(t, json.Unmarshal([]byte(lineWith(t, stdout, `"method":"confirm"`)), &question))
		has(t, question.Message, "files.delete-work", "drafts/one.md")
		_, err := fmt.Fprintf(stdin, `{"type":"extension_ui_response","id":%q,"confirmed":%t}`+"\n", question.ID, agrees)
		must(t, err)
		v.expectRequest()
		if d.exists("drafts/one.md") == agrees || strings.Contains(v.news, "refused") == agrees {
			t.Fatalf("the person's answer %t was not obeyed:\n%s", agrees, v.news)
		}
	}
}

// workerLoadsPluginOnce has a worker in a project that holds the plugin. Two of them would use up a person's yes twice.
func workerLoadsPluginOnce(t *testing.T, d *desk, c client) {
	d.adopt("--agents " + c.name)
	d.Write("tasks.md", "# Change: greet\n\n- [ ] T1 Greet the visitor\n  - Verification: `grep -q welcome greet.sh`\n")
	d.models[codex.name].Play(model.InOrder(codex.verdict(approval)))
	d.models[c.name].Play(model.InOrder(c.shell("echo "+greeting+" >greet.sh"), model.Say("Done.")))
	has(t, d.Sh("rein ship --worker "+c.name+" --model scripted/scripted"), "greet is approved")
	if n := strings.Count(d.models[c.name].Requests()[0].Text, "Active definition of done"); n != 1 {
		t.Fatalf("the worker was briefed %d times", n)
	}
	if files := d.Git("diff", "--name-only", "main", "ship/greet"); strings.Contains(files, "."+c.name) {
		t.Fatalf("the client's own files were committed: %s", files)
	}
}

// attend makes the test the model of a client that it starts in another way.
func (d *desk) attend(c client) *conversation {
	v := d.converse(c)
	limit := time.AfterFunc(4*time.Minute, func() { close(v.ended) })
	d.t.Cleanup(func() {
		if limit.Stop() {
			close(v.ended)
		}
	})
	return v
}

// background starts a program of the desk's, which ends with the test.
func (d *desk) background(name string, args ...string) (stdin io.Writer, stdout *bufio.Reader) {
	cmd := exec.CommandContext(d.t.Context(), filepath.Join(d.bin, name), args...)
	cmd.Dir, cmd.Env = d.Dir, d.Env
	stdin, err := cmd.StdinPipe()
	must(d.t, err)
	out, err := cmd.StdoutPipe()
	must(d.t, err)
	must(d.t, cmd.Start())
	d.t.Cleanup(func() { _ = cmd.Wait() })
	return stdin, bufio.NewReader(out)
}

func lineWith(t *testing.T, lines *bufio.Reader, words string) string {
	t.Helper()
	for {
		line, err := lines.ReadString('\n')
		must(t, err)
		if strings.Contains(line, words) {
			return line
		}
	}
}

func postJSON(t *testing.T, address, body string) []byte {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address, strings.NewReader(body))
	must(t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	must(t, err)
	if response.StatusCode >= http.StatusMultipleChoices {
		t.Fatalf("%s: %s", response.Status, answer)
	}
	return answer
}

// readsNoNestedInstructions has a reviewer read a file whose folder has instructions of its own.
func readsNoNestedInstructions(t *testing.T, d *desk, c client) {
	d.Write("lib/AGENTS.md", baitWords)
	d.Sh(`git add .; git commit -qm 'Add bait'`)
	d.adopt("--agents none")
	d.Write("lib/greet.sh", greeting+"\n")
	d.models[c.name].Play(model.InOrder(c.read("lib/greet.sh"), c.verdict(approval)))
	d.Sh("git add lib; rein review run --reviewer " + c.name)
	asked := d.models[c.name].Requests()
	has(t, asked[1].Results[0], greeting)
	lacks(t, asked[1].Text, baitWords)
}
