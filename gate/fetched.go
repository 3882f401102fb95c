package gate

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"rein/gate/history"
	"rein/internal/git"
	"rein/internal/state"
)

// Git fetches commits without their records. This file remembers how far the records reach, so
// that a commit whose approval has yet to be fetched is not taken for one that was forced.

func (g *Gate) fetchedFile(remote string) string {
	return filepath.Join(g.repo.StateDir(), "fetched", url.PathEscape(remote))
}

// noteFetched lists the tips that the remote's protected branches have here. Records go to a
// remote ahead of their commits, so all those of these tips have now arrived.
func (g *Gate) noteFetched(remote string, p Policy) {
	prefix := history.Remotes + remote + "/"
	var tips, patterns []string
	for _, b := range p.Protected {
		if strings.ContainsAny(string(b), "*?[") {
			patterns = []string{prefix}
		} else if id, _ := g.repo.Resolve(prefix + string(b)); id != "" {
			tips = append(tips, string(id))
		}
	}
	if len(patterns) > 0 {
		refs, _ := g.repo.Refs(patterns...)
		for _, ref := range refs {
			if p.Protects(strings.TrimPrefix(ref.Name, prefix)) {
				tips = append(tips, string(ref.ID))
			}
		}
	}
	content := strings.Join(tips, "\n")
	if old, _ := os.ReadFile(g.fetchedFile(remote)); content != "" && content != string(old) {
		_ = state.Write(g.fetchedFile(remote), []byte(content), 0o600) // without it, the user is only asked to fetch again
	}
}

// HasRecordsOf reports whether a remote's records were fetched after one of its protected branches had the commit.
func (g *Gate) HasRecordsOf(remote string, commit ID) bool {
	data, _ := os.ReadFile(g.fetchedFile(remote))
	for field := range strings.FieldsSeq(string(data)) {
		if tip, _ := git.ParseID(field); tip != "" {
			if holds, _ := g.history.Holds(tip, commit); holds {
				return true
			}
		}
	}
	return false
}
