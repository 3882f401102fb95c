package install

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"rein/detect"
	"rein/gate"
	"rein/gate/checks"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
	"rein/project/identity"
)

// writePolicy writes whichever of the two files the work tree lacks.
func writePolicy(p *project.Project, profile gate.Profile) (written []string, err error) {
	files, err := initialFiles(p, profile)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		old, err := p.WorkFile(f.name)
		if err == nil && old == nil {
			written, err = append(written, f.name), p.WriteFile(f.name, []byte(f.content))
		}
		if err != nil {
			return nil, err
		}
	}
	_, err = p.DraftRules()
	return written, err
}

type initialFile struct{ name, content string }

func initialFiles(p *project.Project, profile gate.Profile) ([]initialFile, error) {
	email, err := p.User.Email()
	if errors.Is(err, identity.ErrNoEmail) && p.Private {
		email, err = "owner@localhost", nil
	}
	if err != nil {
		return nil, err
	}
	listing, err := p.User.Listing()
	if err != nil {
		return nil, err
	}
	signers := "# Who may sign reviews. Change it with: rein trust add | remove\n"
	for _, signer := range listing {
		signer.Emails = []string{email}
		signers += signer.String() + "\n"
	}
	branches, err := mainBranches(p)
	settings := policyText(profile, branches) + ownersText(p) + checksText(p)
	return []initialFile{{gate.SignersFile, signers}, {gate.PolicyFile, settings}}, err
}

// checksText requires the checks that are found, can pass anywhere and can start here. A project
// that cannot be read yet gets none, and rein detect says why.
func checksText(p *project.Project) string {
	var found detect.Project
	if files, err := checks.WorkFiles(p.Repo); err == nil {
		found, _ = detect.Find(files, ".")
	}
	missing := missingTools(p, found)
	required := slices.DeleteFunc(detect.Slots(), func(slot detect.Slot) bool {
		hasCommand := slices.ContainsFunc(found.Commands, func(c detect.Command) bool { return c.Slot == slot })
		hasNoTests := slot == detect.Test && found.Untested
		return slot == detect.Integration || slot == detect.Render || hasNoTests || !hasCommand || missing[slot] != ""
	})
	if len(found.Commands) == 0 && len(found.Candidates) > 0 {
		return "\n[checks]\n# To check these projects, and to require their tests before a merge, uncomment both lines.\n# " +
			checks.SubprojectsSetting(found.Candidates) + "\n# require = [\"test\"]\n"
	}
	written := "\n[checks]\n# These must pass before a merge. See their commands with: rein detect\nrequire = " + text.List(required) + "\n"
	for _, slot := range detect.Slots() {
		if missing[slot] != "" {
			written += fmt.Sprintf("# Add %q once %s is installed.\n", slot, text.Safe(missing[slot]))
		}
	}
	return written
}

// missingTools returns, by slot, a program that its commands need and that this machine lacks.
// Packages that the project's own manager would install do not count.
func missingTools(p *project.Project, found detect.Project) map[detect.Slot]string {
	missing := map[detect.Slot]string{}
	everything := gate.Checks{}.Needs(detect.Slots(), checks.Always)
	plan, _ := checks.NewPlan(func(string) (detect.Project, error) { return found, nil }, everything)
	results, _ := (&checks.Runner{Repo: p.Repo, Env: os.Environ()}).Probe(gate.Checks{}, plan.Jobs)
	for _, r := range results {
		if r.Missing != "" && r.Install == "" && r.Slot != detect.Integration && r.Slot != detect.Render {
			missing[r.Slot] = r.Missing
		}
	}
	return missing
}

func policyText(profile gate.Profile, protected []string) string {
	return fmt.Sprintf(`# The policy of this repository. A change to it is judged by the version before.

# lean: review sensitive paths before they merge.
# standard: review every change, before it is committed and before it merges.
# strict: review each commit on its own, and treat every path as sensitive.
profile = %q

# A push to one of these branches is a merge.
protected = %s
`, profile, text.List(protected))
}

// mainBranches guesses the branch that work lands on.
func mainBranches(p *project.Project) ([]string, error) {
	remoteHead, err := p.Repo.SymbolicRef("refs/remotes/origin/HEAD")
	if name, ok := strings.CutPrefix(remoteHead, "refs/remotes/origin/"); ok || err != nil {
		return []string{name}, err
	}
	refs, err := p.Repo.Refs("refs/heads/", "refs/remotes/origin/")
	if err != nil {
		return nil, err
	}
	current, err := p.Repo.SymbolicRef("HEAD")
	name := cmp.Or(strings.TrimPrefix(current, "refs/heads/"), "main")
	for _, usual := range []string{"develop", "trunk", "master", "main"} {
		isUsual := func(r git.Ref) bool { return r.Name == "refs/heads/"+usual || r.Name == "refs/remotes/origin/"+usual }
		if slices.ContainsFunc(refs, isUsual) {
			name = usual
		}
	}
	if name == "master" {
		// Forges tell new projects to rename it before the first push.
		return []string{"master", "main"}, err
	}
	return []string{name}, err
}
