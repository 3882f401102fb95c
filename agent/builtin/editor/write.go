package editor

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"rein/internal/state"
)

func tooLarge(path string) error {
	return fmt.Errorf("%s: the editor writes files of up to %d MiB; use bash", path, MaxEdit>>20)
}

func create(path, text string) error {
	if len(text) > MaxEdit {
		return tooLarge(path)
	}
	if strings.HasSuffix(path, "/") {
		return fmt.Errorf("%s names a folder, not a file", path)
	}
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s already exists; change it with str_replace or insert", path)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return state.Write(path, []byte(text), 0o666)
}

// edit rewrites a file. The change gets its text without any BOM, and returns the first line changed.
func edit(path string, change func(text string) (string, int, error)) (Result, error) {
	f, err := openText(anywhere{}, path)
	if err != nil {
		return Result{}, err
	}
	defer f.close()
	if f.info.Size() > MaxEdit {
		return Result{}, tooLarge(path)
	}
	if f.info.Mode()&0o222 == 0 || unix.Access(path, unix.W_OK) != nil {
		return Result{}, fmt.Errorf("%s is read-only", path)
	}
	data, err := io.ReadAll(io.LimitReader(f, MaxEdit+1))
	if err != nil {
		return Result{}, err
	}
	before := string(data)
	after, line, err := change(before)
	if err != nil {
		return Result{}, fmt.Errorf("%s is unchanged: %w", path, err)
	}
	if max(len(before), len(after)) > MaxEdit {
		return Result{}, tooLarge(path)
	}
	if err := overwrite(path, f.bom+after, f.info); err != nil {
		return Result{}, fmt.Errorf("%s is unchanged: %w", path, err)
	}
	return Result{Text: fmt.Sprintf("Edited %s at line %d.", path, line), Diff: unified(path, before, after)}, nil
}

func overwrite(path, text string, was fs.FileInfo) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return state.Overwrite(target, []byte(text), was)
}
