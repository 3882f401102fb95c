package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rein/detect"
	"rein/gate"
	"rein/gate/checks"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project/identity"
)

// writePolicy writes whichever of the two files the work tree lacks.
func (s *session) writePolicy(profile gate.Profile) (written []string, err error) {
	files, err := s.initialFiles(profile)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		old, err := s.project.WorkFile(f.name)
		if err == nil && old == nil {
			written, err = append(written, f.name), s.project.WriteFile(f.name, []byte(f.content))
		}
		if err != nil {
			return nil, err
		}
	}
	_, err = s.project.DraftRules()
	return written, err
}

type initialFile struct{ name, content string }

func (s *session) initialFiles(profile gate.Profile) ([]initialFile, error) {
	email, err := s.user.Email()
	if errors.Is(err, identity.ErrNoEmail) && s.project.Private {
		email, err = "owner@localhost", nil
	}
	if err != nil {
		return nil, err
	}
	listing, err := s.user.Listing()
	if err != nil {
		return nil, err
	}
	signers := "# Who may sign reviews. Change it with: rein trust add | remove\n"
	for _, signer := range listing {
		signer.Emails = []string{email}
		signers += signer.String() + "\n"
	}
	branches, err := s.mainBranches()
	return []initialFile{{gate.SignersFile, signers}, {gate.PolicyFile, policyText(profile, branches) + s.checksText()}}, err
}

// checksText requires the checks that are found and can pass anywhere. A project
// that cannot be read yet gets none, and rein detect says why.
func (s *session) checksText() string {
	var project detect.Project
	if files, err := checks.WorkFiles(s.repo); err == nil {
		project, _ = detect.Find(files, ".")
	}
	required := slices.DeleteFunc(detect.Slots(), func(slot detect.Slot) bool {
		return slot == detect.Integration || slot == detect.Render || slot == detect.Test && project.Untested ||
			!slices.ContainsFunc(project.Commands, func(c detect.Command) bool { return c.Slot == slot })
	})
	if len(project.Commands) == 0 && len(project.Candidates) > 0 {
		return "\n[checks]\n# To check these projects, and to require their tests before a merge, uncomment both lines.\n# " +
			checks.SubprojectsSetting(project.Candidates) + "\n# require = [\"test\"]\n"
	}
	return "\n[checks]\n# These must pass before a merge. See their commands with: rein detect\nrequire = " + text.List(required) + "\n"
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
func (s *session) mainBranches() ([]string, error) {
	remoteHead, err := s.repo.SymbolicRef("refs/remotes/origin/HEAD")
	if name, ok := strings.CutPrefix(remoteHead, "refs/remotes/origin/"); ok || err != nil {
		return []string{name}, err
	}
	refs, err := s.repo.Refs("refs/heads/", "refs/remotes/origin/")
	if err != nil {
		return nil, err
	}
	current, err := s.repo.SymbolicRef("HEAD")
	name := cmp.Or(strings.TrimPrefix(current, "refs/heads/"), "main")
	for _, usual := range []string{"develop", "trunk", "master", "main"} {
		if slices.ContainsFunc(refs, func(r git.Ref) bool { return r.Name == "refs/heads/"+usual || r.Name == "refs/remotes/origin/"+usual }) {
			name = usual
		}
	}
	if name == "master" {
		// Forges tell new projects to rename it before the first push.
		return []string{"master", "main"}, err
	}
	return []string{name}, err
}
