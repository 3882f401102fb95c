package cli

import (
	"errors"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/githooks"
	"rein/internal/git"
	"rein/internal/text"
	"rein/notes"
	"rein/project/identity"
)

func (s *session) doctorCommand() *cli.Command {
	return &cli.Command{
		Name: "doctor", Usage: "look for problems with the set-up, and say how to fix each",
		Description: "It fetches the records and runs no check. It exits 1 if there is a problem.",
		Flags:       []cli.Flag{jsonFlag()},
		Action:      s.inRepo(s.doctor),
	}
}

// A diagnosis is one thing that doctor looked at. With a fix, it is a problem.
type diagnosis struct {
	Topic string `json:"topic"`
	OK    bool   `json:"ok"`
	Text  string `json:"text"`
	Fix   string `json:"fix,omitempty"`
}

type diagnoses []diagnosis

func (d *diagnoses) fine(topic, text string) { *d = append(*d, diagnosis{topic, true, text, ""}) }

func (d *diagnoses) problem(topic, text, fix string) {
	*d = append(*d, diagnosis{topic, false, text, fix})
}

func (s *session) doctor(*cli.Context) error {
	var d diagnoses
	if version, err := s.repo.CheckVersion(); err != nil {
		d.problem("git", err.Error(), "install a newer git: https://git-scm.com/downloads")
	} else {
		d.fine("git", version)
	}
	rules := s.examinePolicy(&d)
	s.examineHooks(&d)
	if s.repo.WorkTree != "" {
		s.examineClients(&d)
		s.examineKey(&d, rules)
		if rules != nil {
			s.examineRecords(&d, *rules)
		}
		if err := s.examineChecks(&d, rules); err != nil {
			return err
		}
	}
	var answer error
	if slices.ContainsFunc(d, func(one diagnosis) bool { return !one.OK }) {
		answer = errNo
	}
	if s.json {
		return errors.Join(answer, s.printJSON(struct {
			OK       bool      `json:"ok"`
			Findings diagnoses `json:"findings"`
		}{answer == nil, d}))
	}
	var t table
	for _, one := range d {
		if one.OK {
			t = append(t, []string{"ok", one.Topic, one.Text})
		} else {
			t = append(t, []string{"problem", one.Topic, one.Text}, []string{"", "", "fix: " + one.Fix})
		}
	}
	t.print(s.stdout, "")
	return answer
}

func fixOf(err error) string {
	if bad, ok := errors.AsType[*gate.ConfigError](err); ok {
		return "edit " + text.Shell(bad.File)
	}
	return "rein init"
}

func (s *session) examinePolicy(d *diagnoses) *gate.Rules {
	committed, err := s.gate.Current()
	draft, draftErr := s.project.DraftRules()
	switch {
	case draftErr != nil:
		d.problem("config", draftErr.Error(), fixOf(draftErr))
	case err != nil:
		d.problem("config", "as committed, "+err.Error(), fixOf(err)+", then approve and commit that")
		return nil
	case committed == nil && draft == nil && s.repo.WorkTree == "":
		d.fine("config", "no policy has been pushed yet")
	case committed == nil && draft == nil:
		d.problem("config", "there is no "+gate.PolicyFile, "rein init")
	case committed == nil:
		d.problem("config", "the policy is not committed, so it gates nothing yet", "rein init, which prints the commit command")
		return draft
	case !committed.Enforce:
		d.fine("config", string(committed.Profile)+"; reports without blocking")
	default:
		d.fine("config", string(committed.Profile)+"; protects "+join(committed.Protected))
	}
	if err != nil {
		return nil
	}
	return committed
}

func editedHooks(names []githooks.Name) string {
	return "lines were added to " + join(names) + " where they may skip rein, or never run"
}

