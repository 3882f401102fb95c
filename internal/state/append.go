package state

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// Append adds lines to a log. What a full disk cuts short is taken back, as it
// would spoil the next line too. It neither makes the folder nor waits for the disk.
func Append(file string, lines []byte, perm fs.FileMode) error {
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, perm)
	if err != nil {
		return err
	}
	n, err := f.Write(lines)
	if err != nil && n > 0 {
		if start, seekErr := f.Seek(-int64(n), io.SeekCurrent); seekErr == nil {
			err = errors.Join(err, f.Truncate(start))
		}
	}
	return errors.Join(err, f.Close())
}
