package pi

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rein/agent/client"
	"rein/internal/disk"
	"rein/internal/document"
	"rein/internal/text"
)

// trust is what each user does once.
const trust = "start pi here, and trust the folder (or use /trust)"

func examine(s client.SetUp) []client.Problem {
	if entry := excludingEntry(read(filepath.Join(s.Top, settingsFile)), s.Top); entry != nil {
		fix := "remove " + text.Shell(entry.Text) + " from extensions in " + settingsFile
		return []client.Problem{{Text: settingsFile + " switches rein's extension off", Fix: fix}}
	}
	if s.Client.OnMachine() && !trusts(s.Client.HomeDir(), s.Top) {
		return []client.Problem{{Text: "pi does not trust this folder, so it skips rein's extension", Fix: trust}}
	}
	return nil
}

// read returns nil for settings that cannot be read, in which nothing is set.
func read(file string) *document.Value {
	settings, _ := client.ReadSettings(file)
	root, _ := document.JSON(settings)
	return root
}

// trusts goes by the decision for the nearest folder that has one.
func trusts(home, top string) bool {
	decisions := read(filepath.Join(home, "trust.json"))
	for dir := disk.Resolve(top); ; dir = filepath.Dir(dir) {
		if decision := decisions.Member(dir); decision != nil && decision.Text != "null" {
			return decision.Text == "true"
		}
		if dir == filepath.Dir(dir) {
			return read(filepath.Join(home, "settings.json")).StringAt("defaultProjectTrust") == "always"
		}
	}
}

// excludingEntry returns the entry of a project's settings that keeps rein's extension from loading, or nil.
// A -PATH overrides a +PATH, which overrides a !PATTERN.
func excludingEntry(settings *document.Value, top string) (excluding *document.Value) {
	spellings := []string{strings.TrimPrefix(extensionFile, ".pi/"), filepath.Join(top, extensionFile)}
	isForced := false
	for _, entry := range settings.ListAt("extensions") {
		if entry.Text == "" {
			continue
		}
		sign, name := entry.Text[0], path.Clean(entry.Text[1:])
		matches := func(file string) bool {
			ok, _ := path.Match(strings.ReplaceAll(name, "**/", ""), file)
			return ok
		}
		switch {
		case sign == '-' && slices.Contains(spellings, name):
			return entry
		case sign == '+' && slices.Contains(spellings, name):
			isForced = true
		case sign == '!' && (slices.ContainsFunc(spellings, matches) || matches(path.Base(extensionFile))):
			excluding = entry
		}
	}
	if isForced {
		return nil
	}
	return excluding
}
