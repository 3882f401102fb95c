package disk

import (
	"time"

	"golang.org/x/sys/unix"
)

// Born returns when a file or a folder was made, or the zero time where that is not kept.
func Born(path string) time.Time {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) != nil {
		return time.Time{}
	}
	return time.Unix(stat.Btim.Unix())
}
