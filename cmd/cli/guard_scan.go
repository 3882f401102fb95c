package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"rein/agent/oversight/scan"
	"rein/gate"
	"rein/internal/text"
	"rein/project"
	"rein/project/identity"
	"rein/setup/install"
)

func (s *session) guardScanCommand() *cli.Command {
	return &cli.Command{
		Name: "scan", Usage: "audit the agents' settings, MCP servers and key files",
		Description: "It exits with 1 for a finding, or for drift from a baseline.\n--fix and --save-baseline are for people: they refuse inside a coding agent's session.",
		Flags: []cli.Flag{
			switchFlag("project", "leave out your own set-up"),
			switchFlag("fix", "make the mechanical changes, after a backup"),
			switchFlag("save-baseline", "accept the set-up as it is"),
			&cli.StringFlag{Name: "baseline", Usage: "use the baseline in `FILE`, not your own"},
			switchFlag("sarif", "print SARIF 2.1.0"), jsonFlag(),
		},
		Action: s.guardScan,
	}
}

func (s *session) scanScope(projectOnly bool) (scope scan.Scope, err error) {
	if !projectOnly {
		if scope.Home, err = os.UserHomeDir(); err != nil {
			return scope, err
		}
		scope.Home = filepath.Clean(scope.Home)
	}
	if scope.Top, err = os.Getwd(); err != nil {
		return scope, err
	}
	if _, inProject := project.Find(scope.Top); !inProject {
		return scope, nil
	}
	if err := s.open(); err != nil {
		return scope, err
	}
	scope.Top, scope.MainTop = cmp.Or(s.repo.WorkTree, scope.Top), filepath.Dir(s.repo.CommonDir)
	if _, absent := os.Stat(filepath.Join(scope.Top, gate.PolicyFile)); absent == nil {
		scope.Hooked, err = install.WantedClients(s.project, "")
	}
	return scope, err
}

// A scanOutcome is a report, and what was done about it.
type scanOutcome struct {
	*scan.Report
	fixed    []scan.Fixed
	baseline string // the file, if there is one
}

func (s *session) guardScan(ctx *cli.Context) error {
	fix, save, file := ctx.Bool("fix"), ctx.Bool("save-baseline"), ctx.String("baseline")
	if s.json && ctx.Bool("sarif") {
		return usageError("choose one of --json and --sarif")
	} else if fix && save {
		return usageError("run --fix first, look at what is left, and then run --save-baseline")
	}
	if fix || save {
		if err := identity.Current().PeopleOnly(identity.Decision, scanCommandLine(ctx)); err != nil {
			return err
		}
	}
	scope, err := s.scanScope(ctx.Bool("project"))
	if err != nil {
		return err
	}
	var o scanOutcome
	o.Report, o.baseline, err = scan.RunAgainst(scope, file, save)
	if err == nil && fix {
		o, err = s.fixScan(o, scope, file)
	}
	if err != nil {
		return err
	}
	if len(o.Findings) > 0 {
		err = errNo
	}
	switch {
	case ctx.Bool("sarif"):
		return cmp.Or(o.WriteSARIF(s.stdout, version()), err)
	case s.json:
		return cmp.Or(s.printScanJSON(o), err)
	}
	s.printScan(o)
	return err
}

func scanCommandLine(ctx *cli.Context) string {
	line := "rein guard scan"
	for _, name := range []string{"project", "fix", "save-baseline"} {
		if ctx.Bool(name) {
			line += " --" + name
		}
	}
	if file := ctx.String("baseline"); file != "" {
		line += " --baseline " + text.Shell(file)
	}
	return line
}

// fixScan says where the backups are even if a later change fails.
func (s *session) fixScan(o scanOutcome, scope scan.Scope, baseline string) (scanOutcome, error) {
	dir, err := identity.DataDir()
	if err != nil {
		return o, err
	}
	fixed, err := o.Fix(filepath.Join(dir, "backups"))
	for _, f := range fixed {
		s.warn(fmt.Sprintf("fixed %s:%d: %s (%s)", f.File, f.Line, f.Message, f.Check))
	}
	for i, f := range fixed {
		if f.Backup != "" && (i == 0 || fixed[i-1].Backup != f.Backup) {
			s.warn("the backup of " + f.File + " is " + f.Backup)
		}
	}
	if err == nil {
		o.Report, o.baseline, err = scan.RunAgainst(scope, baseline, false)
	}
	o.fixed = fixed
	return o, err
}

func (s *session) printScanJSON(o scanOutcome) error {
	type finding struct {
		*scan.Finding
		Fixable bool `json:"fixable"`
	}
	findings := []finding{}
	for _, f := range o.Findings {
		findings = append(findings, finding{f, f.Fixable()})
	}
	return s.printJSON(struct {
		OK       bool         `json:"ok"`
		Files    []string     `json:"files"`
		Findings []finding    `json:"findings"`
		Fixed    []scan.Fixed `json:"fixed,omitempty"`
		Baseline string       `json:"baseline,omitempty"`
		Accepted int          `json:"accepted"`
	}{len(findings) == 0, o.Files, findings, o.fixed, o.baseline, o.Accepted})
}

func (s *session) printScan(o scanOutcome) {
	fixable := 0
	for _, f := range o.Findings {
		s.say(fmt.Sprintf("%s:%d: %s: %s (%s)", f.File, f.Line, f.Severity, f.Message, f.Check))
		s.say("  to do: " + f.Remedy)
		if f.Fixable() {
			fixable++
		}
	}
	s.say(fmt.Sprintf("Scanned %s: %s.", text.Count(len(o.Files), "file"), text.Count(len(o.Findings), "finding")))
	if o.baseline != "" {
		s.say(fmt.Sprintf("The baseline accepts %s: %s", text.Count(o.Accepted, "finding"), o.baseline))
	}
	if fixable > 0 {
		s.say(fmt.Sprintf("To fix %d of them, after a backup: rein guard scan --fix", fixable))
	}
}
