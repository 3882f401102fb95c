package checks

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/klauspost/compress/zstd"
)

// Logs are kept until there are more, or more bytes of them, than this.
const (
	keptLogs     = 200
	keptLogBytes = 256 << 20
)

// A log holds all that one command printed. Output can quote a secret, so logs
// are private to the user and never leave the machine.
type log struct {
	dir  string
	file *os.File
	zstd *zstd.Encoder
	sum  hash.Hash
}

// LogFile returns where the log with the digest is, if it is still kept.
func LogFile(stateDir, digest string) string {
	return filepath.Join(stateDir, "logs", digest[:min(len(digest), 16)]+".log.zst")
}

func newLog(stateDir string) (l *log, err error) {
	l = &log{dir: stateDir, sum: sha256.New()}
	logs := filepath.Dir(LogFile(stateDir, ""))
	if err := os.MkdirAll(logs, 0o777); err != nil {
		return nil, err
	}
	if l.file, err = os.CreateTemp(logs, "running-"); err != nil {
		return nil, err
	}
	l.zstd, err = zstd.NewWriter(l.file, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
	return l, err
}

func (l *log) Write(p []byte) (int, error) {
	_, _ = l.sum.Write(p)
	return l.zstd.Write(p)
}

func (l *log) keep() (file, digest string, err error) {
	digest = hex.EncodeToString(l.sum.Sum(nil))
	file = LogFile(l.dir, digest)
	if err := errors.Join(l.zstd.Close(), l.file.Close()); err != nil {
		return "", "", err
	}
	defer prune(filepath.Dir(file))
	return file, digest, os.Rename(l.file.Name(), file)
}

// discard does nothing to a log that was kept.
func (l *log) discard() {
	_ = l.file.Close()
	_ = os.Remove(l.file.Name())
}

func prune(dir string) {
	entries, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, e := range entries {
		// Another run may be writing its log; one that was killed left its own behind.
		if info, err := e.Info(); err == nil && (filepath.Ext(e.Name()) == ".zst" || time.Since(info.ModTime()) > 7*24*time.Hour) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for i, f := range files {
		if size += f.Size(); i >= keptLogs || i > 0 && size > keptLogBytes {
			_ = os.Remove(filepath.Join(dir, f.Name()))
		}
	}
}
