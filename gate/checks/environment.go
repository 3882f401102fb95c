package checks

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"rein/gate/checks/clean"
	"rein/gate/checks/outcome"
	"rein/internal/git"
	"rein/internal/known"
	"rein/internal/state"
)

// WorktreeID names a worktree in a form that fits a database's name. It is the
// same on every run there, and differs from every other on the machine.
func WorktreeID(repo *git.Repo) string {
	name := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToLower(filepath.Base(cmp.Or(repo.WorkTree, repo.GitDir))))
	return fmt.Sprintf("%.20s_%.4x", name, sha256.Sum256([]byte(repo.GitDir)))
}

const worktreeVariable = "REIN_WORKTREE"

// lock makes runs in one worktree take turns, as they share its environment.
func (s *session) lock(ctx context.Context) error {
	file := filepath.Join(s.Repo.GitDir, "rein-checks.lock")
	if !s.Repo.IsWritable() {
		file = filepath.Join(clean.StateDir(s.Repo), "rein-checks.lock")
	}
	unlock, err := state.TryLock(file, 0o600)
	if errors.Is(err, state.ErrLocked) {
		if getenv(s.Env, worktreeVariable) == WorktreeID(s.Repo) {
			return errors.New("a check runs rein gate itself, which would never end")
		}
		s.started("waiting for another run in this worktree")
		unlock, err = state.LockContext(ctx, file, 0o600)
	}
	if err == nil {
		s.unlock = unlock
	}
	return err
}

func getenv(env []string, name string) string {
	for _, v := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(v, name+"="); ok {
			return value
		}
	}
	return ""
}

// environment is what a command in dir runs with.
func (s *session) environment(dir string, forTests bool) []string {
	id := WorktreeID(s.Repo)
	// Bash would run these before the command, or in place of a program.
	env := slices.DeleteFunc(outcome.MakeEnv(git.CleanEnv(known.WithoutSecrets(s.Env))), func(v string) bool {
		return strings.HasPrefix(v, "BASH_ENV=") || strings.HasPrefix(v, "BASH_FUNC_")
	})
	env = append(env, "PWD="+dir, worktreeVariable+"="+id, "NO_COLOR=1", "PYTHONDONTWRITEBYTECODE=1")
	env = append(env, s.space.paths(dir, env)...)
	if forTests {
		env = outcome.Env(dir, env)
	}
	fill := strings.NewReplacer("{worktree}", id, "{root}", s.space.dir)
	for _, name := range slices.Sorted(maps.Keys(s.Checks.Env)) {
		env = append(env, name+"="+fill.Replace(s.Checks.Env[name]))
	}
	return env
}
