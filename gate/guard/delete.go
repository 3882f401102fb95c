package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
	"rein/internal/generated"
)

// A selection is the files that a search picks under some folders.
type selection struct {
	roots []string // absolute
	// picks reports whether a file goes, by itself or with a folder above it. Nil picks all.
	picks func(root, file string) bool
	// junk is set where it picks only what tools make, such as *.pyc.
	junk bool
	// onlyFiles is set where it names files, and no folders.
	onlyFiles bool
	// ofKeys is set where it looks for files that may hold a private key.
	ofKeys bool
}

func (found *selection) orAll() func(root, file string) bool {
	if found.picks == nil {
		return func(_, _ string) bool { return true }
	}
	return found.picks
}

// remove judges the deletion of what a word names.
func (s *scope) remove(v value, recursive bool) {
	s.removed = true
	switch {
	case s.place == throwaway || v.text == "":
	case v.picks != nil && v.picks.junk:
		s.riskPicked(v.picks)
	case v.picks != nil:
		for _, root := range v.picks.roots {
			s.removePath(root, true, v.picks.picks)
		}
	case v.text == unknown && s.loaded(v).known():
		for _, file := range s.lines(v) {
			s.remove(file, recursive)
		}
	default:
		for _, path := range s.matches(v) {
			s.removeMoved(path)
			// With a final slash, rm goes through a link. Without, it removes the link.
			if strings.HasSuffix(v.text, "/") {
				path = s.real(path)
			} else {
				path = filepath.Join(s.real(filepath.Dir(path)), filepath.Base(path))
			}
			if dir, name := filepath.Split(path); v.glob && strings.ContainsAny(path, "*?[") {
				s.removeMatching(dir, name, recursive)
			} else if v.glob && filepath.Base(v.text) == "*" && s.isVital(filepath.Clean(dir)) {
				s.removePath(filepath.Clean(dir), true, nil)
			} else {
				s.removePath(path, recursive || v.eachOf, nil)
			}
		}
	}
}

func (s *scope) real(path string) string {
	if s.place != here || path == s.cwd || strings.Contains(path, unknown) {
		return path
	}
	return disk.Resolve(path)
}

// removeMatching judges a wildcard whose files were not listed.
func (s *scope) removeMatching(dir, name string, recursive bool) {
	if i := strings.IndexAny(dir, "*?["); i >= 0 {
		dir = filepath.Dir(dir[:i] + "x")
	}
	dir = filepath.Clean(dir)
	if name != "*" && (isJunk(name) || s.isDisposable(filepath.Join(dir, "x"))) {
		return
	}
	var picks func(root, file string) bool
	if name != "*" {
		picks = named([]string{name}, recursive)
	} else if slices.Contains(s.temp, dir) && s.isDisposable(dir+"/x") {
		s.flag(deleteOutside, "everything in "+dir).fill("PATH", s.pathWord(dir))
		return
	} else if _, inside := under(s.project, dir); inside {
		picks = func(root, file string) bool { return !strings.HasPrefix(file, root+"/.") }
	}
	s.removePath(dir, recursive || !strings.Contains(dir, unknown), picks)
}

// hookManagers are the files that run a project's hooks. Editing one is ordinary work.
const hookManagers = ".husky .husky/pre-* .husky/commit-msg lefthook.yml lefthook.yaml .lefthook.yml .pre-commit-config.yaml"

func (s *scope) removePath(path string, recursive bool, picks func(root, file string) bool) {
	if s.place != here || strings.Contains(path, unknown) {
		s.removeUnseen(path, recursive)
		return
	}
	s.risk(path, picks)
	s.noteIgnoresGone(path, picks)
	if picks == nil && s.guarded(path, recursive) {
		return
	}
	if rel, _ := under(s.project, path); matchesOne(hookManagers, rel) && picks == nil && !s.isMissing(path) {
		s.flag(removeHooks, rel)
	}
	_, inProject := under(s.project, path)
	switch _, madeHere := s.files[path]; {
	case madeHere && s.isMissing(path), s.made[path]:
	case picks == nil && s.isVital(path):
		s.flag(deleteEverything, s.show(path)).fill("PATH", s.pathWord(path))
	case inProject:
		s.removeInProject(path, recursive, picks)
	case !s.isDisposable(path) && (picks == nil && !generated.Likely(filepath.Base(path)) || picks != nil && !s.isDisposable(path+"/x")):
		s.flag(deleteOutside, s.show(path)).because("git cannot bring it back", 15).fill("PATH", s.pathWord(path))
	}
}

