package lockfile

import "encoding/json"

const composerRecord = "vendor/composer/installed.json"

// composerFile is the form of both the lock file and the record.
type composerFile struct {
	Packages    []struct{ Name, Version string }
	PackagesDev []struct{ Name, Version string } `json:"packages-dev"`
	Dev         bool                             // those were installed too
}

func compareComposer(dir, _, text string) []string {
	var lock, record composerFile
	if json.Unmarshal([]byte(text), &lock) != nil || json.Unmarshal([]byte(read(dir, composerRecord)), &record) != nil {
		return nil
	}
	present, locked := versions{}, versions{}
	for _, p := range record.Packages {
		present.add(p.Name, p.Version)
	}
	var missing []string
	for i, p := range append(lock.Packages, lock.PackagesDev...) {
		locked.add(p.Name, p.Version)
		if isWanted := i < len(lock.Packages) || record.Dev; isWanted && len(present[p.Name]) == 0 {
			missing = append(missing, absent(p.Name))
		}
	}
	return append(present.unlike(locked), missing...)
}
