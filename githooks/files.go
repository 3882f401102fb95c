package githooks

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
	"rein/internal/state"
)

// maxScriptMiB bounds a hook, and a hook manager's settings.
const maxScriptMiB = 8

// contents returns a file's text, or "" if it cannot be read.
func contents(file string) string {
	data, _ := disk.ReadFile(file, maxScriptMiB)
	return string(data)
}

func isLink(file string) bool {
	_, err := os.Readlink(file)
	return err == nil
}

func isExecutable(file string) bool {
	info, err := os.Stat(file)
	return err == nil && !info.IsDir() && info.Mode()&0o111 != 0
}

// isOurs recognises rein's script whatever has been added to it, and without its title.
// Taken for another's, it would be moved aside and then call itself.
func isOurs(file string) bool {
	script := contents(file)
	callsAside := strings.Contains(script, "\nearlier="+asideWord)
	return !isLink(file) && (strings.Contains(script, "\n"+signature) || callsAside)
}

func sameFolder(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return a == b || errA == nil && errB == nil && os.SameFile(x, y)
}

func writeScript(file, content string) error {
	// Write keeps the mode of a file that is there, which may have lost its x.
	return errors.Join(state.Write(file, []byte(content), 0o755), os.Chmod(file, 0o755))
}

// rewrite edits a file that is not rein's, keeping its mode and any link to it.
// A missing file reads as "", and is made only if the edit adds something.
func rewrite(file string, edit func(string) string) (changed bool, err error) {
	data, err := disk.ReadFile(file, maxScriptMiB)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	edited := edit(string(data))
	if edited == string(data) {
		return false, nil
	}
	if target, err := filepath.EvalSymlinks(file); err == nil {
		file = target
	}
	return true, state.Write(file, []byte(edited), 0o666)
}

// without drops the lines that rein added to a file. One that was changed since is the user's.
func without(file, added string) string {
	reins := strings.Split(strings.TrimSpace(added), "\n")
	var kept strings.Builder
	for line := range strings.Lines(file) {
		if !slices.Contains(reins, strings.TrimSpace(line)) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