// removeUnseen judges a path that cannot be looked at, by its names alone.
func (s *scope) removeUnseen(path string, recursive bool) {
	known, _, partly := strings.Cut(path, unknown)
	name := filepath.Base(path)
	switch {
	case !partly && s.isVital(path):
		s.flag(deleteEverything, path)
	case generated.Likely(path), generated.IsOutputFolder(name) && (partly || name != "tmp"), known != "" && s.isDisposable(filepath.Clean(known+"x")):
	case s.place == here && len(known) > 1:
		// Whatever the rest is, it is below this folder.
		dir := filepath.Dir(known + "x")
		if _, inside := under(s.project, s.real(dir)); recursive || !inside {
			ending := path[strings.LastIndex(path, unknown)+1:]
			s.removePath(s.real(dir), true, func(_, file string) bool {
				return strings.HasPrefix(file, known) && strings.Contains(file+"/", ending+"/")
			})
		}
	case partly && recursive:
		s.flag(deleteUnknown, s.show(strings.TrimPrefix(path, "/"+unknown+"/")))
	case !partly:
		s.flag(deleteOutside, path).because("it is on another machine", 15)
	}
}

func (s *scope) removeInProject(path string, recursive bool, picks func(root, file string) bool) {
	info, err := os.Lstat(path)
	if err != nil || info.IsDir() && !recursive || info.Mode()&os.ModeSymlink != 0 && picks == nil {
		return
	}
	s.noteDeleted(path)
	picked := func(file string) bool { return picks == nil || picks(path, file) }
	s.forgetBackups(path)
	lost := slices.DeleteFunc(s.lost(path, picked), s.survivesInBackup)
	// A linked work tree's history is in the repository that it belongs to.
	holdsHistory := disk.IsFolder(path+"/.git") || (path == s.project && disk.Exists(path+"/.git"))
	switch {
	case holdsHistory && picked(path+"/.git/HEAD") && !s.isScratchClone(path):
		if picks != nil || !s.isOwnScratch(path, []string{path}) {
			s.flag(deleteRepository, s.show(path), s.showAll(lost)...).because("it holds history", 20)
		}
	case len(lost) > 0 && !s.isOwnScratch(path, lost):
		aside := path
		if picks != nil || disk.Holds(path, s.callDir) {
			aside = lost[0]
		}
		s.flag(deleteWork, "", s.showAll(lost)...).because("it is in no commit", 15).fill("PATH", s.pathWord(aside))
	}
}

// isJunk reports whether a name, or a pattern for names, is only ever given by a tool.
func isJunk(name string) bool { return generated.Always(name) || generated.Always(name+"/package/") }

// named picks the files whose name matches or, with folders, that are in a folder
// whose name does.
func named(patterns []string, folders bool) func(root, file string) bool {
	return func(root, file string) bool {
		rel, _ := under(filepath.Dir(root), file)
		names := strings.Split(rel, "/")
		if !folders {
			names = names[len(names)-1:]
		}
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			if strings.Contains(pattern, "/") {
				// In find's -path, a wildcard crosses folders.
				flat := func(s string) string { return strings.ReplaceAll(strings.TrimPrefix(s, "./"), "/", "\x01") }
				return globMatch("*"+flat(pattern), flat(file)) || folders && globMatch("*"+flat(pattern+"/*"), flat(file))
			}
			return slices.ContainsFunc(names, func(name string) bool { return globMatch(strings.ToLower(pattern), strings.ToLower(name)) })
		})
	}
}
