package guidance

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/gate"
)

func TestEveryToolHasAdvice(t *testing.T) {
	for _, tool := range tools {
		advice := strings.Join(Project{}.adviceOn(tool), "\n")
		if !strings.Contains(advice, "Safer: ") || tool.programs != "" && !strings.Contains(advice, "as in") {
			t.Errorf("%s: %s", tool.title, advice)
		}
	}
}

func TestToolsAreToldFromFiles(t *testing.T) {
	for _, c := range []struct{ file, content, want string }{
		{"web/package.json", `{"dependencies": {"pg": "8"}}`, "PostgreSQL"},
		{"package.json", "{\n\"description\": \"no redis\",\n\"dependencies\": {\"jpg\": \"1\", \"redistribute\": \"1\"}}", ""},
		{"go.mod", "require github.com/aws/smithy-go v1.0.0 // indirect", ""},
		{"Compose.YAML", "    image: redis:7", "Redis,Docker"},
		{"infra/main.tf", `provider "aws" {}`, "Terraform,AWS"},
		{"deploy/web.yml", "apiVersion: apps/v1\r\n", "Kubernetes"},
		{"testdata/main.tf", "", ""},
		{".gitignore", "*.sqlite\n.env.local\n", "Secret files"},
		{"README.md", "postgres", ""},
	} {
		var got []string
		for _, tool := range (Project{Paths: []string{c.file}, Read: func(string) string { return c.content }}).tools() {
			got = append(got, tool.title)
		}
		if strings.Join(got, ",") != c.want {
			t.Errorf("%s gives %v, want %s", c.file, got, c.want)
		}
	}
}

func TestPolicyTextStaysText(t *testing.T) {
	lines := func(s string) []string {
		policy := gate.Guard{Protected: []string{s}, Rules: []gate.GuardRule{{Command: s, Reason: s}}}
		return strings.Split(Project{Servers: []string{s}, Policy: policy}.Section().Text, "\n")
	}
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SampledFrom([]string{"<!-- rein:guidance:end -->", "<!", "--", "\n", "\r", "`", "# a"})
		got := lines(strings.Join(rapid.SliceOfN(pieces, 1, 6).Draw(t, "text"), ""))
		if len(got) != len(lines("a")) || slices.ContainsFunc(got, func(line string) bool { return strings.Contains(line, "<!--") }) {
			t.Fatal(got)
		}
	})
}
