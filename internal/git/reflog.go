package git

import "strings"

// CreatedFrom returns the revision that a branch was created from, as it was typed, or "" if the reflogs do not say.
func (r *Repo) CreatedFrom(branch string) (string, error) {
	if id, err := r.Resolve("refs/heads/" + branch); id == "" || err != nil {
		return "", err
	}
	start, err := r.oldestInReflog("refs/heads/"+branch, "branch: Created from ", "")
	if start != "HEAD" {
		return start, err
	}
	return r.oldestInReflog("HEAD", "checkout: moving from ", " to "+branch)
}

// oldestInReflog returns what stands between a prefix and a suffix in the oldest entry that has both.
func (r *Repo) oldestInReflog(ref, prefix, suffix string) (found string, err error) {
	out, err := r.Command("log", "--walk-reflogs", "--no-show-signature", "--format=%gs", "--end-of-options", ref, "--").Output()
	for entry := range strings.SplitSeq(string(out), "\n") {
		rest, starts := strings.CutPrefix(entry, prefix)
		if middle, ends := strings.CutSuffix(rest, suffix); starts && ends {
			found = middle
		}
	}
	return found, err
}
