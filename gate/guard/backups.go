package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
)

// A backup is a copy or a patch that an earlier command of the call has made.
type backup struct {
	path  string
	holds func(file string) bool
}

func (s *scope) noteBackup(target value, holds func(file string) bool) {
	path := s.absolute(target.text)
	canBeWritten := s.isFolder(filepath.Dir(path)) || s.isTemporary(path)
	if s.place == here && target.known() && !strings.HasPrefix(path, "/dev/") && canBeWritten && len(s.backups) < maxMoves {
		s.backups = append(s.backups, backup{path, holds})
	}
}

// noteCopy takes one source of cp, and its target.
func (s *scope) noteCopy(source, target value, recursive bool) {
	from := s.absolute(source.text)
	if source.known() && !disk.Holds(from, s.absolute(target.text)) {
		s.noteBackup(target, func(file string) bool { return file == from || (recursive && disk.Holds(from, file)) })
	}
}

func (s *scope) isBackedUp(file string) bool {
	return slices.ContainsFunc(s.backups, func(b backup) bool { return b.holds(file) })
}

// forgetBackups takes a path that is removed or written anew.
func (s *scope) forgetBackups(path string) {
	s.backups = slices.DeleteFunc(s.backups, func(b backup) bool { return disk.Holds(path, b.path) })
}

// survivesInBackup is for a file that is about to go. From then on it counts as moved to its
// backup, so that removing that too is a loss.
func (s *scope) survivesInBackup(file string) bool {
	i := slices.IndexFunc(s.backups, func(b backup) bool { return b.holds(file) })
	if i < 0 || len(s.moved) >= maxMoves {
		return false
	}
	s.moved = append(s.moved, move{file, s.backups[i].path})
	return true
}

// patched returns a test of whether the patch that git diff prints brings a file back, or nil if it prints none.
func (g gitCall) patched() func(file string) bool {
	if g.name != "diff" || g.work == nil || !g.hasOnly("-p --patch --binary --no-color --no-ext-diff --full-index") || !joined(g.operands).known() {
		return nil
	}
	paths := g.operands
	ofHead := len(paths) > 0 && paths[0].text == "HEAD"
	if ofHead {
		paths = paths[1:]
	}
	// A word that is no file is a commit, and a patch between two commits holds nothing of the work tree.
	if slices.ContainsFunc(paths, func(v value) bool { return !strings.Contains(v.text, "*") && g.isMissing(g.absolute(v.text)) }) {
		return nil
	}
	return func(file string) bool {
		rel, _ := under(g.work.top, file)
		changed := slices.Contains(g.work.Unstaged, rel)
		if slices.Contains(g.work.Staged, rel) {
			changed = ofHead
		}
		return changed && g.selects(paths, file) && (g.flags.has("--binary") || !strings.Contains(disk.Start(file, 8000), "\x00"))
	}
}

// A parking is a secret file that the call has put under another name.
type parking struct {
	from  string
	leaks []leak // of the finding that this has earned, if any
}

// comesBack reports whether a copy returns a secret file to where the call took it from. After a move, nothing of it is left behind.
func (s *scope) comesBack(program string, source, target value) bool {
	parked, ok := s.parked[s.absolute(source.text)]
	if !ok || parked.from != s.absolute(target.text) {
		return false
	}
	if program == "mv" {
		s.passOn(parked.leaks)
	}
	return true
}

func (s *scope) park(source, target value, leaks []leak) {
	if s.place != here || !target.known() || strings.Contains(target.text, ":") || (len(leaks) == 0 && !s.isSecret(source)) {
		return
	}
	s.parked[s.absolute(target.text)] = parking{s.absolute(source.text), leaks}
	if len(leaks) > 0 {
		s.remember(target, secretValue)
	}
}
