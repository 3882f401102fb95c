package enforce

import (
	"os"
	"path/filepath"

	"rein/agent/client"
	"rein/internal/disk"
	"rein/project"
)

// A client that borrows another's hooks sends an event twice where the project has its own hooks too. Judged twice, a call
// would spend its one approval and then be blocked. So the borrowed hook stands back, but only once it is sure that the own one
// runs: settings that came during a session, or that the client cannot read, have not been loaded.

// ownHooksMark returns the file that shows a session to run its client's own hooks, and the top of its project.
func (s Session) ownHooksMark() (mark, top string, ok bool) {
	place, ok := project.Find(disk.Resolve(s.Dir))
	if !ok || s.ID == "" {
		return "", "", false
	}
	return s.memoryFile(place) + ".own", place.Top, true
}

// noteOwnHooks writes the mark at the rare events. If that fails, events are judged twice, which is the safe mistake.
func (s Session) noteOwnHooks(c *client.Description, kind client.Kind) {
	if c.Borrows == nil || (kind != client.Start && kind != client.Prompt) {
		return
	}
	if mark, _, ok := s.ownHooksMark(); ok && os.MkdirAll(filepath.Dir(mark), 0o777) == nil {
		_ = os.WriteFile(mark, nil, 0o600)
	}
}

func (s Session) isAnsweredByOwnHook(c *client.Description, kind client.Kind) bool {
	mark, top, ok := s.ownHooksMark()
	// At a start the two hooks may run side by side, and the settings have only just been loaded.
	return ok && (kind == client.Start || disk.Exists(mark)) && c.HasHook(top, kind)
}
