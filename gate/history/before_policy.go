package history

import (
	"os"
	"path/filepath"
	"strings"

	"rein/gate/policy"
	"rein/internal/git"
	"rein/internal/state"
)

// PolicyChanges lists, oldest first, the commits on tip's first-parent line that change the policy or its list of
// people, and that target lacks.
//
// With no target, git would search all the years before rein. So it remembers the last commit before the first such change.
func (r *Repo) PolicyChanges(tip, target ID) ([]git.Commit, error) {
	if target != "" || r.git.Shallow {
		return r.git.Touching(tip, target, policy.PolicyFile, policy.SignersFile)
	}
	known := r.recallBeforePolicy()
	changes, err := r.git.TouchingAfter(tip, known, policy.PolicyFile, policy.SignersFile)
	if err == nil && len(changes) > 0 && len(changes[0].Parents) > 0 && changes[0].Parents[0] != known {
		_ = state.Write(r.beforePolicyFile(), []byte(r.sealed(changes[0].Parents[0])), 0o666) // without it, the next search is slow too
	}
	return changes, err
}

func (r *Repo) beforePolicyFile() string { return filepath.Join(r.git.StateDir(), "before-policy") }

// sealed adds a sum, so that a damaged file names no other commit.
func (r *Repo) sealed(commit ID) string {
	return string(commit + " " + r.git.BlobID([]byte("before the policy: "+commit)))
}

func (r *Repo) recallBeforePolicy() ID {
	data, _ := os.ReadFile(r.beforePolicyFile())
	word, _, _ := strings.Cut(string(data), " ")
	commit, _ := git.ParseID(word)
	if commit == "" || string(data) != r.sealed(commit) {
		return ""
	}
	if has, _ := r.git.Has(commit); !has {
		return ""
	}
	return commit
}
