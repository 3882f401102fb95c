// Package lockfile compares a project's installed dependencies with its lock file.
//
// It reports only what is plain from the package manager's own record. Where the lock file or the record is
// absent, or of an unknown form, it reports nothing. Bundler and Mix make this comparison themselves.
package lockfile

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rein/internal/disk"
	"rein/internal/text"
)

// A Mismatch says how the packages in one folder differ from its lock file.
type Mismatch struct {
	Lock        string // from the top
	Differences []string
	Install     string // the command that mends it, in the lock file's folder
}

// A stack is the package managers that install into one folder.
type stack struct {
	programs string // those that start its checks, and no other stack's
	managers []manager
}

type manager struct {
	lock, record, install string
	// compare gets the lock file's folder, the folder of the check, and the lock file's text.
	compare func(dir, from, lock string) (differences []string)
}

var stacks = []stack{
	{"node npm npx pnpm yarn bun jest vitest tsc eslint", []manager{
		{"npm-shrinkwrap.json", npmRecord, "npm install", compareNpm},
		{"package-lock.json", npmRecord, "npm install", compareNpm},
		{"pnpm-lock.yaml", pnpmRecord, "pnpm install", comparePnpm},
		{"yarn.lock", classicYarnRecord, "yarn install", compareClassicYarn},
		{"yarn.lock", yarnRecord, "yarn install", compareYarn},
		{"yarn.lock", packageMap, "yarn install", comparePackageMap},
	}},
	{"python python3 pytest uv poetry pdm ruff mypy", []manager{
		{"uv.lock", pythonRecord, "uv sync --inexact", comparePython},
		{"poetry.lock", pythonRecord, "poetry install", comparePython},
		{"pdm.lock", pythonRecord, "pdm install", comparePython},
	}},
	{"php composer phpunit pest phpstan", []manager{{"composer.lock", composerRecord, "composer install", compareComposer}}},
	{programs: "go gofmt golangci-lint cargo mvn mvnw gradle gradlew dotnet swift mix bundle ruby terraform"},
}

// Compare looks at the packages that a command may use: those of its folder, of the folders that it names, and
// of the folders above them. The folder is relative to top.
func Compare(top, dir, command string) *Mismatch {
	words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|()='\"", r) })
	folders := []string{dir}
	for _, word := range words {
		if named := path.Join(dir, word); filepath.IsLocal(named) && !path.IsAbs(word) && disk.IsFolder(filepath.Join(top, named)) {
			folders = append(folders, named)
		}
	}
	used := slices.DeleteFunc(slices.Clone(stacks), func(s stack) bool { return !s.isNamedIn(words) })
	if len(used) == 0 {
		used = stacks // behind make or a script, it may be any
	}
	for _, s := range used {
		seen := map[string]bool{}
		for _, from := range folders {
			for folder := from; !seen[folder]; folder = path.Dir(folder) {
				seen[folder] = true
				if m := s.compare(top, folder, from); m != nil {
					return m
				}
			}
		}
	}
	return nil
}

func (s stack) isNamedIn(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(strings.Fields(s.programs), path.Base(word)) })
}

// compare asks the manager that installed last, since a project that has changed managers may have the files of both.
func (s stack) compare(top, folder, from string) (mismatch *Mismatch) {
	dir := filepath.Join(top, folder)
	var last time.Time
	var candidates []manager
	for _, m := range s.managers {
		switch info, err := os.Stat(filepath.Join(dir, m.record)); {
		case err != nil, info.ModTime().Before(last):
		case info.ModTime().Equal(last):
			candidates = append(candidates, m)
		default:
			last, candidates = info.ModTime(), []manager{m}
		}
	}
	for _, m := range candidates {
		lock := read(dir, m.lock)
		if lock == "" {
			continue
		}
		differences := m.compare(dir, filepath.Join(top, from), lock)
		if len(differences) == 0 {
			return nil
		}
		if mismatch == nil {
			mismatch = &Mismatch{path.Join(folder, m.lock), differences, m.install}
		}
	}
	return mismatch
}

// maxFile is the size of the largest lock file or record that is compared.
const maxFile = 64 << 20

// read returns a file's text without its byte order mark and carriage returns, or "".
func read(dir, name string) string {
	file := filepath.Join(dir, name)
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxFile {
		return ""
	}
	data, _ := os.ReadFile(file)
	return strings.ReplaceAll(string(text.WithoutBOM(data)), "\r", "")
}

// versions holds each package's versions, by its name.
type versions map[string][]string

func (v versions) add(name, version string) {
	if name != "" && version != "" && !slices.Contains(v[name], version) {
		v[name] = append(v[name], version)
	}
}

// orNil is for a reader that cannot tell an empty lock file from one of an unknown form.
func (v versions) orNil() versions {
	if len(v) == 0 {
		return nil
	}
	return v
}

// unlike describes the installed versions that are not locked. Locked is nil for a lock file of an unknown form.
func (v versions) unlike(locked versions) (differences []string) {
	if locked == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(v)) {
		for _, version := range slices.Sorted(slices.Values(v[name])) {
			wanted := strings.Join(slices.Sorted(slices.Values(locked[name])), " or ")
			if wanted == "" {
				differences = append(differences, fmt.Sprintf("%s is installed but not locked", name))
			} else if !slices.Contains(locked[name], version) {
				differences = append(differences, fmt.Sprintf("%s is %s instead of %s", name, version, wanted))
			}
		}
	}
	return slices.Compact(differences)
}

func absent(name string) string { return name + " is not installed" }
