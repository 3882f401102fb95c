//go:build integration

package modeltest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A mutation breaks one rule, by replacing a text that occurs once in a file of the product.
type mutation struct {
	rule, file, text, broken string
	test                     string // that must notice
	first                    string // the seed to start from, which only saves time
}

const inMemoryTest, onGitTest = "TestTeamsInMemory", "TestTeamsOnGit"

var mutations = []mutation{
	{"1 an approval is for one landing", "gate/verify/weigh.go", "err != nil || usedUp {", "err != nil || (usedUp && false) {", inMemoryTest, "1"},
	{"1 an approval is for one branch", "gate/verify/weigh.go", "err != nil || !isFor {", "err != nil || (!isFor && false) {", inMemoryTest, "1"},
	{"2 what lands is what is judged", "gate/verify/prove.go", "!merged.Clean || merged.Tree != s.To {", "!merged.Clean {", inMemoryTest, "1"},
	{"3 the reviewer is shown all that lands", "gate/verify/transient.go", "IsAmong(marks []string) bool {", "IsAmong(marks []string) bool { return true;", inMemoryTest, "1"},
	{"4 history is no approval", "gate/verify/start.go", "f.Rules.Enforce", "false", inMemoryTest, "1"},
	{"5 uncommitted work is the author's own", "gate/verify/weigh.go", "w.requirement.Independent && e.ByHand()",
		"w.requirement.Independent && e.ByHand() && len(e.Makers) > 0", inMemoryTest, "1"},
	{"6 history has one answer", "gate/verify/verify.go", ".State = Late", ".State = Approved", inMemoryTest, "1"},
	{"7 a cache never changes a verdict", "notes/indexfiles.go", "want.checksum {\n\t\treturn nil, false", "want.checksum {\n\t\treturn nil, true", onGitTest, "2"},
	{"8 a signature is good as ssh-keygen says", "notes/openssh.go", "e.Version > 1", "e.Version > 2", onGitTest, "16"},
	{"a rule's count", "gate/policy/ownership.go", "Paths: o, Count: o.Count,", "Paths: o, Count: 1,", inMemoryTest, "1"},
	{"a rule's owners", "gate/policy/ownership.go", "r.People = o.Owners", "r.People = nil", inMemoryTest, "1"},
	{"no colleague stands in for another owner", "gate/policy/ownership.go", "append(all, o.Consent(owner))",
		"append(all, o.Consent(owner))[:1]", inMemoryTest, "1"},
	{"an owner had no hand in the edit", "gate/policy/ownership.go", "Independent: o.isTeam()", "Independent: false", inMemoryTest, "1"},
	{"a bot's paths", "gate/policy/bots.go", "slices.ContainsFunc(b.Paths, matches)",
		"(slices.ContainsFunc(b.Paths, matches) || true)", inMemoryTest, "1"},
	{"no override changes .rein", "gate/verify/exception.go", "slices.ContainsFunc(paths, v.Rules.IsOwnFile)", "false", inMemoryTest, "1"},
	{"no bot changes .rein", "gate/verify/exception.go", "v.Touched(s)",
		"v.Touched(s); if !v.overridesCount { paths = slices.DeleteFunc(paths, v.Rules.IsOwnFile) }", inMemoryTest, "1"},
	{"who may override", "gate/verify/exception.go", "v.Rules.Overriders()", "nil", inMemoryTest, "1"},
	{"an overridden change owes its review", "gate/verify/exception.go", "= Overridden, &f.Reviews[at]",
		"= Late, &f.Reviews[at]", inMemoryTest, "1"},
}

// TestIntegrationEachBrokenRuleIsFound builds the model test on a product with one rule
// broken. A game must then fail, which passes on the product as it is.
func TestIntegrationEachBrokenRuleIsFound(t *testing.T) {
	sound := must(os.Executable())
	for _, m := range mutations {
		t.Run(m.rule, func(t *testing.T) {
			t.Parallel()
			output, _ := exec.Command(m.build(t), "-test.run", m.test, "-first", m.first, "-shorten=false").CombinedOutput()
			failure := regexp.MustCompile(`seed (\d+): .*`).FindSubmatch(output)
			if failure == nil {
				t.Fatalf("no game failed:\n%s", output)
			}
			t.Logf("rule %s: %s", m.rule, failure[0])
			output, err := exec.Command(sound, "-test.run", m.test, "-first", string(failure[1]), "-games", "1").CombinedOutput()
			if err != nil {
				t.Fatalf("that game fails without the mutation too:\n%s", output)
			}
		})
	}
}

// build returns the model test's program, with the mutation laid over the source.
func (m mutation) build(t *testing.T) string {
	original := must(filepath.Abs(filepath.Join("../..", m.file)))
	source := string(must(os.ReadFile(original)))
	if count := strings.Count(source, m.text); count != 1 {
		t.Fatalf("%s has %q %d times, want once; give this mutation another text", m.file, m.text, count)
	}
	dir := t.TempDir()
	mutated, overlay, program := filepath.Join(dir, "mutated.go"), filepath.Join(dir, "overlay.json"), filepath.Join(dir, "model.test")
	check(os.WriteFile(mutated, []byte(strings.Replace(source, m.text, m.broken, 1)), 0o600))
	check(os.WriteFile(overlay, must(json.Marshal(struct{ Replace map[string]string }{map[string]string{original: mutated}})), 0o600))
	build := exec.Command("go", "test", "-c", "-tags=integration", "-vet=off", "-ldflags=-s -w", "-overlay", overlay, "-o", program)
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("the mutation does not build: %v\n%s", err, output)
	}
	return program
}
