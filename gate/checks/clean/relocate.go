package clean

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"rein/internal/disk"
)

// holdsPaths reports whether an installed file may name its own folder or the work tree.
// Scripts do, and so do the files of an editable install, and pnpm's note of what it has checked.
func (m *mirror) holdsPaths(file string) bool {
	dir, name := filepath.Split(file)
	switch {
	case m.isDeclared:
		return false
	case !m.isEnvironment:
		return strings.HasSuffix(dir, "/.bin/") || strings.HasPrefix(name, ".pnpm-workspace-state")
	case strings.HasSuffix(dir, "/site-packages/"):
		return strings.HasSuffix(name, ".pth") || strings.HasSuffix(name, ".egg-link") || strings.Contains(name, "editable")
	default:
		return strings.HasSuffix(dir, "/bin/") || name == "direct_url.json"
	}
}

// copyWithPaths copies a file, and makes the paths in its text lead into the checkout.
func (m *mirror) copyWithPaths(from, to string, original *unix.Stat_t) error {
	perm := fs.FileMode(original.Mode).Perm()
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	content := string(data)
	if isPackageMap(from) {
		content = m.movePackageMap(content, filepath.Dir(from), filepath.Dir(to))
	} else if !strings.Contains(content, "\x00") {
		var pairs []string
		for _, move := range m.moves {
			// A neighbour's name may start with the folder's.
			for _, end := range "/:\r\n\"' " {
				pairs = append(pairs, move.from+string(end), move.to+string(end))
			}
		}
		content = strings.TrimSuffix(strings.NewReplacer(pairs...).Replace(content+"\n"), "\n")
	}
	if isPlainFile(to, perm) && disk.Start(to, int64(len(content))+1) == content {
		return nil
	}
	return errors.Join(removeAll(to), os.WriteFile(to, []byte(content), perm), os.Chtimes(to, time.Time{}, time.Unix(original.Mtim.Unix())))
}

func isPlainFile(file string, perm fs.FileMode) bool {
	info, err := os.Lstat(file)
	return err == nil && info.Mode() == perm
}

// isPackageMap reports whether the file is where Yarn's Plug'n'Play lists its packages.
func isPackageMap(file string) bool {
	return strings.HasSuffix(file, "/.pnp.cjs") || strings.HasSuffix(file, "/.pnp.data.json")
}

// movePackageMap mends the relative paths by which a package map reaches Yarn's cache outside the work tree.
func (m *mirror) movePackageMap(content, fromDir, toDir string) string {
	const key = `"packageLocation": "`
	parts := strings.Split(content, key)
	for i := 1; i < len(parts); i++ {
		location, rest, ok := strings.Cut(parts[i], `"`)
		// After __virtual__/NAME/COUNT, a path goes on from that many folders above the one that holds __virtual__.
		base, virtual, isVirtual := strings.Cut(location, "__virtual__/")
		fields := strings.SplitN(virtual, "/", 3)
		target := filepath.Join(fromDir, location)
		if isVirtual && len(fields) == 3 {
			count, _ := strconv.ParseUint(fields[1], 10, 8)
			target = filepath.Join(fromDir, base, strings.Repeat("../", int(count)), fields[2])
		}
		if !ok || disk.Holds(m.moves[len(m.moves)-1].from, target) {
			continue
		}
		if isVirtual {
			way, _ := filepath.Rel(filepath.Join(toDir, base), target)
			location = fmt.Sprintf("%s__virtual__/%s/%d/%s", base, fields[0], strings.Count(way, "../"), strings.ReplaceAll(way, "../", ""))
		} else {
			location, _ = filepath.Rel(toDir, target)
		}
		parts[i] = location + `/"` + rest
	}
	return strings.Join(parts, key)
}
