package reviewer

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"rein/internal/text"
	"rein/notes"
	"rein/project/findings"
)

// A Verdict is a reviewer's answer.
type Verdict struct {
	Verdict  notes.Kind         `json:"verdict"`
	Summary  string             `json:"summary"`
	Findings []findings.Finding `json:"findings"`
}

func blocking(all []findings.Finding) []findings.Finding {
	return slices.DeleteFunc(slices.Clone(all), func(f findings.Finding) bool { return !f.Blocks() })
}

const (
	categories = "correctness security tests requirements compatibility performance maintainability other"
	maxVerdict = 1 << 20
)

// schema is in the strict form, in which every property is required.
func schema() string {
	return `{"type":"object","additionalProperties":false,"required":["verdict","summary","findings"],"properties":{` +
		`"verdict":{"type":"string","enum":["approve","reject"]},"summary":{"type":"string"},` +
		`"findings":{"type":"array","items":{"type":"object","additionalProperties":false,` +
		`"required":["blocking","category","title","file","line","expected","observed","evidence"],"properties":{` +
		`"blocking":{"type":"boolean"},"category":{"type":"string","enum":["` + strings.ReplaceAll(categories, " ", `","`) + `"]},` +
		`"title":{"type":"string"},"file":{"type":"string"},"line":{"type":"integer"},` +
		`"expected":{"type":"string"},"observed":{"type":"string"},"evidence":{"type":"string"}}}}}}`
}

// parseVerdict takes one JSON object and nothing else, so that a sample quoted in
// prose is no verdict. lines holds the length of each file that a finding may block on.
func parseVerdict(answer []byte, lines map[string]int) (Verdict, error) {
	var v Verdict
	answer = bytes.TrimSpace(text.WithoutBOM(answer))
	switch {
	case len(answer) == 0:
		return v, errors.New("the answer is empty")
	case len(answer) > maxVerdict:
		return v, errors.New("the answer is larger than the limit of 1 MiB")
	}
	if answer[0] != '{' {
		return v, fmt.Errorf("the answer is not one JSON verdict: it starts with %q", text.Cut(string(answer), 60))
	}
	if err := json.Unmarshal(answer, &v, json.RejectUnknownMembers(true)); err != nil {
		return Verdict{}, fmt.Errorf("the answer is not one JSON verdict: %w", err)
	}
	for i := range v.Findings {
		if err := checkFinding(&v.Findings[i], lines); err != nil {
			return Verdict{}, fmt.Errorf("finding %d %w", i+1, err)
		}
	}
	switch blocked := slices.ContainsFunc(v.Findings, findings.Finding.Blocks); {
	case v.Verdict != notes.Approve && v.Verdict != notes.Reject:
		return Verdict{}, errors.New(`the verdict is neither "approve" nor "reject"`)
	case v.Verdict == notes.Approve && blocked:
		return Verdict{}, errors.New("the approval holds a blocking finding")
	case v.Verdict == notes.Reject && !blocked:
		return Verdict{}, errors.New("the rejection holds no blocking finding")
	}
	return v, nil
}

func checkFinding(f *findings.Finding, lines map[string]int) error {
	if f.Category = strings.ToLower(f.Category); !slices.Contains(strings.Fields(categories), f.Category) {
		f.Category = "other"
	}
	// Reviewers copy paths from the diff's headers.
	for _, spelling := range []string{f.File, path.Clean(f.File), strings.TrimPrefix(f.File, "b/"), strings.TrimPrefix(f.File, "a/")} {
		if lines[spelling] > 0 {
			f.File = spelling
			break
		}
	}
	blank := func(s string) bool { return strings.TrimSpace(s) == "" }
	switch {
	case f.Blocking == nil:
		return errors.New("does not say whether it is blocking")
	case !f.Blocks():
		return nil
	case f.Line < 1 || f.Line > lines[f.File]:
		return fmt.Errorf("blocks on %s:%d, which is not in the change", text.Cut(f.File, 200), f.Line)
	case blank(f.Expected) || blank(f.Observed) || blank(f.Evidence):
		return errors.New("blocks without all of expected, observed and evidence")
	}
	return nil
}
