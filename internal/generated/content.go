package generated

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
)

const (
	// markers are files that a tool leaves at the top of a folder that it fills.
	markers = "CACHEDIR.TAG pyvenv.cfg CMakeCache.txt build.ninja conda-meta"
	// compiled are the first bytes of ELF, Mach-O and WebAssembly programs.
	compiled = "\x7fELF \xcf\xfa\xed\xfe \xca\xfe\xba\xbe \x00asm"
)

// IsMarked reports whether a tool has marked a folder on disk as its own.
func IsMarked(dir string) bool {
	return slices.ContainsFunc(strings.Fields(markers), func(name string) bool { return disk.Exists(filepath.Join(dir, name)) })
}

// IsBuiltWhenIgnored is IsBuilt for a file that git ignores, where JavaScript beside its
// types, its source or its source map is a compiler's too.
func IsBuiltWhenIgnored(file string) bool {
	for _, ending := range []string{".js", ".d.ts"} {
		stem, ok := strings.CutSuffix(file, ending)
		if ok && disk.Exists(stem+".js") && (disk.Exists(stem+".js.map") || disk.Exists(stem+".d.ts") || disk.Exists(stem+".ts")) {
			return true
		}
	}
	return IsBuilt(file)
}

// IsBuilt looks at a file on disk whose name says nothing. It knows a compiled program, and
// source that declares itself generated.
func IsBuilt(file string) bool {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return false
	}
	start := disk.Start(file, 256)
	isProgram := slices.ContainsFunc(strings.Split(compiled, " "), func(magic string) bool { return strings.HasPrefix(start, magic) })
	return isProgram || SaysSo(start)
}

// SaysSo reports whether a text begins by declaring itself generated.
func SaysSo(content string) bool {
	start := content[:min(len(content), 1024)]
	return (strings.Contains(start, "Code generated ") && strings.Contains(start, "DO NOT EDIT")) || strings.Contains(start, " @generated")
}
