// Package pulls joins a project to the pull requests on its forge. A witness signs the reviews that
// were given there, and rein's verdict goes back as a status.
package pulls

import (
	"fmt"
	"slices"

	"rein/gate"
	"rein/gate/forge/api"
	"rein/gate/history"
	"rein/notes"
	"rein/project"
)

// Fetch brings in the pull requests' commits, those of forks too, and the branches that they are for.
func Fetch(p *project.Project, remote string, pulls ...api.Pull) error {
	// A refspec without a glob fails where the remote lacks the ref.
	var refspecs []string
	for _, pull := range pulls {
		if target := "+" + history.Heads + pull.Target + "*:" + targetRef(remote, pull) + "*"; !slices.Contains(refspecs, target) {
			refspecs = append(refspecs, target)
		}
	}
	return fetchWith(p, remote, refspecs, pulls)
}

// fetchWith adds to some refspecs those of the heads that are not here yet.
func fetchWith(p *project.Project, remote string, refspecs []string, pulls []api.Pull) error {
	for _, pull := range pulls {
		if has, _ := p.Repo.Has(pull.Head); !has {
			refspecs = append(refspecs, fmt.Sprintf("+%s*:refs/rein/pulls/%d/head*", pull.HeadRef, pull.Number))
		}
	}
	if len(refspecs) == 0 {
		return nil
	}
	if err := p.Repo.Fetch(remote, refspecs...); err != nil {
		return gate.Unreachable(&notes.RemoteError{Remote: remote, Err: err})
	}
	return nil
}

// obtain reports whether a commit is here, after asking the remote for it if it was not. A force
// push leaves a commit on no ref, and forges still serve it for a while.
func obtain(p *project.Project, remote string, commit gate.ID) bool {
	if has, _ := p.Repo.Has(commit); has {
		return true
	}
	return commit != "" && p.Repo.Fetch(remote, string(commit)) == nil
}

func targetRef(remote string, pull api.Pull) string {
	return history.Remotes + remote + "/" + pull.Target
}

// Change returns what a pull request that has been fetched adds to its target.
func Change(p *project.Project, remote string, pull api.Pull) (gate.Change, error) {
	obtain(p, remote, pull.Head) // a failure shows as the commit's absence
	return p.Gate.Select(remote + "/" + pull.Target + ".." + string(pull.Head))
}
