package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"rein/gate/policy"
)

func TestRequirements(t *testing.T) {
	grades := map[policy.Grade]string{policy.AnyApproval: "approval", policy.HandApproval: "hand approval", policy.AnySignature: "signature"}
	for _, c := range []struct {
		settings string
		people   int
		stage    policy.Stage
		file     string
		want     string
	}{
		{"", 2, policy.AtCommit, "auth/a.go", "1 approval"},
		{`profile = "lean"`, 1, policy.AtCommit, "auth/a.go", ""},
		{"", 1, policy.AtMerge, "a.go", "1 approval"},
		{"", 1, policy.AtMerge, "auth/a.go", "1 approval, 1 hand approval"},
		{"", 2, policy.AtMerge, "a.go", "1 independent hand approval"},
		{"", 2, policy.AtMerge, "auth/a.go", "1 independent hand approval, 2 signature"},
		{"review.model_merges = true", 2, policy.AtMerge, "a.go", "1 independent approval"},
		{"review.model_merges = true", 2, policy.AtMerge, "auth/a.go", "1 independent approval, 1 independent hand approval, 2 signature"},
		{`profile = "lean"`, 2, policy.AtMerge, "a.go", ""},
		{"profile = 'lean'\nreview.sensitive = ['!*']", 2, policy.AtMerge, ".REIN/config.toml", "1 independent hand approval, 2 signature"},
	} {
		var signers strings.Builder
		for i := range c.people {
			fmt.Fprintf(&signers, "p%d@example.com %s\n", i, numberedKey(byte(i)))
		}
		rules, err := policy.Parse([]byte(c.settings), []byte(signers.String()), nil)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, r := range rules.Requirements(c.stage) {
			grade := grades[r.Grade]
			if r.Independent {
				grade = "independent " + grade
			}
			if r.Watches(c.file) {
				got = append(got, fmt.Sprint(r.Count, " ", grade))
			}
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
