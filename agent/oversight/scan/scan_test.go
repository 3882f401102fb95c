package scan

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rein/agent/client"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
)

// scanOf audits a home that holds one file.
func scanOf(t *testing.T, name, content string) *Report {
	t.Helper()
	home := filepath.Join(t.TempDir(), "my home")
	for _, variable := range strings.Fields("CLAUDE_CONFIG_DIR CODEX_HOME XDG_CONFIG_HOME OPENCLAW_HOME OPENCLAW_STATE_DIR OPENCLAW_CONFIG_PATH") {
		t.Setenv(variable, "")
	}
	t.Setenv("HOME", home)
	file := filepath.Join(home, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := Run(Scope{Top: filepath.Join(home, "shop"), Home: home})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestChecks(t *testing.T) {
	const key = "q7Zr2Lm9Xw4Tb8Nc3Vd6Hy1K"
	for _, set := range []struct {
		file, frame string
		check       client.Check
		bad, fine   []string
	}{
		{".claude/settings.json", `{"permissions": {"allow": [%q]}}`, client.Broad,
			[]string{"Bash", "Bash(*)", "Bash(sudo:*)", "Bash(/bin/sh -c *)", "Read(//**)", "Edit(~/**)"},
			[]string{"Bash(git diff:*)", "Bash(python -m pytest *)", "Bash(env)", "Read", "Edit(/**)", "Read(~/notes/**)"}},
		{".codex/rules/a.rules", "# mine\nprefix_rule(%s)", client.Broad,
			[]string{`pattern=["bash"]`, `pattern = [["ls", 'sh'], "-c"], decision = "allow",`},
			[]string{`pattern=["git", "notes"]`, `pattern=["bash"], decision="forbidden"`, `pattern=["bash", "-lc", "make"]`}},
		{"shop/.mcp.json", `{"mcpServers": {"a": {"command": %q}}}`, unpinned,
			[]string{"npx -y @a/b", "NPX a@latest", "npx a@1.2", "npx a@^1.2.3", "cmd /c npx.cmd a", "sh -c 'npx -y a'", "pnpm dlx a", "uvx --python 3.12 a",
				"uvx a>=1.0", "uvx --from git+https://example.com/a@main a", "docker run -i --rm -e A=1 -p 80:80 host:5000/a", "docker run a:latest"},
			[]string{"npx -y @a/b@1.2.3", "npx -p a@1.2.3-rc.1 b", "npx --no-install a", "npx ./a", "uvx a==1.2", "uvx --from=a@2.0 b", "node a.js",
				"uvx --from git+https://example.com/a@0a1b2c3 a", "docker run -it -v a:/b a:1.2", "docker run a@sha256:ab", "docker exec a b"}},
		{"shop/.mcp.json", `{"mcpServers": {"a": {"url": %q}}}`, plainHTTP,
			[]string{"http://example.com/mcp", "HTTP://localhost.example.com", "http://localhost@example.com"},
			[]string{"https://example.com", "http://localhost:1/a", "http://[::1]:1", "http://127.0.0.1:${PORT}/a", "http://${HOST}/a"}},
		{"shop/.mcp.json", `{"mcpServers": {"a": {%s}}}`, plainKey,
			[]string{`"env": {"A_TOKEN": "` + key + `"}`, `"env": {"A_TOKEN": "${A:-` + key + `}"}`, `"env": {"A": "ghp_` + key + `"}`, `"headers": {"Authorization": "Bearer ` + key + `"}`,
				`"args": ["--api-key", "` + key + `"]`, `"args": ["--token=` + key + `"]`, `"args": ["postgres://a:` + key + `@b/c"]`, `"url": "https://example.com/?api_key=` + key + `"`},
			[]string{`"env": {"A_TOKEN": "${A_TOKEN}", "MAX_TOKENS": "100000000", "B_SECRET": "/run/secrets/b", "C_API_KEY": "<your key>"}`,
				`"headers": {"Authorization": "Bearer ${A1_TOKEN}"}`, `"args": ["--sort-key=timestamp", "postgres://a:${PASSWORD}@b/c"]`}},
		{".openclaw/openclaw.json", `{gateway: {auth: {token: %s}}}`, client.WeakAuth,
			[]string{`'admin'`, `""`}, []string{`'` + key + `'`, `"${TOKEN}"`, `{source: "env", id: "A"}`}},
		{".openclaw/openclaw.json", `{gateway: {bind: "custom", customBindHost: %q}}`, client.ExposedGateway,
			[]string{"0.0.0.0"}, []string{"127.0.0.1"}},
		{".openclaw/openclaw.json", `%s`, client.Unparseable,
			[]string{"{a: " + key + "}", "{a: 1", "{a: 'b\n'}", "{} {}", "[]", "{/* a}", "{a:" + strings.Repeat("[", 1e6)},
			[]string{"", "\ufeff{\r\n$a: [+.5, 0xF, -Infinity,], /**/ 'é': 'it\\'s \\\r\n\\x41\"', } // a"}},
		{".codex/config.toml", `%s`, client.Unparseable,
			[]string{"token = " + key, strings.Repeat("a.", 1e5) + "a = 1"}, []string{"\ufeff[a]\r\nHTTP_PROXY = 'a'\r\nhttp_proxy = 'a'\r\n[[b.c]]\r\nd = 1"}},
	} {
		for _, value := range set.bad {
			r := scanOf(t, set.file, fmt.Sprintf(set.frame, value))
			if len(r.Findings) != 1 || r.Findings[0].Check != set.check || strings.Contains(r.Findings[0].Message, key[:1]+key[1:4]) {
				t.Errorf("%.80s: want one %s, got %s", value, set.check, shown(r))
			}
		}
		for _, value := range set.fine {
			if r := scanOf(t, set.file, fmt.Sprintf(set.frame, value)); len(r.Findings) > 0 {
				t.Errorf("%s: got %s", value, shown(r))
			}
		}
	}
}

func shown(r *Report) []byte {
	data, _ := json.Marshal(r.Findings)
	return data
}

func TestSARIFIsValid(t *testing.T) {
	for content, results := range map[string]int{"{}": 0, `{"disableAllHooks": true, "enableAllProjectMcpServers": true}`: 2} {
		var out bytes.Buffer
		if err := scanOf(t, ".claude/settings.json", content).WriteSARIF(&out, "1.0.0"); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(out.String(), "null") {
			t.Errorf("a null in %s", &out)
		}
		// No field may be lost on the way to the schema.
		var report sarif.Report
		decoder := json.NewDecoder(&out)
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&report); err != nil {
			t.Fatal(err)
		}
		// The library writes the fields that are absent as null, or "", and then objects to those.
		for line := range strings.Lines(fmt.Sprint(report.Validate())) {
			if strings.Contains(line, ": ") && !strings.Contains(line, "array, given: null") && !strings.Contains(line, ".language: ") {
				t.Error(line)
			}
		}
		if got := len(report.Runs[0].Results); got != results {
			t.Errorf("%s: %d results", content, got)
		}
	}
}

func FuzzServerCommand(f *testing.F) {
	f.Add("docker run - -e A=1 a:1")
	f.Add("npx --package=a@1.2.3 b")
	f.Fuzz(func(t *testing.T, command string) {
		if r, spec := fetched(strings.Fields(command)); spec != "" && (!strings.Contains(command, spec) || r.isPinned(spec) && spec == "latest") {
			t.Fatalf("found %q", spec)
		}
	})
}
