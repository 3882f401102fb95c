package attest

import (
	"time"

	"rein/gate"
	"rein/notes"
)

// The names that in-toto and SLSA give to the formats, and rein's name as a verifier.
const (
	payloadType   = "application/vnd.in-toto+json"
	statementType = "https://in-toto.io/Statement/v1"
	summaryType   = "https://slsa.dev/verification_summary/v1"
	slsaVersion   = "1.2"
	verifierID    = "urn:rein:verifier:v1"
)

// A Statement is an in-toto statement about one commit.
type Statement struct {
	Type          string     `json:"_type"`
	Subject       [1]Subject `json:"subject"`
	PredicateType string     `json:"predicateType"`
	Predicate     Summary    `json:"predicate"`
}

// A Subject is the commit that a statement is about.
type Subject struct {
	Digest      Digest      `json:"digest"`
	Annotations Annotations `json:"annotations"`
}

// A Digest is in-toto's set of hashes for one thing.
type Digest struct {
	Commit gate.ID `json:"gitCommit,omitempty"`
	Tree   gate.ID `json:"gitTree,omitempty"`
	SHA256 string  `json:"sha256,omitempty"`
}

// Annotations hold rein's details, because a strict reader refuses a summary with fields that SLSA does not define.
type Annotations struct {
	SourceRefs []string `json:"sourceRefs"`
	Rein       Details  `json:"rein"`
}

// A Summary is SLSA's verification summary.
type Summary struct {
	Verifier     Verifier  `json:"verifier"`
	TimeVerified time.Time `json:"timeVerified"`
	ResourceURI  string    `json:"resourceUri"`
	Policy       Resource  `json:"policy"`
	Result       Result    `json:"verificationResult"`
	Levels       []Claim   `json:"verifiedLevels"`
	SLSAVersion  string    `json:"slsaVersion"`
}

// A Verifier is the program that made a summary.
type Verifier struct {
	ID string `json:"id"`
}

// A Resource is a file or a set of files.
type Resource struct {
	URI    string `json:"uri"`
	Digest Digest `json:"digest,omitzero"`
}

// A Result is a verdict in SLSA's words.
type Result string

// The results.
const (
	Passed Result = "PASSED"
	Failed Result = "FAILED"
)

// Details are the facts behind a summary. They hold no prose but the reason for an override.
type Details struct {
	Version    string       `json:"version"`
	Signer     Signer       `json:"signer"`
	Range      gate.Release `json:"range"`
	Branch     string       `json:"branch"`
	Problems   []gate.Code  `json:"problems"`
	Policies   []Policy     `json:"policies"`
	Landings   []Landing    `json:"landings"`
	Exceptions []Exception  `json:"exceptions"`
}

// A Signer tells a reader which key to look for in a list that they trust.
type Signer struct {
	Email       string `json:"email,omitempty"` // empty where the key is not listed
	Fingerprint string `json:"fingerprint"`
}

// A Policy is the files that some rules were read from.
type Policy struct {
	// SHA256 is that of what sha256sum prints for the files.
	SHA256   string       `json:"sha256"`
	Commit   gate.ID      `json:"commit"` // one that holds them
	Enforced bool         `json:"enforced"`
	Files    []PolicyFile `json:"files"`

	rules *gate.Rules
}

// A PolicyFile is one file of a policy.
type PolicyFile struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// A Landing is some commits that joined the protected branch together.
type Landing struct {
	Commit  gate.ID  `json:"commit"` // the last of them
	Tree    gate.ID  `json:"tree"`
	Policy  string   `json:"policy"` // its SHA256
	Commits []Commit `json:"commits"`
	Checks  []Check  `json:"checks"`

	hasPassedRequired bool
}

// A Commit is one commit of a landing.
type Commit struct {
	ID        gate.ID         `json:"commit"`
	Author    string          `json:"author"`
	State     gate.State      `json:"state"`
	Reviewers []gate.Reviewer `json:"reviewers,omitempty"`
}

// A Check is one command's run on a landing's tree. The command is left out, as it may hold a local path.
type Check struct {
	Slot    string       `json:"slot"`
	Project string       `json:"project"`
	Result  notes.Result `json:"result"`
	Tests   *notes.Tests `json:"tests,omitempty"`
	By      string       `json:"by"`
}
