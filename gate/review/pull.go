package review

import (
	"strconv"

	"rein/gate/history"
)

// PullRefs is where the heads of pull requests are fetched to, each under its number.
const PullRefs = "refs/rein/pulls/"

// A Pull is the pull request that a change was taken from.
type Pull struct {
	Number int    `json:"number"`
	Target string `json:"target"`
	Branch string `json:"branch,omitempty"` // its own, unless it is a fork's
	// IsFork is also set where no forge has said that it is not.
	IsFork bool `json:"fork"`
}

// PullRef names the ref that holds a pull request's head.
func PullRef(number int) string { return PullRefs + strconv.Itoa(number) + "/head" }

// PullBranch is the name under which a pull request's work goes. A fork's own name for it could be that of any branch here.
func PullBranch(number int) string { return BranchName(PullRef(number)) }

// PullTitle names a pull request in a sentence.
func PullTitle(number int) string { return "pull request " + strconv.Itoa(number) }

// IsFromFork reports whether a change may be a stranger's code, which must not run here. That is so of a fork's
// pull request, and of a commit that is here only because a pull request was fetched.
func (d *Desk) IsFromFork(c Change) (bool, error) {
	if c.Pull != nil || c.Tip == "" {
		return c.Pull != nil && c.Pull.IsFork, nil
	}
	pulls, err := d.repo.RefsHolding(c.Tip, PullRefs)
	if err != nil || len(pulls) == 0 {
		return false, err
	}
	branches, err := d.repo.RefsHolding(c.Tip, history.Heads, history.Remotes)
	return len(branches) == 0, err
}
