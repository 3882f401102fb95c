package githooks

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
	"rein/internal/git"
	"rein/internal/text"
)

// husky 9 points core.hooksPath at DIR/_, which it regenerates, and runs the
// committed scripts in DIR. rein adds a line to those.
type husky struct {
	repo *git.Repo
	dir  string // relative to the work tree
}

// huskyLine is committed, so it is the same on every machine. Ending in a
// comment, it also survives a checkout with CRLF.
const huskyLine = `rein_wrapper="` + stateWord + `/` + wrapperName + `"; ` +
	`[ -f "$rein_wrapper" ] || { echo "rein: blocked: rein is not set up in this clone (hooks-missing); install rein, then run: rein init" >&2; exit 126; }; ` +
	`. "$rein_wrapper" ` + mark + "\n"

// huskyNewFile tells a script that rein made from one that was empty.
const huskyNewFile = "# Put other commands below. " + mark + "\n"

func withoutHuskyLines(script string) string { return without(script, huskyLine+huskyNewFile) }

func huskyAt(repo *git.Repo, setting string) (husky, bool) {
	h := husky{repo, path.Dir(setting)}
	generated := filepath.Join(repo.WorkTree, setting)
	// A new worktree lacks the generated folder until its packages are installed.
	isHusky := path.Base(setting) == "_" && (disk.Exists(filepath.Join(generated, "h")) || path.Base(h.dir) == ".husky")
	return h, isHusky && repo.WorkTree != "" && filepath.IsLocal(setting) && h.isEditable()
}

// isEditable refuses links, through which an edit would reach some other file.
func (h husky) isEditable() bool {
	return !slices.ContainsFunc(clientNames, func(name Name) bool {
		for file := h.script(name); file != "."; file = path.Dir(file) {
			if isLink(filepath.Join(h.repo.WorkTree, file)) {
				return true
			}
		}
		return false
	})
}

func (h husky) String() string { return h.dir + ", through husky" }

func (h husky) script(name Name) string { return path.Join(h.dir, string(name)) }
func (h husky) file(name Name) string   { return filepath.Join(h.repo.WorkTree, h.script(name)) }

func (h husky) runs(name Name) bool {
	if sameFolder(h.repo.HooksDir, overlayDir(h.repo)) {
		return overlay{repo: h.repo}.runs(name)
	}
	script := strings.ReplaceAll(contents(h.file(name)), "\r\n", "\n")
	return isExecutable(filepath.Join(h.repo.HooksDir, string(name))) && isOurs(wrapperFile(h.repo)) && script == withHuskyLine(script)
}

// In a linked worktree husky's scripts may not run at all.
func (h husky) chained(name Name) string {
	if sameFolder(h.repo.HooksDir, overlayDir(h.repo)) {
		return ""
	}
	return h.file(name)
}

func (h husky) vacancy(Name) string { return "" }

// withHuskyLine puts the line above every command, where nothing can skip it.
func withHuskyLine(script string) string {
	head, rest := "", script
	for line := range strings.Lines(script) {
		if !strings.HasPrefix(line, "#") || !strings.HasSuffix(line, "\n") {
			break
		}
		head, rest = head+line, rest[len(line):]
	}
	if first, _, _ := strings.Cut(rest, "\n"); strings.TrimSuffix(first, "\r")+"\n" == huskyLine {
		return script
	}
	return head + huskyLine + without(rest, huskyLine)
}

func (h husky) install(w writer, binary string) error {
	for _, name := range clientNames {
		isNew := !disk.Exists(h.file(name))
		changed, err := rewrite(h.file(name), func(script string) string {
			if isNew {
				return huskyLine + huskyNewFile
			}
			return withHuskyLine(script)
		})
		if err != nil {
			return err
		}
		if changed {
			w.done.Edited = append(w.done.Edited, h.script(name))
		}
	}
	// Linked worktrees go through the overlay, which steps back where husky runs rein.
	err := overlay{repo: h.repo}.writeHooks(w, h.dir+"/_", func(name Name, earlier string) hookScript {
		return script(name, earlier, binary).beforeEarlier(leaveToHusky(h.script(name)))
	})
	if err != nil {
		return err
	}
	return linkWorktrees(h.repo)
}

func leaveToHusky(script string) string {
	return `if [ -x "$earlier" ] && [ "${HUSKY-}" != 0 ] && grep -qsF ` + text.Shell(mark) + " " + text.Shell(script) +
		`; then exec "$earlier" "$@"; fi` + "\n"
}

// marked lists the hooks whose script holds rein's line.
func (h husky) marked() []Name {
	if h.repo.WorkTree == "" || !h.isEditable() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(clientNames), func(name Name) bool { return !strings.Contains(contents(h.file(name)), mark) })
}

// own lists the scripts that differ from HEAD by rein's line alone, in the index too.
func (h husky) own() (scripts []string) {
	for _, name := range h.marked() {
		committed, staged := h.repo.CommittedFile(h.script(name)), h.repo.StagedFile(h.script(name))
		ignored := h.repo.IsIgnored(h.script(name))
		isOwn := func(script string) bool { return withoutHuskyLines(script) == string(committed) }
		if !ignored && isOwn(contents(h.file(name))) && isOwn(string(staged)) {
			scripts = append(scripts, h.script(name))
		}
	}
	return scripts
}

func (h husky) remove(w writer) (err error) {
	for _, name := range h.marked() {
		if strings.ReplaceAll(contents(h.file(name)), "\r\n", "\n") == huskyLine+huskyNewFile {
			err = os.Remove(h.file(name))
		} else {
			_, err = rewrite(h.file(name), withoutHuskyLines)
		}
		if err != nil {
			return err
		}
		if strings.Contains(contents(h.file(name)), stateWord) {
			w.note("rein's line in %s was changed, so it is left for you to remove", h.script(name))
		} else {
			w.done.Edited = append(w.done.Edited, h.script(name))
		}
	}
	return nil
}
