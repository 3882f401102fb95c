package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/git"
)

// Squashing returns the commits that "git merge --squash" has staged, until they are committed or reset.
// git keeps them only in the message that it prepares, where each commit's own words are indented.
func (p Place) Squashing() (commits []git.ID) {
	message, _ := os.ReadFile(filepath.Join(p.GitDir, "SQUASH_MSG"))
	for line := range strings.Lines(string(message)) {
		if id, ok := strings.CutPrefix(line, "commit "); ok {
			commits = append(commits, git.ID(strings.TrimSpace(id)))
		}
	}
	return commits
}

// BeyondSquash returns those of the files that are new work. It leaves out a pending squash's conflicts,
// and each file that one of the changes leaves just as the squash made it.
func (p *Project) BeyondSquash(files []string, changes []git.Change) ([]string, error) {
	merged, err := p.squashResult()
	if merged == nil || err != nil {
		return files, err
	}
	squashed := map[string]bool{}
	for _, file := range merged.Conflicts {
		squashed[file] = true
	}
	for _, c := range changes {
		version, err := p.Repo.VersionAt(merged.Tree, c.Path)
		if err != nil {
			return nil, err
		}
		squashed[c.Path] = squashed[c.Path] || version == c.New
	}
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return squashed[file] }), nil
}

// squashResult merges the squashed branches into HEAD again. It returns nil where no squash is pending.
func (p *Project) squashResult() (*git.Merged, error) {
	ids := p.Squashing()
	for _, id := range ids {
		if known, err := p.Repo.Has(id); !known {
			return nil, err
		}
	}
	commits, err := p.Repo.Describe(ids)
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	head, err := p.Repo.Resolve("HEAD")
	if err != nil || head == "" {
		return nil, err
	}
	isParent := map[git.ID]bool{}
	for _, c := range commits {
		for _, parent := range c.Parents {
			isParent[parent] = true
		}
	}
	tips := slices.DeleteFunc(ids, func(id git.ID) bool { return isParent[id] })
	merged, err := p.Repo.Join(git.Join{Parents: append([]git.ID{head}, tips...)})
	if err != nil {
		return nil, err
	}
	return &merged[0], nil
}
