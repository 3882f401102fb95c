package undo

import "rein/internal/generated"

// compare returns nothing, a change of the file, a dropped version of the index, or both.
func compare(path Path, old, now file) []difference {
	var found []difference
	if hasChanged(path, old, now) {
		isMinor := old.Kind == output && !generated.LooksWritten(string(path))
		found = append(found, difference{Change: Change{Path: path, Before: old.Version, After: now.Version, Minor: isMinor}, old: old, now: now})
	}
	was := old.Staged.Version
	isElsewhere := was.ID == old.ID || was.ID == now.ID
	if !was.isWork() || old.Staged.Blob == now.Staged.Blob || isElsewhere || now.Kind.isRestless() {
		return found
	}
	if now.Staged.Blob == "" && (!old.Exists() || old.ID == old.Base) && !now.isWork() {
		// The index had the only work at this path, so the file is where it belongs.
		old.Version = was
		return []difference{{Change{Path: path, Before: was, After: now.Version}, old, now, true}}
	}
	return append(found, difference{Change{Path: path, Before: was, After: now.Staged.Version, Staged: true}, old, now, true})
}

func hasChanged(path Path, old, now file) bool {
	switch {
	case old.NotKept == built || (now.NotKept == built && !old.Exists()):
		return false
	case path.isFolder():
		return old.Exists() && !old.Kind.isRestless() && now.Stamp == stamp{}
	case old.Kind.isRestless() || now.Kind.isRestless():
		return old.isWork() && now.folderIsGone
	case old.NotKept != "" || now.NotKept != "":
		return old.Stamp != now.Stamp
	default:
		return !old.equals(now.Version)
	}
}
