package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/detect"
	"rein/gate"
	"rein/gate/checks"
	"rein/githooks"
	"rein/internal/git"
	"rein/internal/identity"
	"rein/internal/project"
	"rein/internal/text"
)

func (s *session) initCommand() *cli.Command {
	return &cli.Command{
		Name: "init", Category: "Set up",
		Usage: "write a policy, list your key and install the git hooks",
		Description: "Where a policy exists, it only installs the hooks and says how to join.\n" +
			"In a bare repository it installs the server's hook. It is safe to repeat.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "profile", Value: string(gate.Standard), Usage: "the new policy's `PROFILE`: lean, standard or strict"},
			jsonFlag(),
		},
		Action: s.init,
	}
}

type initReport struct {
	Hooks   githooks.Installation `json:"hooks"`
	Written []string              `json:"written,omitempty"`
	Listed  bool                  `json:"listed"`
	Next    []gate.Fix            `json:"next,omitempty"`
}

// askToCommit names edited files that rein has not approved.
func (r *initReport) askToCommit(files []string) {
	if len(files) > 0 {
		r.Next = append(r.Next, gate.Fix{Label: "stage these, to review and commit", Command: "git add" + pathspecs(files)})
	}
}

// pathspecs names files of the work tree from any of its folders.
func pathspecs(files []string) string {
	words := " --"
	for _, file := range files {
		words += " " + text.Shell(":/"+file)
	}
	return words
}

func (s *session) init(ctx *cli.Context) error {
	var profile gate.Profile
	if err := profile.UnmarshalText([]byte(ctx.String("profile"))); err != nil {
		return usagef("--profile: %v", err)
	}
	if err := s.openOrCreate(); err != nil {
		return err
	}
	if _, err := s.repo.CheckVersion(); err != nil {
		return err
	}
	if s.project.Private {
		return s.initPrivate(profile)
	}
	if bare, _ := s.repo.Config("core.bare"); s.repo.WorkTree == "" && bare == "false" {
		return usageError("this is git's own folder; run rein init in the work tree")
	}
	binary, err := ownPath()
	if err != nil {
		return err
	}
	var r initReport
	rules, err := s.gate.Current()
	if err != nil {
		return err
	}
	isNew := rules == nil && s.repo.WorkTree != ""
	if isNew {
		if r.Written, err = s.writePolicy(profile); err != nil {
			return err
		}
	} else if ctx.IsSet("profile") {
		s.warn("--profile is for a new policy; to change this one, edit " + gate.PolicyFile)
	}
	if r.Hooks, err = githooks.Install(s.repo, binary); err != nil {
		return err
	}
	switch {
	case isNew:
		err = s.adopt(&r)
	case s.repo.WorkTree != "":
		s.join(&r, *rules)
	}
	if err != nil {
		return err
	}
	return s.printInit(r)
}

// openOrCreate gives a folder that is in no repository a private store.
func (s *session) openOrCreate() error {
	err := s.open()
	if !errors.Is(err, git.ErrNoRepository) {
		return err
	}
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	p, err := project.CreateStore(here)
	if err == nil {
		s.use(p)
	}
	return err
}

// initPrivate sets up a folder that has no commits to gate, and so no git hooks.
func (s *session) initPrivate(profile gate.Profile) error {
	r := initReport{Hooks: githooks.Installation{Where: "none, as this is not a git repository; the records are in " + project.StoreDir}, Listed: true}
	head, err := s.repo.Resolve("HEAD")
	if err == nil {
		r.Written, err = s.writePolicy(profile)
	}
	if err == nil && head == "" {
		err = s.project.Settle("Add rein")
	}
	if err != nil {
		return err
	}
	return s.printInit(r)
}

func (s *session) printInit(r initReport) error {
	if s.json {
		return s.printJSON(r)
	}
	s.say("rein is set up.")
	var t table
	t.add("hooks", r.Hooks.Where)
	if files := slices.Concat(r.Written, r.Hooks.Edited); len(files) > 0 {
		t.add("written", strings.Join(files, ", "))
	}
	for _, next := range r.Next {
		t.add(next.Label, next.Command)
	}
	t.print(s.stdout, "  ")
	return nil
}

