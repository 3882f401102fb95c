package forge

import (
	"cmp"

	"rein/gate"
	"rein/internal/git"
)

// gitlabEvent never reads CI_MERGE_REQUEST_DIFF_BASE_SHA: that is a merge base,
// so the author chooses it, and the policy with it.
func gitlabEvent(getenv func(string) string) (*Event, error) {
	var f fields
	e := Event{Kind: Started, Default: getenv("CI_DEFAULT_BRANCH"), Tip: f.commit("CI_COMMIT_SHA", getenv("CI_COMMIT_SHA"))}
	if target := getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"); target != "" {
		if project := getenv("CI_MERGE_REQUEST_PROJECT_ID"); project != "" && project != getenv("CI_PROJECT_ID") {
			return nil, &gate.Problem{Code: TargetUnknown, Summary: "this pipeline runs in a fork, whose branches are not the target's",
				Details: []gate.Detail{{Label: "to verify it", Text: "a member of the target project runs the pipeline from the merge request"}}}
		}
		// Only merged-result pipelines set these two. CI_COMMIT_SHA is then a trial merge.
		e.Old, _ = git.ParseID(getenv("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"))
		e.Tip = f.commit("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", cmp.Or(getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"), string(e.Tip)))
		e.Kind, e.Ref = Proposed, heads+target
		return f.done(e)
	}
	if tag := getenv("CI_COMMIT_TAG"); tag != "" {
		e.Ref = tags + tag
		return f.done(e)
	}
	e.Ref = f.ref("CI_COMMIT_BRANCH", heads+getenv("CI_COMMIT_BRANCH"))
	// In other pipelines an all-zero id does not mean that the branch is new.
	if getenv("CI_PIPELINE_SOURCE") == "push" {
		e.Kind, e.Old = Pushed, f.id("CI_COMMIT_BEFORE_SHA", getenv("CI_COMMIT_BEFORE_SHA"))
	}
	return f.done(e)
}
