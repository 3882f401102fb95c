package lockfile

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
)

const pythonRecord = ".venv/pyvenv.cfg"

// comparePython looks at versions alone. Which of the locked packages belong in an environment depends on
// markers, groups and extras, and people add tools of their own to it.
func comparePython(dir, _, lock string) []string {
	locked, present := pythonPackages(lock), versions{}
	records, _ := fs.Glob(os.DirFS(dir), ".venv/lib/*/site-packages/*.dist-info")
	for _, record := range records {
		name, version, _ := strings.Cut(strings.TrimSuffix(path.Base(record), ".dist-info"), "-")
		name = pythonName(name)
		// These come with the environment, and a package from a folder or from git has whatever version that has.
		isSeed := slices.Contains([]string{"pip", "setuptools", "wheel"}, name)
		if len(locked[name]) > 0 && !isSeed && !disk.Exists(filepath.Join(dir, record, "direct_url.json")) {
			present.add(name, release(version))
		}
	}
	return present.unlike(locked)
}

// pythonPackages reads the name and the version that start each [[package]].
func pythonPackages(text string) versions {
	found, name, inside := versions{}, "", false
	for line := range strings.SplitSeq(text, "\n") {
		key, value, _ := strings.Cut(line, " = ")
		switch {
		case strings.HasPrefix(line, "["):
			name, inside = "", line == "[[package]]"
		case inside && key == "name":
			name = pythonName(strings.Trim(value, `"`))
		case inside && key == "version":
			found.add(name, release(strings.Trim(value, `"`)))
		}
	}
	return found
}

func pythonName(name string) string {
	return strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(name))
}

// release returns the numbers of a version in one spelling, without what follows them: 2024.01.0+cpu is 2024.1.
func release(version string) string {
	if end := strings.IndexFunc(version, func(r rune) bool { return r != '.' && (r < '0' || r > '9') }); end >= 0 {
		version = version[:end]
	}
	numbers := strings.FieldsFunc(version, func(r rune) bool { return r == '.' })
	for i, number := range numbers {
		numbers[i] = strings.TrimLeft(number[:len(number)-1], "0") + number[len(number)-1:]
	}
	for len(numbers) > 1 && numbers[len(numbers)-1] == "0" {
		numbers = numbers[:len(numbers)-1]
	}
	return strings.Join(numbers, ".")
}