// ownPath prefers the name on PATH, which a package manager keeps across upgrades.
func ownPath() (string, error) {
	binary, err := os.Executable()
	if err != nil {
		return "", err
	}
	if onPath, err := exec.LookPath("rein"); err == nil && filepath.IsAbs(onPath) {
		a, errA := os.Stat(onPath)
		b, errB := os.Stat(binary)
		if errA == nil && errB == nil && os.SameFile(a, b) {
			return onPath, nil
		}
	}
	return binary, nil
}

// writePolicy writes whichever of the two files the work tree lacks.
func (s *session) writePolicy(profile gate.Profile) (written []string, err error) {
	files, err := s.initialFiles(profile)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		old, err := s.readFile(f.name)
		if err == nil && old == nil {
			written, err = append(written, f.name), s.writeFile(f.name, []byte(f.content))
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

// adopt stages and approves rein's own files, and nothing else that is staged.
func (s *session) adopt(r *initReport) error {
	files := append([]string{gate.PolicyFile, gate.SignersFile}, r.Hooks.Own...)
	if err := s.repo.Stage(files...); err != nil {
		return err
	}
	head, err := s.repo.Resolve("HEAD")
	if err != nil {
		return err
	}
	tree, err := s.repo.TreeWith(cmp.Or(head, s.repo.EmptyTree), files...)
	if err != nil {
		return err
	}
	c, err := s.gate.Pending(tree)
	if err != nil {
		return err
	}
	rules, err := s.gate.RulesFor(c)
	if err != nil {
		return err
	}
	r.Listed = s.user.Member(rules.Team) != nil
	if agent := s.user.Agent(); agent != nil {
		r.Next = append(r.Next, gate.Fix{Label: "a person approves it, outside " + agent.String(), Command: "rein review approve " + c.Name})
	} else if err := s.approveOnce(c, rules); err != nil {
		return err
	}
	checksDue := len(rules.Checks.Require) > 0
	if checksDue && rules.Checks.BeforeCommit {
		r.Next = append(r.Next, gate.Fix{Label: "run the checks", Command: "rein gate --rev " + c.Name})
	}
	commit := `git commit -m "Add rein"`
	if staged, _ := s.repo.StagedTree(); staged != tree {
		commit += pathspecs(files)
	}
	r.Next = append(r.Next, gate.Fix{Label: "commit it", Command: commit})
	if checksDue && !rules.Checks.BeforeCommit {
		r.Next = append(r.Next, gate.Fix{Label: "before a merge, pass " + join(rules.Checks.Required()), Command: "rein gate"})
	}
	if plan, _, err := s.workPlan(); err == nil && len(plan.Candidates()) > 0 {
		r.Next = append(r.Next, gate.Fix{Label: "to check " + text.Some(plan.Candidates(), 3) + ", see", Command: "rein detect"})
	}
	r.askToCommit(slices.DeleteFunc(slices.Clone(r.Hooks.Edited), func(file string) bool { return slices.Contains(files, file) }))
	return nil
}

func (s *session) approveOnce(c gate.Change, rules gate.Rules) error {
	signer, err := s.user.Hand(rules.Team)
	if err != nil {
		return err
	}
	if unseen, err := s.gate.Unseen(c, signer.Key()); err != nil || len(unseen) == 0 {
		return err
	}
	records, err := s.gate.Approval(c, signer.Key())
	if err != nil {
		return err
	}
	return s.record(records, signer, "rein init")
}

// join readies a clone of a repository that has a policy.
func (s *session) join(r *initReport, rules gate.Rules) {
	s.warnOf(s.gate.Fetch(rules.Policy))
	r.askToCommit(r.Hooks.Edited)
	if r.Listed = s.user.Member(rules.Team) != nil; r.Listed {
		return
	}
	email, err := s.user.Email()
	if err != nil {
		email = "EMAIL"
	}
	r.Next = append(r.Next,
		gate.Fix{Label: "to join, send a member the output of", Command: "rein trust key"},
		gate.Fix{Label: "they run this, and commit it", Command: "rein trust add " + text.Shell(email) + " KEY"})
}