func (s *session) examineHooks(d *diagnoses) {
	switch missing := githooks.Missing(s.repo); {
	case len(missing) > 0:
		d.problem("hooks", "git does not reach rein from "+join(missing), "rein init")
	case len(githooks.Edited(s.repo)) > 0:
		d.problem("hooks", editedHooks(githooks.Edited(s.repo)), "rein init")
	case githooks.SwitchedOff(s.repo) != "":
		d.problem("hooks", githooks.SwitchedOff(s.repo)+"=0 switches them off", "unset "+githooks.SwitchedOff(s.repo))
	case !githooks.FindsBinary(s.repo):
		d.problem("hooks", "the rein binary that they name is gone", "rein init")
	default:
		d.fine("hooks", "active")
	}
	if githooks.LacksLFS(s.repo) {
		d.problem("lfs", "git-lfs is not found, so a push cannot upload its content", "install Git LFS: https://git-lfs.com")
	}
}

func (s *session) examineClients(d *diagnoses) {
	wanted, err := s.wantedClients("")
	if err != nil {
		d.problem("agents", err.Error(), "git config --unset "+agentsSetting)
	}
	for _, c := range wanted {
		problems := s.examineClient(c)
		for _, p := range problems {
			d.problem(string(c.ID), p.Text, p.Fix)
		}
		if len(problems) == 0 {
			d.fine(string(c.ID), "hooks in "+c.Hooks.File)
		}
	}
}

func (s *session) examineKey(d *diagnoses, rules *gate.Rules) {
	if _, err := s.user.Email(); err != nil {
		d.problem("key", "git does not know your email", "git config --global user.email you@example.com")
	}
	file, _ := identity.KeyFile()
	info, err := os.Stat(file)
	if err != nil {
		d.problem("key", "you have no signing key", "rein trust key, and send the output to a member, who runs: rein trust add")
		return
	}
	if info.Mode().Perm()&0o077 != 0 {
		d.problem("key", "others can read your signing key", "chmod 600 "+text.Shell(file))
	}
	listing, err := s.user.Listing()
	if err != nil {
		d.problem("key", err.Error(), "mend or remove that file, then run: rein trust key")
		return
	}
	if rules == nil {
		return
	}
	member, automatic := s.user.Member(rules.Team), listing[len(listing)-1].Key
	switch {
	case member == nil && rules.Member(automatic, notes.Auto) != nil:
		d.fine("key", "listed for automatic records alone")
	case member == nil:
		d.problem("key", "not listed, so your approvals and checks do not count for a merge", "send a member the output of: rein trust key")
	case rules.Member(automatic, notes.Auto) == nil:
		d.problem("key", "rein's own key is not listed, so your checks do not count for a merge", `rein trust add `+text.Shell(member.Name())+` "$(rein trust key)"`)
	default:
		d.fine("key", "listed as "+member.Name())
	}
}

func (s *session) examineRecords(d *diagnoses, rules gate.Rules) {
	remotes, _ := s.gate.SendsTo(rules.Policy)
	if all, _ := s.repo.Remotes(); len(remotes) == 0 && len(all) > 0 && len(rules.Sync.Remotes) > 0 {
		d.problem("records", "they are shared with no remote: sync.remotes names "+join(rules.Sync.Remotes),
			"git remote rename "+text.Shell(all[0])+" "+text.Shell(rules.Sync.Remotes[0]))
	} else if len(remotes) == 0 {
		d.fine("records", "local only, with no remote to share them with")
	}
	for _, remote := range remotes {
		x := s.gate.Exchange(rules.Policy, remote)
		err := x.Fetch()
		failed, unreachable := errors.AsType[*git.Error](err)
		switch {
		case unreachable:
			d.problem("records", remote+" cannot be reached: "+firstLine(failed.Stderr), "make this work: git fetch "+text.Shell(remote))
		case err != nil:
			d.problem("records", err.Error(), "rein sync")
		case x.Unsent():
			d.problem("records", "some are not on "+remote+" yet", "rein sync")
		default:
			d.fine("records", "in sync with "+remote)
		}
	}
}
