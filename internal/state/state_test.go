package state

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func modeOf(t *testing.T, file string) fs.FileMode {
	t.Helper()
	info, err := os.Stat(file)
	if err != nil {
		t.Fatal(err)
	}
	return info.Mode().Perm()
}

func TestAFolderIsAsPrivateAsItsFile(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o002))
	for _, c := range []struct{ perm, file, folder fs.FileMode }{{0o600, 0o600, 0o700}, {0o666, 0o664, 0o775}} {
		file := filepath.Join(t.TempDir(), "new/file")
		if err := WriteJSON(file, []int{1}, c.perm); err != nil {
			t.Fatal(err)
		}
		if got, folder := modeOf(t, file), modeOf(t, filepath.Dir(file)); got != c.file || folder != c.folder {
			t.Errorf("%v gives a file of %v in a folder of %v", c.perm, got, folder)
		}
	}
}

func TestWriteKeepsPermissionsAndLeavesNothingElse(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "file")
	if err := errors.Join(Write(file, []byte("old"), 0o600), Write(file, []byte("new"), 0o666)); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(file)
	if entries, _ := os.ReadDir(dir); string(data) != "new" || len(entries) != 1 || modeOf(t, file) != 0o600 {
		t.Errorf("found %q with mode %v among %v", data, modeOf(t, file), entries)
	}
}

func TestWriteInFollowsNoLinkOut(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	root, err := os.OpenRoot(dir)
	if err := errors.Join(err, Symlink(outside, filepath.Join(dir, "out"))); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = root.Close() }()
	if WriteIn(root, "out/file", nil, 0o666) == nil {
		t.Error("a file was written outside the root")
	}
	if err := WriteIn(root, "file", nil, 0o666); err != nil {
		t.Error(err)
	}
}

func TestALockHasOneHolder(t *testing.T) {
	file := filepath.Join(t.TempDir(), "new/lock")
	unlock, err := Lock(file, 0o600)
	if err != nil || !IsLocked(file) {
		t.Fatalf("the lock is not held: %v", err)
	}
	if _, err := TryLock(file, 0o600); !errors.Is(err, ErrLocked) {
		t.Errorf("TryLock: %v", err)
	}
	if _, err := LockWithin(file, 0o600, time.Millisecond); !errors.Is(err, ErrLocked) {
		t.Errorf("LockWithin: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := LockContext(ctx, file, 0o600); !errors.Is(err, context.Canceled) {
		t.Errorf("LockContext: %v", err)
	}
	time.AfterFunc(10*time.Millisecond, unlock)
	unlock, err = LockWithin(file, 0o600, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	unlock()
	if IsLocked(file) {
		t.Error("the lock is still held")
	}
}
