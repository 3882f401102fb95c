package enforce

import (
	"os"
	"strings"
	"sync"
	"time"

	"rein/agent/undo"
	"rein/internal/disk"
)

// ownFiles returns a test of whether this session made a file or a folder. Where the snapshots
// do not tell, it is enough that it has appeared since the session started.
func (s Session) ownFiles() func(path string) bool {
	makers := sync.OnceValue(func() func(string) undo.Maker {
		if snapshots, on := s.snapshots(); on {
			return snapshots.Makers()
		}
		return func(string) undo.Maker { return undo.Unknown }
	})
	isNew := sync.OnceValue(s.newFiles)
	return func(path string) bool {
		maker := makers()(path)
		return maker == undo.ThisSession || (maker == undo.Unknown && isNew()(path))
	}
}

func (s Session) newFiles() func(path string) bool {
	var m memory
	place, _, _ := s.here()
	if place.Top != "" {
		m = s.recall(place)
	}
	return func(path string) bool {
		file, inside := strings.CutPrefix(path, place.Top+"/")
		info, err := os.Lstat(path)
		if !inside || m.Started.IsZero() || err != nil {
			return false
		}
		if info.IsDir() {
			return disk.Born(path).After(m.Started)
		}
		_, found := m.Found[file]
		// A file's time comes from a coarser clock than the session's.
		return !found && info.ModTime().After(m.Started.Add(-time.Second))
	}
}
