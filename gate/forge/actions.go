package forge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"rein/internal/git"
)

// OnActions reports whether this is a job of GitHub, Gitea or Forgejo Actions.
// All three set GitHub's variables.
func OnActions(getenv func(string) string) bool {
	return getenv("GITHUB_ACTIONS") == "true" || getenv("GITEA_ACTIONS") == "true" || getenv("FORGEJO_ACTIONS") == "true"
}

// maxPayload is above the 25 MB at which GitHub caps an event.
const maxPayload = 32 << 20

type payload struct {
	Ref         string `json:"ref"`
	Before      string `json:"before"`
	After       string `json:"after"`
	PullRequest *struct {
		Base, Head struct{ Ref, SHA string }
	} `json:"pull_request"`
	MergeGroup struct {
		BaseRef string `json:"base_ref"`
		BaseSHA string `json:"base_sha"`
		HeadSHA string `json:"head_sha"`
	} `json:"merge_group"`
	Repository struct {
		DefaultBranch string `json:"default_branch"`
	} `json:"repository"`
}

func actionsEvent(getenv func(string) string) (*Event, error) {
	file, err := os.Open(getenv("GITHUB_EVENT_PATH"))
	if err != nil {
		return nil, unknown("the job's event (GITHUB_EVENT_PATH) cannot be read: " + err.Error())
	}
	defer func() { _ = file.Close() }()
	return parseActions(file, getenv)
}

func parseActions(r io.Reader, getenv func(string) string) (*Event, error) {
	var p payload
	if err := json.NewDecoder(io.LimitReader(r, maxPayload)).Decode(&p); err != nil {
		return nil, unknown(fmt.Sprintf("the job's event (GITHUB_EVENT_PATH) is not UTF-8 JSON, with no byte order mark, of at most %d MiB: %v", maxPayload>>20, err))
	}
	var f fields
	e := Event{Default: p.Repository.DefaultBranch}
	switch name := getenv("GITHUB_EVENT_NAME"); {
	case strings.HasPrefix(name, "pull_request") && p.PullRequest != nil:
		base := p.PullRequest.Base
		e.Kind, e.Ref = Proposed, f.ref("pull_request.base.ref", heads+cmp.Or(base.Ref, getenv("GITHUB_BASE_REF")))
		e.Old, _ = git.ParseID(base.SHA)
		e.Tip = f.commit("pull_request.head.sha", p.PullRequest.Head.SHA)
	case name == "merge_group":
		group := p.MergeGroup
		e.Kind, e.Ref = Proposed, f.ref("merge_group.base_ref", group.BaseRef)
		e.Old, _ = git.ParseID(group.BaseSHA)
		e.Tip = f.commit("merge_group.head_sha", group.HeadSHA)
	case name == "push":
		e.Kind, e.Ref = Pushed, f.ref("ref", cmp.Or(p.Ref, getenv("GITHUB_REF")))
		e.Old, e.Tip = f.id("before", p.Before), f.id("after", p.After)
	case name == "workflow_dispatch", name == "schedule", name == "release":
		e.Kind, e.Ref = Started, f.ref("GITHUB_REF", getenv("GITHUB_REF"))
		e.Tip = f.commit("GITHUB_SHA", getenv("GITHUB_SHA"))
	default:
		return nil, unknown(fmt.Sprintf("the event %q names no change to verify", name))
	}
	return f.done(e)
}
