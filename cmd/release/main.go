// Release builds the archives of a release, and their checksums. Run it at the top of a checkout:
//
//	go run ./cmd/release v1.2.3
//
// The same source and version of Go give the same bytes.
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

func main() {
	out := flag.String("o", "dist", "write into this `folder`")
	targets := flag.String("targets", "linux/amd64,linux/arm64,linux/riscv64,darwin/amd64,darwin/arm64", "build for these `platforms`")
	flag.Parse()
	if flag.NArg() != 1 || !regexp.MustCompile(`^v\d+\.\d+\.\d+(-[\w.-]+)?$`).MatchString(flag.Arg(0)) {
		fmt.Fprintln(os.Stderr, "usage: go run ./cmd/release [OPTIONS] VERSION, with a version such as v1.2.3")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if err := release(flag.Arg(0), strings.Split(*targets, ","), *out); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(version string, targets []string, out string) error {
	work, err := os.MkdirTemp("", "rein-release-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	notices := filepath.Join(work, "NOTICES")
	if err := writeNotices(notices); err != nil {
		return err
	}
	var sums []byte
	for _, target := range targets {
		system, arch, _ := strings.Cut(target, "/")
		if system == "" || arch == "" {
			return fmt.Errorf("%q is not a platform such as linux/amd64", target)
		}
		binary, folder := filepath.Join(work, "rein"), fmt.Sprintf("rein_%s_%s_%s", version, system, arch)
		if err := build(binary, version, system, arch); err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		archive, err := pack(folder, binary, notices)
		if err != nil {
			return err
		}
		file := filepath.Join(out, folder+".tar.gz")
		if err := os.WriteFile(file, archive, 0o644); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), filepath.Base(file))
		fmt.Println(file)
	}
	return os.WriteFile(filepath.Join(out, "checksums.txt"), sums, 0o644)
}

// build leaves the flags to install.sh, and pins what the builder's own settings could change.
func build(binary, version, system, arch string) error {
	cmd := exec.Command("sh", "install.sh", "--build", binary, version)
	cmd.Env = append(os.Environ(), "GOOS="+system, "GOARCH="+arch,
		"GOFLAGS=-buildvcs=false", "GOEXPERIMENT=", "GOAMD64=v1", "GOARM64=v8.0", "GORISCV64=rva20u64")
	cmd.Stderr = os.Stderr
	return cmd.Run()
}

// writeNotices gathers the licences of the modules in the binary, which ask to go with it.
func writeNotices(file string) error {
	out, err := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}\t{{.Dir}}\n{{end}}{{end}}", ".").Output()
	if err != nil {
		return err
	}
	var notices []byte
	for _, module := range slices.Compact(slices.Sorted(strings.Lines(string(out)))) {
		name, dir, _ := strings.Cut(strings.TrimSpace(module), "\t")
		var files []string
		for _, pattern := range []string{"LICEN*", "COPYING*", "NOTICE*"} {
			found, _ := fs.Glob(os.DirFS(dir), pattern)
			files = append(files, found...)
		}
		if len(files) == 0 {
			return fmt.Errorf("%s has no licence file", name)
		}
		for _, licence := range files {
			text, err := os.ReadFile(filepath.Join(dir, licence))
			if err != nil {
				return err
			}
			notices = fmt.Appendf(notices, "== %s: %s\n\n%s\n", name, licence, text)
		}
	}
	return os.WriteFile(file, notices, 0o644)
}

// pack takes no time, owner or mode from the files.
func pack(folder, binary, notices string) ([]byte, error) {
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	w := tar.NewWriter(compressed)
	for _, m := range []struct {
		name, from string
		mode       int64
	}{
		{"rein", binary, 0o755},
		{"LICENSE", "LICENSE", 0o644},
		{"NOTICES", notices, 0o644},
		{"README.md", "README.md", 0o644},
		{"completions/rein.bash", "cmd/cli/completions/rein.bash", 0o644},
		{"completions/rein.fish", "cmd/cli/completions/rein.fish", 0o644},
		{"completions/_rein", "cmd/cli/completions/rein.zsh", 0o644},
	} {
		data, err := os.ReadFile(m.from)
		if err != nil {
			return nil, err
		}
		header := &tar.Header{Name: folder + "/" + m.name, Mode: m.mode, Size: int64(len(data)), ModTime: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := w.Write(data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), compressed.Close())
	return archive.Bytes(), err
}
