package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/githooks"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
)

func (s *session) initCommand() *cli.Command {
	return &cli.Command{
		Name:  "init",
		Usage: "write a policy, list your key, and install git's and the agents' hooks",
		Description: "Where a policy exists, it only installs the hooks and says how to join.\n" +
			"In a bare repository it installs the server's hook. It is safe to repeat.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "profile", Value: string(gate.Standard), Usage: "the new policy's `PROFILE`: lean, standard or strict"},
			&cli.StringFlag{Name: "agents", Usage: "the `CLIENTS` to add hooks for: " + text.Either(choices("--agents")), DefaultText: "those found"},
			&cli.BoolFlag{Name: "entry", Usage: "add a short section on working with rein to AGENTS.md"},
			jsonFlag(),
		},
		Action: s.init,
	}
}

type initOptions struct {
	profile gate.Profile
	agents  string
	entry   bool
	binary  string
}

type initReport struct {
	Hooks   githooks.Installation `json:"hooks"`
	Written []string              `json:"written,omitempty"`
	Listed  bool                  `json:"listed"`
	Next    []gate.Fix            `json:"next,omitempty"`
	Clients []connection          `json:"clients,omitempty"`
	Entry   []string              `json:"entry,omitempty"` // the files that gained the entry text

	incomplete bool
}

// agentFiles lists the coding agents' files that were edited.
func (r *initReport) agentFiles() (files []string) {
	for _, c := range r.Clients {
		if c.Edited {
			files = append(files, c.File)
		}
	}
	return append(files, r.Entry...)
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
	binary, err := ownPath()
	if err != nil {
		return err
	}
	o := initOptions{agents: ctx.String("agents"), entry: ctx.Bool("entry"), binary: binary}
	if _, err := namedClients(o.agents); err != nil && ctx.IsSet("agents") {
		return err
	}
	if err := o.profile.UnmarshalText([]byte(ctx.String("profile"))); err != nil {
		return usagef("--profile: %v", err)
	}
	if err := s.openOrCreate(); err != nil {
		return err
	}
	if _, err := s.repo.CheckVersion(); err != nil {
		return err
	}
	if s.project.Private {
		return s.initPrivate(o)
	}
	if err := s.project.AdoptStore(); err != nil {
		return err
	}
	if bare, _ := s.repo.Config("core.bare"); s.repo.WorkTree == "" && bare == "false" {
		return usageError("this is git's own folder; run rein init in the work tree")
	}
	var r initReport
	rules, err := s.gate.Current()
	if err != nil {
		return err
	}
	isNew := rules == nil && s.repo.WorkTree != ""
	if isNew {
		if r.Written, err = s.writePolicy(o.profile); err != nil {
			return err
		}
	} else if ctx.IsSet("profile") {
		s.warn("--profile is for a new policy; to change this one, edit " + gate.PolicyFile)
	}
	if r.Hooks, err = githooks.Install(s.repo, binary); err != nil {
		return err
	}
	if err := s.connect(&r, o); err != nil {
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
func (s *session) initPrivate(o initOptions) error {
	r := initReport{Hooks: githooks.Installation{Where: "none, as this is not a git repository; the records are in " + project.StoreDir}, Listed: true}
	head, err := s.repo.Resolve("HEAD")
	if err == nil {
		r.Written, err = s.writePolicy(o.profile)
	}
	if err == nil {
		err = s.connect(&r, o)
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
	s.adviseClients(&r)
	s.warnAll(r.Hooks.Notes)
	var answer error
	outcome := "rein is set up."
	if r.incomplete {
		answer, outcome = errNo, "rein is set up, but for what was left alone."
	}
	if s.json {
		return errors.Join(answer, s.printJSON(r))
	}
	s.say(outcome)
	var t table
	t.add("hooks", r.Hooks.Where)
	for _, c := range r.Clients {
		if c.Problem == "" {
			t.add(c.client.Title, "hooks in "+c.File)
		}
	}
	if files := slices.Concat(r.Written, r.Hooks.Edited, r.agentFiles()); len(files) > 0 {
		t.add("written", strings.Join(files, ", "))
	}
	for _, next := range r.Next {
		t.add(next.Label, next.Command)
	}
	t.print(s.stdout, "  ")
	return answer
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
