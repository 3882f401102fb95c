package install

import (
	"rein/gate"
	"rein/githooks"
	"rein/internal/text"
)

// A Report says what Init did, and what is left for the user.
type Report struct {
	Hooks   githooks.Installation `json:"hooks"`
	Written []string              `json:"written,omitempty"`
	Listed  bool                  `json:"listed"`
	Next    []gate.Fix            `json:"next,omitempty"`
	Clients []Connection          `json:"clients,omitempty"`
	Entry   []string              `json:"entry,omitempty"` // the files that gained the entry text
	CI      CI                    `json:"ci,omitzero"`

	Incomplete bool     `json:"-"` // some file was left alone
	Warnings   []string `json:"-"`
	Unfetched  error    `json:"-"` // why a clone could not fetch the records
}

func (r *Report) warn(line string) { r.Warnings = append(r.Warnings, line) }

// AgentFiles lists the coding agents' files that were edited.
func (r *Report) AgentFiles() (files []string) {
	for _, c := range r.Clients {
		if c.Edited {
			files = append(files, c.File)
		}
	}
	return append(files, r.Entry...)
}

// askToCommit names edited files that rein has not approved.
func (r *Report) askToCommit(files []string) {
	if len(files) > 0 {
		r.Next = append(r.Next, gate.Fix{Label: "then stage these, to review and commit", Command: "git add" + pathspecs(files)})
	}
}

// pathspecs names files of the work tree from any of its folders.
func pathspecs(files []string) string {
	words := " --"
	for _, file := range files {
		words += " " + text.Shell(":/"+file)
	}
	return words
}
