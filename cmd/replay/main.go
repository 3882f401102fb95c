// Replay lands a repository's real pull requests again under a team's policy, and prints
// how many of the clean landings the gate refuses.
//
//	go run ./cmd/replay [-n COUNT] [-all] [-ways LIST] [-keep DIR] REPOSITORY
//
// The repository's pull requests must have been merged by merge commits. It is only read.
// Each way of landing gets a main of its own, which goes through the trees that the real
// one did. A pull request is approved where it was written, and judged where it lands.
//
// It fails if the gate refuses a landing that is exactly git's merge of what was approved,
// passes one with a byte more, or later calls any of main's history unreviewed.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	count := flag.Int("n", 200, "go back until main had moved under `COUNT` pull requests")
	all := flag.Bool("all", false, "also judge the pull requests under which main had not moved")
	names := flag.String("ways", "merge,rebase,squash", "land in the ways of this `LIST`")
	keep := flag.String("keep", "", "work in the new folder `DIR`, and leave the repositories there")
	flag.Parse()
	if flag.NArg() != 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(flag.Arg(0), *count, *all, strings.Split(*names, ","), *keep); err != nil {
		fmt.Fprintln(os.Stderr, "replay:", err)
		os.Exit(1)
	}
}

func run(repository string, count int, all bool, names []string, dir string) error {
	for _, name := range names {
		if ways[name] == nil {
			return fmt.Errorf("%q is not a way of landing: use merge, rebase or squash", name)
		}
	}
	src, err := readSource(repository, count)
	if err != nil {
		return err
	}
	src.judgesAll = all
	if dir == "" {
		if dir, err = os.MkdirTemp("", "replay"); err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	rein, err := buildRein(dir)
	if err != nil {
		return err
	}
	faults := 0
	for _, name := range names {
		r, err := replay(src, name, filepath.Join(dir, name), rein)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		fmt.Print(r)
		faults += r.faults()
	}
	if faults > 0 {
		return errors.New("some verdicts were wrong")
	}
	return nil
}

func buildRein(dir string) (string, error) {
	rein := filepath.Join(dir, "rein")
	if out, err := exec.Command("go", "build", "-o", rein, "rein").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building rein: %w\n%s", err, out)
	}
	return rein, nil
}
