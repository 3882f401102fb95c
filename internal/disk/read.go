package disk

import (
	"fmt"
	"io"
	"io/fs"
	"os"
)

// ReadFile reads a file of at most so many MiB. It is for a file that a clone can
// bring, which may be of any size, or a link to a device.
func ReadFile(file string, mib int) ([]byte, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(f, int64(mib)<<20+1))
	if len(data) > mib<<20 {
		return nil, &fs.PathError{Op: "read", Path: file, Err: fmt.Errorf("the file is larger than the limit of %d MiB", mib)}
	}
	return data, err
}
