//go:build ruleguard

package gorules

import "github.com/quasilyte/go-ruleguard/dsl"

func rawGit(m dsl.Matcher) {
	m.Match(`exec.Command("git", $*_)`, `exec.CommandContext($_, "git", $*_)`).Report("give the command a name in internal/git")
}
