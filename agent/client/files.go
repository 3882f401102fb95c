package client

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"rein/internal/state"
)

const maxSize = 4 << 20

// ReadSettings returns "" for a missing file.
func ReadSettings(file string) (string, error) {
	f, err := os.Open(file)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(f, maxSize+1))
	if len(data) > maxSize {
		return "", errors.New("it is larger than the limit of 4 MiB")
	}
	return string(data), err
}

// Rewrite edits a file, keeping its mode and any link to it.
func Rewrite(file string, edit func(string) (string, error)) (changed bool, err error) {
	old, err := ReadSettings(file)
	if err != nil {
		return false, err
	}
	edited, err := edit(old)
	if err != nil || edited == old {
		return false, err
	}
	if _, err := os.Lstat(file); err == nil {
		if file, err = filepath.EvalSymlinks(file); err != nil {
			return false, errors.New("it is a link to a file that is missing")
		}
	}
	err = state.Write(file, []byte(edited), 0o666)
	return err == nil, err
}

// isPlain reports whether a project's file is reached without a link.
func isPlain(top, name string) bool {
	top, _ = filepath.EvalSymlinks(top)
	file, err := filepath.EvalSymlinks(filepath.Join(top, name))
	return err == nil && file == filepath.Join(top, name)
}
