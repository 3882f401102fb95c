package githooks

import (
	"strings"

	"rein/gate"
)

// ForPusher words the verdict on one ref for whoever pushes. Where a merge needs a
// colleague, the first fix puts the commits where that colleague can see them.
func (h Hook) ForPusher(o gate.Outcome) gate.Verdict {
	canShare := o.Stage == gate.AtMerge && h.Repo.WorkTree != "" && o.New != "" && len(o.Commits) > 0
	for i, p := range o.Problems {
		if !p.NeedsOthers || !canShare {
			continue
		}
		if share := h.TowardsReview(o.Commits[len(o.Commits)-1].ID); strings.HasPrefix(share, "git push") {
			o.Problems[i].Fixes = append([]gate.Fix{{Label: "share it first", Command: share}}, p.Fixes...)
		}
	}
	return h.ForUser(o.Verdict)
}
