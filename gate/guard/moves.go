package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
)

// A move is one that an earlier command of the call has made, so the disk does not show it.
type move struct{ from, to string }

// maxMoves is how many are followed.
const maxMoves = maxMatches

// copy follows cp, mv, install and ln.
func (s *scope) copy(c, flags command, operands []value) {
	last := max(0, len(operands)-1)
	sources, targets := operands[:last], operands[last:]
	dirs := c.values("-t --target-directory")
	if len(dirs) > 0 {
		sources, targets = operands, dirs
	}
	if len(sources) == 0 {
		return
	}
	sources, destination := s.expanded(sources), targets[0]
	intoFolder := len(dirs) > 0 || len(sources) > 1 || strings.HasSuffix(destination.text, "/") || s.isFolder(s.absolute(destination.text))
	intoFolder = intoFolder && !flags.has("-T --no-target-directory")
	if c.name == "mv" && intoFolder {
		sources = s.pickedOneByOne(sources)
	}
	keepsTarget := flags.has("-n --no-clobber") || slices.ContainsFunc(c.args, func(v value) bool { return v.text == "--update=none" }) ||
		(c.name == "ln" && !flags.has("-f --force"))
	backsUp := flags.has("-b --backup -i --interactive")
	for _, source := range sources {
		target := destination
		if intoFolder {
			target.text = filepath.Join(target.text, filepath.Base(source.text))
		}
		content, written := s.files[s.absolute(source.text)]
		switch {
		case source.text == os.DevNull:
			s.write(target, emptying)
		case keepsTarget:
		case backsUp, s.isBackedUp(s.absolute(target.text)) && !s.content(source).stored:
			s.write(target, editing)
		case c.name == "mv" && s.clobbers(source, target), s.content(source).stored, c.name != "mv" && s.isStored(source, target):
			s.write(target, restoring)
		case s.isMovedAway(s.absolute(target.text)):
			s.write(target, editing)
		default:
			s.write(target, replacing)
		}
		if written {
			s.remember(target, content)
		}
		switch c.name {
		case "cp":
			if !flags.has("-s --symbolic-link") && (!keepsTarget || s.isMissing(s.absolute(target.text))) {
				s.noteCopy(source, target, flags.has("-r -R -a --recursive --archive"))
			}
			s.noteCopiedRepository(s.absolute(source.text), s.absolute(target.text))
		case "mv":
			s.moveAway(source, s.absolute(target.text))
			s.noteMove(source, s.absolute(target.text))
		}
	}
}

// isFolder also knows the folders that the call has made or moved.
func (s *scope) isFolder(path string) bool {
	if s.made[path] || disk.IsFolder(path) {
		return true
	}
	i := slices.IndexFunc(s.moved, func(m move) bool { return m.to == path })
	return i >= 0 && disk.IsFolder(s.moved[i].from)
}

// pickedOneByOne replaces a search for files by those that it finds, since two may have the same name.
func (s *scope) pickedOneByOne(sources []value) (files []value) {
	for _, source := range sources {
		found := s.filesOf(source)
		if len(found) == 0 || len(found) > 500 {
			files = append(files, source)
			continue
		}
		for _, path := range found {
			files = append(files, value{text: path})
		}
	}
	return files
}

func (s *scope) filesOf(search value) (files []string) {
	if search.picks == nil || !search.picks.onlyFiles || s.place != here {
		return nil
	}
	for _, root := range search.picks.roots {
		files = append(files, s.picked(stake{root, search.picks.orAll()}, maxMatches)...)
	}
	return files
}

// clobbers judges the files that were moved to the target before. It reports whether the
// move loses the target's own content, which putting a draft or a backup in its place does not.
func (s *scope) clobbers(source, target value) bool {
	from, to := s.absolute(source.text), s.absolute(target.text)
	if s.place != here || !target.known() || from == to || slices.Contains(s.moved, move{from, to}) || disk.IsFolder(from) {
		return false
	}
	if source.picks != nil && !source.known() {
		// Each file that the search finds takes the place of the one before.
		if found := s.filesOf(source); len(found) != 1 {
			s.remove(source, true)
		}
		return true
	}
	movedAway := s.isMovedAway(to)
	movedHere := slices.ContainsFunc(s.moved, func(m move) bool { return m.to == from })
	_, written := s.files[from]
	isDraft := !movedHere && (written || s.isMissing(from) || s.isVersionOf(from, to))
	if isDraft {
		return false
	}
	s.removeMoved(to)
	return !movedAway && !s.isMissing(to)
}

func (s *scope) isMovedAway(path string) bool {
	return slices.ContainsFunc(s.moved, func(m move) bool { return m.from == path })
}

// isVersionOf goes by the names, as in app.js.bak, app.new.js or /tmp/app.js.
func (s *scope) isVersionOf(source, target string) bool {
	name := filepath.Base(target)
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	before, after, related := strings.Cut(filepath.Base(source), stem)
	if !related {
		return false
	}
	isMark := func(word string) bool {
		return oneOf("bak backup orig original old new tmp temp fixed saved save draft updated", word)
	}
	return s.isTemporary(source) || strings.HasSuffix(after, "~") || slices.ContainsFunc(splitName(before+" "+after), isMark)
}

func (s *scope) noteMove(source value, target string) {
	if s.place != here || strings.Contains(target, unknown) || !source.known() {
		return
	}
	path := s.absolute(source.text)
	if i := slices.IndexFunc(s.moved, func(m move) bool { return m.to == path }); i >= 0 {
		s.moved[i].to = target
	} else if len(s.moved) < maxMoves {
		s.moved = append(s.moved, move{path, target})
	}
}

// noteReplaced forgets the move of a file that is written anew: what was moved is a backup.
func (s *scope) noteReplaced(path string) {
	s.moved = slices.DeleteFunc(s.moved, func(m move) bool { return m.from == path })
}

// removeMoved judges a removal by the files that were moved to the path.
func (s *scope) removeMoved(path string) {
	if s.place != here {
		return
	}
	s.forgetBackups(path)
	goes := func(m move) bool { return disk.Holds(path, m.to) }
	gone := slices.DeleteFunc(slices.Clone(s.moved), func(m move) bool { return !goes(m) })
	s.moved = slices.DeleteFunc(s.moved, goes)
	for _, m := range gone {
		s.removePath(s.real(m.from), true, nil)
	}
}

// isStored reports whether a copy over a file of the project comes from a
// committed one. A backup or a new draft is how an edit is made, and is not.
func (s *scope) isStored(source, target value) bool {
	path := s.absolute(source.text)
	rel, inProject := under(s.project, path)
	if _, written := s.files[path]; written || !inProject || s.place != here || s.isMissing(s.absolute(target.text)) {
		return false
	}
	info, err := os.Stat(path)
	w := s.workAt(path)
	if err != nil || info.IsDir() || w == nil || w.load() != nil {
		return false
	}
	return !slices.ContainsFunc(slices.Concat(w.tracked(), w.Untracked, w.Ignored), func(file string) bool { _, ok := under(file, rel); return ok })
}

// moveAway judges the source of a move. One out of a home into the temporary
// folder is a deletion that waits for the next restart.
func (s *scope) moveAway(source value, target string) {
	s.removed = true
	for _, path := range s.matches(source) {
		s.noteIgnoresGone(path, nil)
		_, inProject := under(s.project, s.real(path))
		if target == os.DevNull || s.isVital(path) || !inProject && s.isDisposable(target) {
			s.remove(value{text: path}, true)
		} else if !strings.Contains(path, unknown) && s.place == here {
			s.guarded(s.real(path), true)
		}
	}
}
