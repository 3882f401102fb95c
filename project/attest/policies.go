package attest

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"rein/gate"
	"rein/internal/git"
)

// noPolicy stands where no policy judged any commit of the release.
const noPolicy = "urn:rein:no-policy"

// policiesOf lists each policy that judged a commit, in the order of their first use.
func policiesOf(repo *git.Repo, commits []gate.Judged) ([]Policy, error) {
	policies := []Policy{}
	seen := map[*gate.Rules]bool{nil: true}
	for _, c := range commits {
		if seen[c.Rules] {
			continue
		}
		seen[c.Rules] = true
		policy, err := readPolicy(repo, c.Rules, c.RulesFrom)
		if err != nil {
			return nil, err
		}
		policies = append(policies, policy)
	}
	return policies, nil
}

func readPolicy(repo *git.Repo, rules *gate.Rules, commit gate.ID) (Policy, error) {
	policy := Policy{Commit: commit, Enforced: rules.Enforce, rules: rules}
	var listing strings.Builder
	for _, path := range rules.Files() {
		o, err := repo.Read(string(commit) + ":" + path)
		if err != nil {
			return policy, err
		}
		if o.Type == "blob" {
			file := PolicyFile{path, sha256Of(o.Data)}
			policy.Files = append(policy.Files, file)
			listing.WriteString(file.SHA256 + "  " + path + "\n")
		}
	}
	policy.SHA256 = sha256Of([]byte(listing.String()))
	return policy, nil
}

func sha256Of(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func policyOf(c gate.Judged, policies []Policy) Policy {
	return policies[slices.IndexFunc(policies, func(p Policy) bool { return p.rules == c.Rules })]
}

// latestPolicy names the policy of the last commit that had one, as a summary has room for no more.
func latestPolicy(commits []gate.Judged, policies []Policy, address string) Resource {
	for _, c := range slices.Backward(commits) {
		if c.Rules == nil {
			continue
		}
		p := policyOf(c, policies)
		uri := "urn:rein:policy:" + p.SHA256
		if address != "" {
			uri = address + "@" + string(p.Commit) + "#" + gate.Dir
		}
		return Resource{uri, Digest{SHA256: p.SHA256}}
	}
	return Resource{URI: noPolicy}
}
