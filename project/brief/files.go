package brief

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"rein/gate"
	"rein/gate/guard/ledger"
	"rein/internal/generated"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project/comments"
)

// A File is one file of the change.
type File struct {
	git.FileDiff
	Added   int      `json:"added"`
	Removed int      `json:"removed"`
	Reasons []Reason `json:"reasons,omitempty"`
	// Folded says why it needs no reading. A file with a reason is never folded.
	Folded Fold `json:"folded,omitempty"`
	// Gone is set for a file that only the change's commits have touched, and that is no part of its difference.
	Gone bool `json:"gone,omitempty"`
}

// A Fold is why a file needs no reading.
type Fold string

// The folds.
const (
	Generated Fold = "generated"
	LockFile  Fold = "lock-file"
	Moved     Fold = "moved" // and otherwise the same
)

// Words names some files with the fold.
func (f Fold) Words(files int) string {
	return text.Count(files, map[Fold]string{Generated: "generated file", LockFile: "lock file", Moved: "pure move"}[f])
}

func (f *File) note(kind Kind, why string) {
	f.Reasons = append(f.Reasons, Reason{Kind: kind, Text: why, Path: f.Path})
}

func (f *File) oldPath() string { return cmp.Or(f.From, f.Path) }

func (b *Brief) rankFiles(repo *git.Repo, rules gate.Rules, diffs []git.FileDiff) error {
	for _, d := range diffs {
		f := File{FileDiff: d}
		f.Added, f.Removed = d.Counts()
		b.Added, b.Removed, b.Files = b.Added+f.Added, b.Removed+f.Removed, append(b.Files, f)
	}
	if err := b.fold(repo); err != nil {
		return err
	}
	for i := range b.Files {
		f := &b.Files[i]
		if rules.IsSensitive(f.Path) || rules.IsSensitive(f.oldPath()) {
			f.note(Sensitive, "a sensitive path")
		}
		f.noteForm()
		f.noteLines()
	}
	if err := errors.Join(b.noteTests(repo), b.noteDependencies(repo)); err != nil {
		return err
	}
	b.noteThreads()
	b.noteHistory()
	return nil
}

// sortFiles unfolds what has a reason.
func (b *Brief) sortFiles() {
	for i := range b.Files {
		if f := &b.Files[i]; len(f.Reasons) > 0 {
			f.Folded = ""
			slices.SortStableFunc(f.Reasons, compareKinds)
		}
	}
	slices.SortStableFunc(b.Files, func(x, y File) int {
		return cmp.Or(compareRisk(x.Reasons, y.Reasons), cmp.Compare(x.Folded, y.Folded), y.Added+y.Removed-x.Added-x.Removed)
	})
}

const lockFiles = "go.sum go.work.sum package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock" +
	" Cargo.lock poetry.lock uv.lock pdm.lock Pipfile.lock pixi.lock Gemfile.lock composer.lock mix.lock flake.lock pubspec.lock" +
	" Podfile.lock Package.resolved packages.lock.json gradle.lockfile MODULE.bazel.lock .terraform.lock.hcl"

// fold takes a file for generated only if it was so before the change too, since anyone can add the heading or choose the name.
func (b *Brief) fold(repo *git.Repo) error {
	locks := strings.Fields(lockFiles)
	earliest := make([]git.Version, len(b.Files))
	for i := range b.Files {
		switch f := &b.Files[i]; {
		case f.From != "" && f.Old == f.New:
			f.Folded = Moved
		case slices.Contains(locks, path.Base(f.Path)):
			f.Folded = LockFile
		case f.Old == "":
		case generated.Always(f.Path) || strings.HasSuffix(f.Path, ".min.js") || strings.HasSuffix(f.Path, ".min.css"):
			f.Folded = Generated
		case !f.Binary:
			earliest[i] = f.Old
		}
	}
	return readBlobs(repo, earliest, func(i int, content string) {
		if generated.SaysSo(content) {
			b.Files[i].Folded = Generated
		}
	})
}

// noteForm names what a diff of lines does not show. Pictures are left alone, since the page shows them.
func (f *File) noteForm() {
	const pictures = ".png .jpg .jpeg .gif .webp .ico .avif .bmp"
	switch mode := f.New.Mode(); {
	case f.New == "" || f.Folded != "":
	case mode == "160000":
		f.note(NewDependency, "a submodule, at commit "+f.New.ID().Short())
	case mode == "120000":
		f.note(Unreadable, "a symbolic link")
	case f.Binary && !slices.Contains(strings.Fields(pictures), strings.ToLower(path.Ext(f.Path))):
		f.note(Unreadable, "a binary file")
	case mode == "100755" && f.Old.Mode() == "100644":
		f.note(Unreadable, "becomes executable")
	}
}

// noteThreads points to the first open comment and the first blocking finding of each file.
func (b *Brief) noteThreads() {
	byPath := b.byPath()
	for _, t := range slices.Concat(b.Findings, comments.Open(b.Threads)) {
		r := Reason{Kind: OpenComment, Text: "an open comment", Path: t.Path, Line: t.Line}
		if t.Finding != nil {
			r.Kind, r.Text = Finding, "a model found: "+text.Cut(t.Last().Text, 80)
		}
		f := byPath[t.Path]
		isNoted := f == nil || slices.ContainsFunc(f.Reasons, func(other Reason) bool { return other.Kind == r.Kind })
		if !isNoted && (t.Finding == nil || t.Finding.Blocks()) {
			f.Reasons = append(f.Reasons, r)
		}
	}
}

// noteHistory names what stays in history though the result does not have it. A draft of a file that
// lands is ordinary, so it counts only for a file that is gone, or for lines that look like a secret.
func (b *Brief) noteHistory() {
	byPath := b.byPath()
	var gone []*File
	for _, t := range b.OnlyInHistory {
		f, why := byPath[t.Path], "content that is only in history"
		if len(ledger.SecretsIn(t.Added())) > 0 {
			why = "what looks like a secret is only in history"
		} else if f != nil || t.Restores {
			continue
		}
		if f == nil {
			f = &File{FileDiff: git.FileDiff{Change: git.Change{Path: t.Path}}, Gone: true}
			byPath[t.Path], gone = f, append(gone, f)
		}
		f.Reasons = append(f.Reasons, Reason{Kind: OnlyInHistory, Text: why + ", in " + t.Commit.Short(), Path: t.Path, commit: t.Commit})
	}
	for _, f := range gone {
		b.Files = append(b.Files, *f)
	}
}

func (b *Brief) byPath() map[string]*File {
	files := make(map[string]*File, len(b.Files))
	for i := range b.Files {
		files[b.Files[i].Path] = &b.Files[i]
	}
	return files
}
