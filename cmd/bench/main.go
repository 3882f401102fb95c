// Bench times rein against git, lefthook, cc-safety-net, pi and difit, and prints a Markdown table.
//
//	go run ./cmd/bench [-repo DIR] [-only REGEXP] [-keep DIR]
//
// It builds rein and its own repositories, or adopts rein in a copy of yours. The
// contenders of a row take turns, so the ratios of one run hold where the times do
// not. To measure something new, add a use in commands.go, or a row in rows.go.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

func main() {
	repo := flag.String("repo", "", "measure on a copy of the repository `DIR`, which stays as it is")
	only := flag.String("only", "", "run the rows whose name matches `REGEXP`")
	keep := flag.String("keep", "", "work in the folder `DIR`, and leave its repositories there for the next run")
	flag.Parse()
	var err error
	if flag.Arg(0) == peakVerb {
		err = printPeak(flag.Args()[1:])
	} else {
		err = run(*repo, *only, *keep)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(repo, only, keep string) error {
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q", flag.Arg(0))
	}
	pattern, err := regexp.Compile(only)
	if err != nil {
		return fmt.Errorf("-only: %w", err)
	}
	all := rows()
	if repo != "" {
		repo, err = filepath.Abs(repo)
		if err != nil {
			return err
		}
		all = rowsOfSize(onTop)
	}
	chosen := slices.DeleteFunc(all, func(r row) bool { return !pattern.MatchString(r.name) })
	if len(chosen) == 0 {
		return errors.New("-only matches no row")
	}
	root := keep
	if keep == "" {
		root, err = os.MkdirTemp("", "rein-bench-")
		defer func() { _ = os.RemoveAll(root) }()
	} else {
		err = os.MkdirAll(keep, 0o700)
	}
	if err != nil {
		return err
	}
	l, err := newLab(root, repo)
	if err != nil {
		return err
	}
	return l.report(os.Stdout, chosen)
}

// report prints each row as soon as it is measured.
func (l *lab) report(out io.Writer, chosen []row) error {
	about, err := l.describe()
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(out, "%s\n\n%s\n", about, tableHead)
	var missing []string
	for _, r := range chosen {
		if r.needs != "" && !l.has(r.needs) {
			missing = append(missing, r.needs)
			continue
		}
		result, err := l.measure(r)
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		_, _ = fmt.Fprintln(out, tableLine(r, result))
	}
	slices.Sort(missing)
	for _, name := range slices.Compact(missing) {
		_, _ = fmt.Fprintf(out, "\n%s is not on PATH, so its rows are left out.\n", name)
	}
	return nil
}
