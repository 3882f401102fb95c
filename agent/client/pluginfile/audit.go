package pluginfile

import (
	"io/fs"
	"path/filepath"
	"slices"

	"rein/agent/client"
	"rein/internal/document"
)

// Watch adds the scripts that a client loads from a folder to the baseline, since each is a hook.
func Watch(a client.Auditor, dir string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && entry.Name() == "node_modules":
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains([]string{".js", ".ts"}, filepath.Ext(path)):
			a.Watch(client.HookDrift, client.Limit, a.Load(path, asDigest).Find("code"))
		}
		return nil
	})
}

// asDigest reads a script as one setting.
func asDigest(script string) (*document.Value, error) {
	return document.JSON(`{"code": "` + client.Digest([]byte(script)) + `"}`)
}
