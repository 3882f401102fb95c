package state

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// ErrLocked says that a lock was not free in time.
var ErrLocked = errors.New("another process holds it")

// Lock waits for a lock file, however long that takes. The system frees the lock when its holder dies.
func Lock(file string, perm fs.FileMode) (unlock func(), err error) {
	return take(file, perm, func(lock *flock.Flock) (bool, error) { return true, lock.Lock() })
}

// TryLock is Lock that does not wait.
func TryLock(file string, perm fs.FileMode) (unlock func(), err error) {
	return take(file, perm, (*flock.Flock).TryLock)
}

// LockWithin is Lock for a lock that is held for moments. It gives up after wait.
func LockWithin(file string, perm fs.FileMode, wait time.Duration) (unlock func(), err error) {
	return take(file, perm, func(lock *flock.Flock) (bool, error) {
		ctx, cancel := context.WithTimeout(context.Background(), wait)
		defer cancel()
		held, err := lock.TryLockContext(ctx, 2*time.Millisecond)
		if errors.Is(err, context.DeadlineExceeded) {
			return false, nil
		}
		return held, err
	})
}

// LockContext is Lock for a lock that may be held for minutes. It gives up when ctx ends.
func LockContext(ctx context.Context, file string, perm fs.FileMode) (unlock func(), err error) {
	return take(file, perm, func(lock *flock.Flock) (bool, error) { return lock.TryLockContext(ctx, 50*time.Millisecond) })
}

func take(file string, perm fs.FileMode, acquire func(*flock.Flock) (bool, error)) (unlock func(), err error) {
	if err := makeFolder(file, perm); err != nil {
		return nil, err
	}
	lock := flock.New(file, flock.SetPermissions(perm))
	held, err := acquire(lock)
	if err != nil {
		return nil, err
	}
	if !held {
		return nil, fmt.Errorf("cannot lock %s: %w", file, ErrLocked)
	}
	return func() { _ = lock.Unlock() }, nil
}

// IsLocked reports whether some process holds a lock file. It creates nothing.
func IsLocked(file string) bool {
	lock := flock.New(file, flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Unlock() }()
	free, err := lock.TryRLock()
	return !free && err == nil
}

// LockOpen waits to lock an open file or folder. The lock lasts until every process that has inherited f has closed it.
func LockOpen(f *os.File) error { return syscall.Flock(int(f.Fd()), syscall.LOCK_EX) }

// TryLockOpen is LockOpen that does not wait.
func TryLockOpen(f *os.File) error {
	return syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}

// LockOpenToRead is LockOpen for a lock that readers share.
func LockOpenToRead(f *os.File) error { return syscall.Flock(int(f.Fd()), syscall.LOCK_SH) }
