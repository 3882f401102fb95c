package undo

import (
	"os"
	"path"
	"slices"
	"strings"

	"rein/gate"
	"rein/project"
	"rein/trail/files"
)

// withoutExpendable drops the files of a trail that rein can write again, as when a worktree inside this one has gone.
func (k *keeper) withoutExpendable(gone []suspect) []suspect {
	trails := map[string]bool{}
	for _, s := range gone {
		if folder, _, isState := strings.Cut(string(s.Path), "/"+files.State+"/"); isState {
			trails[folder] = true
		}
	}
	for folder := range trails {
		expendable := k.expendableIn(folder, gone)
		gone = slices.DeleteFunc(gone, func(s suspect) bool {
			name, isInside := strings.CutPrefix(string(s.Path), folder+"/")
			return isInside && slices.Contains(expendable, name)
		})
	}
	return gone
}

// expendableIn puts what has gone from a trail's folder together again, to compare it with the records, which
// all worktrees share. Where that fails, every file counts as lost.
func (k *keeper) expendableIn(folder string, gone []suspect) []string {
	place, ok := project.Find(k.File(""))
	if !ok {
		return nil
	}
	policy, err := place.Policy()
	if policy == nil || err != nil || !strings.HasSuffix("/"+folder, "/"+path.Clean(string(policy.Trail.Dir))) {
		return nil
	}
	p, err := place.Open()
	if err != nil {
		return nil
	}
	defer p.Close()
	scratch, err := os.MkdirTemp("", "rein-trail-")
	if err != nil {
		return nil
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	trail := p.Trail(gate.Rules{Policy: *policy})
	trail.Files.Top = scratch
	for _, s := range gone {
		if name, isInside := strings.CutPrefix(string(s.Path), folder+"/"); isInside {
			if content, err := os.ReadFile(k.store.object(s.Before.ID)); err == nil {
				_ = trail.Files.Cache(name, content)
			}
		}
	}
	return trail.Expendable()
}
