package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// unpasted says, for each reason code whose command no script pastes, why not.
var unpasted = map[string]string{
	"usage":                   "the summary says what to type instead",
	"failed":                  "it passes on an error that rein did not foresee",
	"config-invalid":          "it names the file and line to edit",
	"policy-missing":          "the summary names rein init, which every script runs",
	"trail-private":           "the same push goes through the second time",
	"sandbox-no-network":      "it is mended in the client, not in a shell",
	"undo-read-only":          "it is mended in the client, not in a shell",
	"git-read-only":           "it offers an option for the client, not a command",
	"worker-missing":          "it names the programs to install",
	"review-too-large":        "the change has to be split",
	"pull-unknown":            "there is no such pull request",
	"plan-task-closed":        "nothing is left to do",
	"plan-unreadable":         editThePlan,
	"plan-empty":              editThePlan,
	"plan-duplicate-id":       editThePlan,
	"plan-unknown-dependency": editThePlan,
	"plan-cycle":              editThePlan,
	"plan-no-verification":    editThePlan,
	"plan-unknown-repo":       editThePlan,
	"plan-unknown-test":       editThePlan,
	"plan-scope-uncovered":    editThePlan,
	"plan-scope-unknown":      editThePlan,
	"plan-spec-unreadable":    editThePlan,
}

const editThePlan = "it names what to edit in the plan"

// Every reason code in the source is provoked by a script that then pastes its command, or is excused.
func TestEveryReasonCodeIsPasted(t *testing.T) {
	codes, pasted := codesInSource(t), codesPasted(t)
	for code, file := range codes {
		if _, isExcused := unpasted[code]; isExcused == pasted[code] {
			t.Errorf("%s, from %s, needs either `refused` and `paste` in testdata/script/reasons_*.txt, or a row in unpasted", code, file)
		}
	}
	for code := range unpasted {
		if codes[code] == "" {
			t.Errorf("unpasted has %s, and the source does not", code)
		}
	}
	for code := range pasted {
		if codes[code] == "" {
			t.Errorf("a script has %s, which was not found in the source", code)
		}
	}
}

// codesInSource returns a file that names each code: in a constant, a field, an assignment or a conversion.
func codesInSource(t *testing.T) map[string]string {
	named := regexp.MustCompile(`\bCode(?: +=|: +|\(|, [\w.]+ =) *"([a-z][a-z-]*)"`)
	codes := map[string]string{}
	err := filepath.WalkDir(".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") {
			return err
		}
		source, err := os.ReadFile(file)
		for _, match := range named.FindAllSubmatch(source, -1) {
			codes[string(match[1])] = file
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return codes
}

// codesPasted returns the codes of the refusals that a paste follows.
func codesPasted(t *testing.T) map[string]bool {
	step := regexp.MustCompile(`(?m)^(?:\[\S+\] )?(?:! )?(refused|paste) (\S+)`)
	scripts, _ := filepath.Glob("testdata/script/reasons_*.txt")
	pasted := map[string]bool{}
	for _, file := range scripts {
		script, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		code := ""
		for _, match := range step.FindAllStringSubmatch(string(script), -1) {
			if match[1] == "refused" {
				code = match[2]
			} else {
				pasted[code] = true
			}
		}
	}
	return pasted
}
