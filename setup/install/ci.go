package install

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rein/ci"
	"rein/gate"
	"rein/internal/text"
	"rein/project"
)

// A Forge is the software that runs a project's CI jobs.
type Forge string

// The forges.
const (
	GitHub  Forge = "github"
	GitLab  Forge = "gitlab"
	Gitea   Forge = "gitea"
	Forgejo Forge = "forgejo"
)

// Forges lists the names of the forges.
func Forges() []string {
	return []string{string(GitHub), string(GitLab), string(Gitea), string(Forgejo)}
}

// CI says what Init did for a forge, and what is left for an admin.
type CI struct {
	Forge   Forge    `json:"forge"`
	Written []string `json:"written,omitempty"`
	Edited  []string `json:"edited,omitempty"`
	Kept    []string `json:"kept,omitempty"` // they were there already, and differ from what Init would write
	Steps   []Step   `json:"steps"`
}

// Files lists those that were written or edited.
func (c CI) Files() []string { return slices.Concat(c.Written, c.Edited) }

// FindForge goes by the remote, and else by the project's files. It may return "".
func FindForge(p *project.Project) Forge {
	found := Forge(forgeOf(p))
	if forge, _, err := p.Forge(); err == nil {
		found = cmp.Or(Forge(forge.Kind()), found)
	}
	url, _ := p.Repo.Config("remote.origin.url")
	if found == Gitea && (has(p, ".forgejo") || strings.Contains(url, "codeberg.org")) {
		return Forgejo
	}
	return found
}

// WorkflowFolder returns the folder that a forge with Actions reads. Gitea and Forgejo read only
// the first of several that exists, so a new one in front would switch the project's own workflows off.
func WorkflowFolder(p *project.Project, forge Forge) string {
	folders := []string{".forgejo/workflows", ".gitea/workflows", ".github/workflows"}
	folders = folders[max(0, slices.Index(folders, "."+string(forge)+"/workflows")):]
	first := slices.IndexFunc(folders, func(folder string) bool { return has(p, folder) })
	return folders[max(0, first)]
}

func has(p *project.Project, name string) bool {
	_, err := os.Lstat(filepath.Join(p.Top, name))
	return err == nil
}

func forgeForCI(p *project.Project, named Forge) (Forge, error) {
	if p.Private || p.Repo.WorkTree == "" {
		return "", gate.UsageError("--ci writes files for a forge, so run it in the work tree of a git repository")
	}
	forge := cmp.Or(named, FindForge(p))
	if forge == "" {
		return "", gate.Usagef("cannot tell which forge this project is on; add --forge with %s", text.Either(Forges()))
	}
	return forge, nil
}

// writeCI writes whichever of the forge's files the work tree lacks.
func writeCI(p *project.Project, r *Report, forge Forge) error {
	rules, err := p.Rules()
	if err != nil {
		return err
	}
	home, err := defaultBranch(p, rules.Policy)
	if err != nil {
		return err
	}
	r.CI = CI{Forge: forge, Steps: adminSteps(forge, home)}
	if forge == GitLab {
		return writeGitLab(p, r)
	}
	for _, f := range workflows(forge, WorkflowFolder(p, forge), rules.Protected, home) {
		if err := r.CI.create(p, f); err != nil {
			return err
		}
	}
	return nil
}

// defaultBranch guesses the forge's default branch.
func defaultBranch(p *project.Project, policy gate.Policy) (string, error) {
	guesses, err := mainBranches(p)
	if err != nil {
		return "", err
	}
	if !policy.Protects(guesses[0]) && len(policy.Protected) > 0 {
		return string(policy.Protected[0]), nil
	}
	return guesses[0], nil
}

func workflows(forge Forge, folder string, protected []gate.Branch, home string) []initialFile {
	landed := strings.Replace(template("actions/rein.yml"), "[main]", text.List(protected), 1)
	checks := initialFile{folder + "/rein-checks.yml", template("actions/rein-checks.yml")}
	if forge != GitHub {
		return []initialFile{
			{folder + "/rein.yml", withoutLines(landed, "merge_group:")}, checks,
			{witnessFile(forge), template("gitea/rein-witness.yml")},
		}
	}
	return []initialFile{
		{folder + "/rein.yml", landed}, checks,
		{folder + "/rein-review.yml", template("github/rein-review.yml")},
		{witnessFile(forge), strings.Replace(template("github/rein-witness.yml"), "default-branch]", strconv.Quote(home)+"]", 1)},
	}
}

// witnessFile names the witness's workflow. Only GitHub can keep a secret from a branch,
// so elsewhere it is a file that the forge does not run, for an admin to copy.
func witnessFile(forge Forge) string {
	if forge == GitHub {
		return ".github/workflows/rein-witness.yml"
	}
	return "." + string(forge) + "/rein-witness.yml"
}

func template(name string) string {
	data, _ := ci.Templates.ReadFile(name) // the tests write each one
	return string(data)
}

func withoutLines(content, holding string) string {
	lines := slices.Collect(strings.Lines(content))
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, holding) }), "")
}

// create writes a file, unless there is one.
func (c *CI) create(p *project.Project, f initialFile) error {
	old, err := p.WorkFile(f.name)
	switch {
	case err != nil:
		return err
	case !has(p, f.name):
		c.Written = append(c.Written, f.name)
		return p.WriteFile(f.name, []byte(f.content))
	case strings.ReplaceAll(string(old), "\r\n", "\n") != f.content:
		c.Kept = append(c.Kept, f.name)
	}
	return nil
}
