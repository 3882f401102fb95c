package enforce

import (
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"rein/project"
)

// setAsideOthersWork marks what changed between the last stop and this turn's prompt, so that the agent does not answer for it.
// It goes by the files' times, which spares the prompt a git status.
func (m *memory) setAsideOthersWork(top string, changed project.Changes) (foundAny bool) {
	if m.TurnBegan.IsZero() {
		return false
	}
	for _, file := range news(changed, m.Recorded) {
		if !lastChange(filepath.Join(top, file)).Before(m.TurnBegan) {
			continue
		}
		for _, known := range []*project.Changes{&m.Found, &m.Recorded, &m.Noticed} {
			if *known == nil {
				*known = project.Changes{}
			}
			(*known)[file] = changed[file]
		}
		foundAny = true
	}
	return foundAny
}

// lastChange returns a file's change time, which a move or a copy cannot keep. For a deleted file, it is that of the nearest folder.
func lastChange(path string) time.Time {
	var stat unix.Stat_t
	for unix.Lstat(path, &stat) != nil && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	return time.Unix(stat.Ctim.Unix())
}
