package guard

import (
	"path/filepath"
	"strings"

	"rein/gate"
	"rein/internal/disk"
)

// A newRepository is one that the call itself makes. It maps each remote's name to its address.
type newRepository map[string]string

// noteRepository follows git init, git clone and git remote add.
func (g gitCall) noteRepository() {
	words := command{args: g.operands}
	switch {
	case g.name == "init":
		g.noteNew(words.word(0), newRepository{})
	case g.name == "clone" && len(g.operands) > 0:
		dir := words.word(1)
		if dir == "" {
			dir = strings.TrimSuffix(filepath.Base(words.word(0)), ".git")
		}
		g.noteNew(dir, newRepository{"origin": g.address(words.word(0))})
	case g.name == "remote" && oneOf("add set-url", words.word(0)):
		if remotes := g.newRepositoryAt(g.dir); remotes != nil {
			remotes[words.word(1)] = g.address(words.word(2))
		}
	}
}

func (g gitCall) noteNew(name string, remotes newRepository) {
	dir := g.real(g.absolute(name))
	if g.place != here || strings.Contains(dir, unknown) || disk.Exists(dir+"/.git") || dir == g.project {
		return
	}
	if !disk.Exists(dir) || g.isTemporary(dir) {
		g.newRepos[dir] = remotes
	}
}

func (s *scope) noteCopiedRepository(source, target string) {
	if s.place == here && s.isTemporary(target) && disk.IsFolder(source+"/.git") {
		s.newRepos[s.real(target)] = newRepository{}
	}
}

// address returns a remote's path on this machine, or "" if it is elsewhere.
func (g gitCall) address(remote string) string {
	path := strings.TrimPrefix(remote, "file://")
	if strings.Contains(path, ":") {
		return ""
	}
	return g.real(g.absolute(path))
}

func (j *judge) newRepositoryAt(path string) newRepository {
	for dir := path; len(dir) > 1; dir = filepath.Dir(dir) {
		if remotes := j.newRepos[dir]; remotes != nil {
			return remotes
		}
	}
	return nil
}

func (p places) isTemporary(path string) bool {
	return !disk.Holds(p.project, path) && p.isDisposable(path)
}

// isThrowaway reports a repository that the call has made, or one in a temporary folder.
// A linked work tree is neither, since its branches and stashes are another's.
func (g gitCall) isThrowaway() bool {
	if g.place != here || g.exported["GIT_DIR"]+g.exported["GIT_WORK_TREE"] != "" {
		return false
	}
	if g.newRepositoryAt(g.dir) != nil {
		return true
	}
	return g.work != nil && g.isTemporary(g.work.top) && disk.IsFolder(g.work.top+"/.git")
}

// isGated reports whether the repository has a policy of rein's.
func (g gitCall) isGated() bool {
	return g.newRepositoryAt(g.dir) == nil && g.work != nil && disk.Exists(filepath.Join(g.work.top, gate.PolicyFile))
}

// isThrowawayRemote reports whether a push goes from one throwaway repository to another.
func (g gitCall) isThrowawayRemote(remote string) bool {
	if !g.isThrowaway() {
		return false
	}
	path, added := g.newRepositoryAt(g.dir)[remote]
	if !added && strings.Contains(remote, "/") {
		path = g.address(remote)
	}
	return path != "" && (g.newRepos[path] != nil || g.isTemporary(path))
}
