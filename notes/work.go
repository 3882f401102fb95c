package notes

import (
	"crypto/sha256"
	"fmt"
)

// A Task links a committed tree to its definition of done. It holds the title and
// a digest; the text stays in the trail.
type Task struct {
	Name   string `json:"name"`
	Title  string `json:"title"`
	Digest string `json:"digest"`
	Agent  string `json:"agent,omitempty"` // the coding agent that made the commit
	// Criteria holds the digest of each of its commands, and of those that it dropped after the work began.
	Criteria []string `json:"criteria,omitempty"`
}

// CriterionDigest stands for a criterion's command.
func CriterionDigest(command string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(command)))
}

// A Model says which model reviewer gave an automatic verdict. Its findings can
// quote code, so only their numbers are here.
type Model struct {
	Reviewer string `json:"reviewer"` // the program
	Name     string `json:"name,omitempty"`
	Depth    string `json:"depth,omitempty"`
	Task     string `json:"task,omitempty"` // the name of the definition of done that it saw
	Blocking int    `json:"blocking"`
	Other    int    `json:"other"`
}

// A Topic is what an entry of the trail is about.
type Topic string

// The topics.
const (
	Work       Topic = "work"       // what was done
	Decision   Topic = "decision"   // what was chosen, and why
	Incident   Topic = "incident"   // what went wrong, or keeps going wrong
	Definition Topic = "definition" // one version of a definition of done
)

// A Text is an entry of the trail. Unlike other records it holds prose, and is
// shared only where the policy says so.
type Text struct {
	Topic Topic  `json:"topic"`
	Title string `json:"title"`
	Body  string `json:"body,omitempty"`
	// Name ties entries together: those about one definition, or one proposal.
	Name    string `json:"name,omitempty"`
	Status  string `json:"status,omitempty"` // of what Name names, as of this entry
	Branch  string `json:"branch,omitempty"`
	Agent   string `json:"agent,omitempty"`
	Session string `json:"session,omitempty"`
}
