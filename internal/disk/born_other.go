//go:build !linux && !darwin

package disk

import "time"

// Born returns the zero time, since this system's record of when a file was made is not read.
func Born(string) time.Time { return time.Time{} }
