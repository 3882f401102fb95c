package githooks

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
	"rein/internal/text"
)

// lefthook regenerates the hooks that its config names, even during a commit.
// rein registers as the rc file in the local config, which every generated hook
// sources. A job would not do: lefthook skips jobs when it sees no files, and
// passes when its own binary is missing. Other hooks are rein's own, as in a folder.
type lefthook struct{ folder }

const (
	rcName = "lefthook.sh"
	rcWord = `"` + stateWord + `/` + rcName + `"`
	// lefthookBody starts the part of a generated hook that follows the rc line.
	lefthookBody = "call_lefthook()\n"
	excluded     = "# lefthook's local config, " + mark + "\n"
)

func (l lefthook) String() string { return l.dir + ", through lefthook" }

func (l lefthook) rcFile() string      { return filepath.Join(l.repo.StateDir(), rcName) }
func (l lefthook) excludeFile() string { return filepath.Join(l.repo.CommonDir, "info", "exclude") }

func (l lefthook) isInUse() bool {
	return l.repo.WorkTree != "" && (findLefthookConfig(l.repo.WorkTree, mainConfig) != "" ||
		slices.ContainsFunc(clientNames, func(name Name) bool { return isGenerated(l.file(name)) }))
}

func isGenerated(file string) bool { return strings.Contains(contents(file), "\n"+lefthookBody) }

// rcLine is what lefthook generates for an rc setting.
func rcLine(rc string) string {
	if rc == "" {
		return ""
	}
	return "[ -f " + rc + " ] && . " + rc + "\n\n"
}

func (l lefthook) runs(name Name) bool {
	file := l.file(name)
	return isLive(file) || isExecutable(file) && strings.Contains(contents(file), rcLine(rcWord)) && isOurs(l.rcFile()) && isOurs(wrapperFile(l.repo))
}

// seed gives a new worktree the local config before lefthook can regenerate the
// hooks there without it.
func seed() string {
	present := func(kind string) string {
		return `	for rein_file in ` + strings.Join(lefthookConfigs(kind), " ") + "; do\n" + `		if [ -f "$rein_file" ]; then `
	}
	return "rein_seed() {\n" + present(localConfig) + "return; fi\n\tdone\n" +
		present(mainConfig) + "printf %s " + text.Shell(newLocalConfig) + " >" + newLocalName + "; return; fi\n\tdone\n}\nrein_seed\n"
}

// usersRC returns the rc setting that rein's stands in for.
func (l lefthook) usersRC() (string, error) {
	localFile, mainFile := findLefthookConfig(l.repo.WorkTree, localConfig), findLefthookConfig(l.repo.WorkTree, mainConfig)
	local, errLocal := readRC(localFile)
	main, errMain := readRC(mainFile)
	var inherited string
	if both := contents(localFile) + contents(mainFile); strings.Contains(both, "extends") || strings.Contains(both, "remotes") {
		inherited = l.generatedRC()
	}
	return cmp.Or(local, main, inherited), errors.Join(errLocal, errMain)
}

// generatedRC reads the user's rc from the hooks, which alone show a setting
// that comes from an extended or remote config.
func (l lefthook) generatedRC() string {
	for _, script := range append(l.generated(), l.rcFile()) {
		for line := range strings.Lines(contents(script)) {
			if _, rc, ok := strings.Cut(strings.TrimSpace(line), " ] && . "); ok && rc != rcWord {
				return rc
			}
		}
	}
	return ""
}

func (l lefthook) generated() (files []string) {
	entries, _ := os.ReadDir(l.dir)
	for _, e := range entries {
		if file := filepath.Join(l.dir, e.Name()); isGenerated(file) {
			files = append(files, file)
		}
	}
	return files
}

// regenerate changes the hooks' rc line as lefthook would, which need not be on PATH.
func (l lefthook) regenerate(edit func(head string) string) error {
	for _, file := range l.generated() {
		if _, err := rewrite(file, func(script string) string {
			head, body, _ := strings.Cut(script, lefthookBody)
			return edit(head) + lefthookBody + body
		}); err != nil {
			return err
		}
	}
	return nil
}

func (l lefthook) install(w writer, binary string) error {
	rc, err := l.usersRC()
	if err != nil {
		return err
	}
	if err := writeScript(l.rcFile(), header+seed()+`. "`+stateWord+"/"+wrapperName+"\"\n"+rcLine(rc)); err != nil {
		return err
	}
	if _, err := rewrite(l.excludeFile(), func(s string) string { return excludeLocal + strings.Replace(s, excludeLocal, "", 1) }); err != nil {
		return err
	}
	if err := l.eachLocalConfig(w, register); err != nil {
		return err
	}
	if err := l.regenerate(func(head string) string { return withRCLine(head, rc) }); err != nil {
		return err
	}
	for _, name := range append(namesFor(l.repo), postCheckout) {
		s := script(name, earlierWord(name), binary)
		if name == postCheckout {
			s = forwarder(name, earlierWord(name)).beforeEarlier(seed())
		}
		if file := l.file(name); isGenerated(file) {
			err = os.Chmod(file, 0o755)
		} else {
			err = l.place(w, s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withRCLine puts rein's rc line in place of the user's in a generated hook, and keeps all else.
func withRCLine(head, usersRC string) string {
	switch {
	case strings.Contains(head, rcLine(rcWord)):
		return head
	case usersRC != "" && strings.Contains(head, rcLine(usersRC)):
		return strings.Replace(head, rcLine(usersRC), rcLine(rcWord), 1)
	default:
		return head + rcLine(rcWord)
	}
}

const (
	localPattern = "/" + newLocalName + "\n"
	excludeLocal = excluded + localPattern
)

// eachLocalConfig edits the local config of every work tree, and reports this
// one's if the edit has to be committed.
func (l lefthook) eachLocalConfig(w writer, edit func(dir string) (changed string, err error)) error {
	dirs, err := l.repo.Checkouts()
	for _, dir := range dirs {
		file, failed := edit(dir)
		err = errors.Join(err, failed)
		if name, here := strings.CutPrefix(file, l.repo.WorkTree+"/"); here && dir == l.repo.WorkTree && l.repo.IsTracked(name) {
			w.done.Edited = append(w.done.Edited, name)
		}
	}
	return err
}

func (l lefthook) remove(w writer) error {
	if !disk.Exists(l.rcFile()) {
		return nil
	}
	rc, _ := l.usersRC() // a broken config must not stand in the way of leaving
	if err := l.eachLocalConfig(w, unregister); err != nil {
		return err
	}
	if err := l.regenerate(func(head string) string { return strings.Replace(head, rcLine(rcWord), rcLine(rc), 1) }); err != nil {
		return err
	}
	dirs, err := l.repo.Checkouts()
	if err != nil {
		return err
	}
	// A local config that outlives rein holds the user's own settings, which git add must not pick up.
	isKept := slices.ContainsFunc(dirs, func(dir string) bool { return disk.Exists(filepath.Join(dir, newLocalName)) })
	_, err = rewrite(l.excludeFile(), func(s string) string {
		rest := strings.Replace(s, excludeLocal, "", 1)
		if isKept && !strings.Contains("\n"+rest, "\n"+localPattern) {
			return strings.Replace(s, excludeLocal, localPattern, 1)
		}
		return rest
	})
	return errors.Join(err, os.Remove(l.rcFile()))
}
