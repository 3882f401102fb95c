package githooks

import "rein/internal/git"

// MustStandIn reports whether the standby hook has to answer, as git will not reach rein through
// the hook's own file this time. It calls mend where that file does not lead to rein.
func MustStandIn(repo *git.Repo, name Name, mend func()) bool {
	if Reaches(repo, name) {
		return false
	}
	// git has listed this event's hooks already, so it runs a mended file only if one was there.
	isListed := HasFile(repo, name)
	mend()
	return !isListed || !Reaches(repo, name)
}
