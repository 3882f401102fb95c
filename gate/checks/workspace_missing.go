package checks

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"rein/gate"
	"rein/gate/checks/clean"
	"rein/internal/disk"
	"rein/internal/git"
	"rein/internal/text"
)

// The search for what a check missed reads this much of its log, and asks git about this many suspects.
const (
	searchedOutput   = 1 << 20
	searchedSuspects = 20
)

// nameMissing adds to a failure in the checkout the file of the work tree that the check most likely missed.
func (s *session) nameMissing(r *Result) {
	if s.space == nil || s.space.inPlace || r.problem == nil {
		return
	}
	suspects := s.space.extras.Suspects(strings.Join(r.Excerpt, "\n") + "\n" + startOfLog(r.Log) + "\n" + r.Run)
	// The run made these itself.
	suspects = slices.DeleteFunc(suspects, func(c clean.Suspect) bool { return disk.Exists(filepath.Join(s.space.dir, c.Path)) })
	for _, suspect := range suspects[:min(len(suspects), searchedSuspects)] {
		if !suspect.Mentioned && r.Missing != "" {
			return
		}
		file := firstFile(s.Repo.WorkTree, suspect.Path)
		if file != "" {
			if kept, err := git.NotIgnored(s.Repo.WorkTree, git.CleanEnv(s.Env), []string{file}); err != nil || len(kept) > 0 {
				continue
			}
		}
		if disk.IsFolder(filepath.Join(s.Repo.WorkTree, suspect.Path)) {
			suspect.Path += "/"
		}
		blame(r.problem, suspect, file == "")
		return
	}
}

func blame(p *gate.Problem, suspect clean.Suspect, isEmptyFolder bool) {
	label, why, commit := "possible cause", "git ignores", "git add --force "+text.Shell("./"+suspect.Path)
	if suspect.Mentioned {
		label = "likely cause"
	}
	if isEmptyFolder {
		keep := text.Shell("./" + suspect.Path + ".gitkeep")
		why, commit = "git keeps no empty folder such as", "touch "+keep+" && git add --force "+keep
	}
	p.Files = append(p.Files, suspect.Path)
	p.Details = append(p.Details,
		gate.Detail{Label: label, Text: why + " " + text.Shell(suspect.Path) + ", so a clean clone lacks it, and so did this run"},
		gate.Detail{Label: "either", Text: fmt.Sprintf("list %q in checks.borrow, or make it in checks.prepare", "/"+suspect.Path)})
	if suspect.MayBeSecret() {
		// An agent would paste the command.
		p.Details = append(p.Details, gate.Detail{Label: "or", Text: "commit it, but only if it holds no secret"})
		return
	}
	p.Fixes = slices.Insert(p.Fixes, 0, gate.Fix{Label: "or commit it", Command: commit})
}

// firstFile returns the path itself, or a file in the folder there, or "".
func firstFile(top, name string) (file string) {
	_ = filepath.WalkDir(filepath.Join(top, name), func(full string, d fs.DirEntry, _ error) error {
		if d == nil || d.IsDir() {
			return nil
		}
		file, _ = filepath.Rel(top, full)
		return fs.SkipAll
	})
	return file
}

func startOfLog(file string) string {
	f, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()
	reader, err := zstd.NewReader(f, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return ""
	}
	defer reader.Close()
	start, _ := io.ReadAll(io.LimitReader(reader, searchedOutput))
	return string(start)
}
