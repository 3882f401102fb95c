package guard

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
	"rein/internal/known"
)

// places are the folders that decide what a path means. All are free of links.
type places struct {
	cwd, home string
	project   string // the work tree that holds cwd, or cwd itself, or "" if that is no project
	temp      []string
	ownConfig string // the user's settings for rein, and their signing key
	undoStore string // which has copies of uncommitted work, secret files too
}

func findPlaces(getenv func(string) string, cwd string) places {
	p := places{cwd: disk.Resolve(cwd), home: disk.Resolve(cmp.Or(getenv("HOME"), "/root"))}
	p.temp = []string{"/tmp", "/var/tmp", "/private/tmp", "/private/var/folders", "/var/folders", "/dev/shm"}
	tempVariables := known.Collect(func(c known.Client) []string { return []string{c.TempVariable} })
	for _, name := range append(tempVariables, "TMPDIR") {
		if dir := getenv(name); name != "" && filepath.IsAbs(dir) {
			p.temp = append(p.temp, disk.Resolve(dir))
		}
	}
	p.undoStore = filepath.Join(cmp.Or(getenv("XDG_DATA_HOME"), p.home+"/.local/share"), "rein/undo")
	p.ownConfig = filepath.Join(cmp.Or(getenv("XDG_CONFIG_HOME"), p.home+"/.config"), "rein")
	if p.project = cmp.Or(workTreeOf(p.cwd), p.cwd); p.isVital(p.project) || slices.Contains(p.temp, p.project) {
		p.project = ""
	}
	return p
}

func (p places) isUndoStore(path string) bool { return disk.Holds(p.undoStore, path) }

func workTreeOf(path string) string {
	for dir := path; dir != "/" && dir != "."; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}

// under returns a path relative to a folder that holds it, or is it.
func under(dir, path string) (string, bool) {
	if dir == "" {
		return "", false
	}
	if path == dir {
		return ".", true
	}
	return strings.CutPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// isVital reports whether a folder is the root, a home, or one of the system's.
func (p places) isVital(path string) bool {
	_, holdsHome := under(path, p.home)
	return holdsHome || oneOf("/home /Users", filepath.Dir(path)) ||
		oneOf("/ /bin /boot /dev /etc /home /lib /lib64 /opt /proc /root /sbin /srv /sys /usr /usr/bin /usr/lib /usr/local /var /var/lib "+
			"/Applications /Library /System /Users /private/etc /private/var", path)
}

// homeCaches and systemCaches fill again by themselves.
const (
	homeCaches = ".cache .npm .pnpm-store .yarn/cache .yarn/berry/cache .bun/install/cache .gradle/caches .gradle/daemon .m2/repository .cargo/registry .cargo/git " +
		"go/pkg .local/share/pnpm/store .node-gyp .nuget/packages .ivy2/cache .terraform.d/plugin-cache Library/Caches Library/Developer/Xcode/DerivedData"
	systemCaches = "/var/cache/apt /var/cache/apk /var/cache/yum /var/cache/dnf /var/lib/apt/lists"
)

// isDisposable reports whether a path outside the project is temporary, or a cache.
func (p places) isDisposable(path string) bool {
	inside := func(dir string) bool { _, ok := under(dir, path); return ok }
	if rel, ok := under(p.home, path); ok && !slices.ContainsFunc(p.temp, func(dir string) bool { return len(dir) > len(p.home) && inside(dir) }) {
		return slices.ContainsFunc(strings.Fields(homeCaches), func(dir string) bool { _, ok := under(dir, rel); return ok })
	}
	_, holdsProject := under(path, cmp.Or(p.project, unknown))
	return !holdsProject && (slices.ContainsFunc(p.temp, func(dir string) bool { return path != dir && inside(dir) }) ||
		slices.ContainsFunc(strings.Fields(systemCaches), inside))
}

// absolute makes a path absolute by its text alone. It may hold unknown parts.
func (s *scope) absolute(path string) string {
	if !strings.HasPrefix(path, unknown) && !filepath.IsAbs(path) {
		path = s.dir + "/" + path
	}
	if path = filepath.Clean(path); len(path) > maxPath {
		return unknown
	}
	return path
}

// maxPath is the longest path that a system takes.
const maxPath = 4096

func (s *scope) isMissing(path string) bool {
	_, err := os.Lstat(path)
	return s.place == here && !strings.Contains(path, unknown) && err != nil && !s.made[path]
}

// toolPath reads a path as a file tool does.
func (s *scope) toolPath(path string) value {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || rest[0] == '/') {
		path = s.home + rest
	}
	return value{text: path}
}

// maxMatches is how many of a wildcard's files are looked at one by one.
const maxMatches = 2000

// matches returns the absolute paths that a known word names. A wildcard that
// matches nothing, or too much, is returned as it is.
func (s *scope) matches(v value) []string {
	path := s.absolute(v.text)
	if !s.afford(pathCost) {
		return []string{unknown}
	}
	if !v.glob || s.place != here || strings.Contains(path, unknown) || strings.Count(path, "*") > 3 {
		return []string{path}
	}
	found, _ := filepath.Glob(strings.ReplaceAll(path, "[!", "[^"))
	if name := filepath.Base(path); name[0] != '.' {
		found = slices.DeleteFunc(found, func(file string) bool { return filepath.Base(file)[0] == '.' })
	}
	if len(found) == 0 || len(found) > maxMatches || !s.afford(len(found)*pathCost) {
		return []string{path}
	}
	return found
}

// expanded replaces each wildcard by the files that it matches.
func (s *scope) expanded(words []value) (files []value) {
	for _, word := range words {
		if !word.glob || !word.known() {
			files = append(files, word)
			continue
		}
		for _, path := range s.matches(word) {
			files = append(files, value{text: path, glob: path == s.absolute(word.text)})
		}
	}
	return files
}

// show names a path as the user would.
func (p places) show(path string) string {
	path = strings.ReplaceAll(path, unknown, "…")
	if rel, ok := under(p.project, path); ok {
		return rel
	}
	if rel, ok := under(p.home, path); ok {
		return filepath.Join("~", rel)
	}
	return path
}

// unshow is the opposite of show. It returns "" for a path that is not all known.
func (p places) unshow(shown string) string {
	switch rest, inHome := strings.CutPrefix(shown, "~/"); {
	case strings.Contains(shown, "…"):
		return ""
	case inHome:
		return filepath.Join(p.home, rest)
	case filepath.IsAbs(shown):
		return shown
	default:
		return filepath.Join(p.project, shown)
	}
}

func (p places) showAll(paths []string) (shown []string) {
	for _, path := range paths {
		shown = append(shown, p.show(path))
	}
	return shown
}
