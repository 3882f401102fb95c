package git

import "strings"

// HeadRef returns the ref that HEAD names in dir, or "" if there is none.
func HeadRef(dir string, env []string) string {
	ref, _ := NewCommand(dir, env, "symbolic-ref", "--quiet", "HEAD").Line()
	return ref
}

// JustBranchedFrom returns the branch that was checked out before the current one, if both are still at one commit.
func JustBranchedFrom(dir string, env []string) (branch string, ok bool) {
	out, _ := NewCommand(dir, env, "rev-parse", "HEAD", "@{-1}", "--abbrev-ref", "@{-1}").Line()
	words := strings.Fields(out)
	if len(words) != 3 || words[0] != words[1] {
		return "", false
	}
	return words[2], true
}
