package disk

import (
	"io"
	"os"
)

// Start returns up to n bytes from the start of a regular file, and nothing of anything else.
func Start(file string, n int64) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()
	data, _ := io.ReadAll(io.LimitReader(f, n))
	return string(data)
}
