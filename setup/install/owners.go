package install

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/gate"
	"rein/gate/policy/codeowners"
	"rein/internal/text"
	"rein/project"
)

// ownersText switches CODEOWNERS on where the project has that file. It names the dialect
// only where the file could be taken for another forge's, or another forge's file be read in its place.
func ownersText(p *project.Project) string {
	forge := forgeOf(p)
	places := codeowners.Locations(forge)
	for _, location := range slices.Concat(places, codeowners.Locations("")) {
		data, err := p.WorkFile(location)
		if data == nil || err != nil {
			continue
		}
		written := "\n[review]\n# Once two people are listed, the owners in " + location + " must approve changes to their paths.\n" +
			"codeowners = true\n"
		file := codeowners.Parse(location, data, "")
		isInDoubt := file.Guessed || file.Dialect != forge || location != firstPresent(p, codeowners.Locations(""))
		if forge != "" && isInDoubt && slices.Contains(places, location) {
			written += fmt.Sprintf("codeowners_dialect = %q\n", forge)
		}
		return written
	}
	return ""
}

func firstPresent(p *project.Project, locations []string) string {
	for _, location := range locations {
		if data, _ := p.WorkFile(location); data != nil {
			return location
		}
	}
	return ""
}

// forgeOf guesses the project's forge from origin's address, the user's settings, or else from its files. It may return "".
func forgeOf(p *project.Project) codeowners.Dialect {
	signs := []struct {
		forge      codeowners.Dialect
		host, file string
	}{
		{codeowners.GitLab, "gitlab.", ".gitlab-ci.yml"},
		{codeowners.Gitea, "gitea.", ".gitea"},
		{codeowners.Gitea, "codeberg.", ".forgejo"},
		{codeowners.GitHub, "github.", ".github"}, // last, since a project that has left GitHub often keeps the folder
	}
	url, _ := p.Repo.Config("remote.origin.url")
	for _, s := range signs {
		if strings.Contains(url, "/"+s.host) || strings.Contains(url, "@"+s.host) {
			return s.forge
		}
	}
	if forge, _, err := p.Forge(); err == nil {
		return codeowners.Dialect(forge.Kind())
	}
	for _, s := range signs {
		if _, err := os.Lstat(filepath.Join(p.Top, s.file)); err == nil {
			return s.forge
		}
	}
	return ""
}

// warnOfOwners names the owners whom a new policy cannot place.
func warnOfOwners(p *project.Project, r *Report) {
	rules, _ := p.DraftRules() // writePolicy has reported any fault
	if rules == nil || rules.OwnersFile() == nil {
		return
	}
	if skipped := rules.SkippedOwners(); skipped != "" {
		r.warn(skipped)
	}
	if unknown := rules.Unknown(); len(unknown) > 0 {
		r.warn(rules.OwnersFile().Location + " is in force, and no listed person answers to " + text.Some(unknown, 5))
		r.warn("once a second person is listed, their paths wait for them; " + gate.HowToResolve(unknown[0]))
	}
}
