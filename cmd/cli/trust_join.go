package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/githooks"
	"rein/notes"
	"rein/project/team"
	"rein/setup/install"
)

func (s *session) joinCommand() *cli.Command {
	return &cli.Command{
		Name: "join", Usage: "set this clone up, and ask the team to list your key",
		Description: "It installs what rein init does, and pushes a branch that only adds your key to the list.\n" +
			"It serves a second machine too, and is safe to repeat.",
		Flags: []cli.Flag{loginFlag("your"), jsonFlag()}, Action: s.inRepo(s.trustJoin),
	}
}

func (s *session) acceptCommand() *cli.Command {
	return &cli.Command{
		Name: "accept", ArgsUsage: "EMAIL", Usage: "approve a request to join, and land it once enough members have",
		Description: "For people: it refuses inside a coding agent's session.\n" +
			"It shows the email, login and key, and on a terminal it asks.",
		Flags: []cli.Flag{switchFlag("yes", "do not ask", "y"), jsonFlag()}, Action: s.inRepo(s.trustAccept),
	}
}

func (s *session) trustJoin(ctx *cli.Context) error {
	login, err := loginOf(ctx)
	if err != nil {
		return err
	}
	binary, err := githooks.OwnPath()
	if err != nil {
		return err
	}
	remote, err := team.Reach(s.project)
	if err != nil {
		return err
	}
	report, err := install.Init(s.project, install.Options{Binary: binary})
	s.printInitWarnings(report)
	if err != nil {
		return err
	}
	// What init says of joining is done here.
	report.Next = slices.DeleteFunc(report.Next, func(f gate.Fix) bool { return strings.HasPrefix(f.Command, "rein trust ") })
	if !s.json {
		_ = s.printInit(report) // a client's file that was left alone has had its warning, and does not stop the request
	}
	o, err := remote.Join(login)
	if err != nil {
		return err
	}
	if !s.json && o.State != team.Listed {
		s.say("Your request to join is on the branch " + o.Branch + ".")
		requestTable(o.Request).print(s.stdout, "  ")
	}
	return s.printRequest(o)
}

func (s *session) trustAccept(ctx *cli.Context) error {
	email, err := emailOf(ctx, "rein trust accept EMAIL")
	if err != nil {
		return err
	}
	if err := team.MayAccept(s.user, email); err != nil {
		return err
	}
	remote, err := team.Reach(s.project)
	if err != nil {
		return err
	}
	member := terminalMember{terminalReviewer{s, notes.Approve, isTerminal(s.stdin) && !ctx.Bool("yes") && !s.json}}
	o, err := remote.Accept(email, member, s.checker())
	if err != nil {
		return err
	}
	if !s.json && o.State != team.Listed {
		s.say("Approved the request of " + email + ".")
	}
	return s.printRequest(o)
}

// A terminalMember is the team.Member who typed the command.
type terminalMember struct{ terminalReviewer }

func (m terminalMember) Show(q *team.Request) {
	if !m.s.json {
		m.s.say("A request to join. Anyone who can push could have made it, so check the key with them.")
		requestTable(q).print(m.s.stdout, "  ")
	}
}

func requestTable(q *team.Request) (t table) {
	t.add("email", q.Email)
	for _, login := range q.Logins() {
		t.add("login", login)
	}
	for _, signer := range q.Signers {
		use := ""
		if !signer.Hand {
			use = " (for automatic records alone)"
		}
		t.add("key", signer.Key.Fingerprint()+use)
	}
	return t
}

func (s *session) printRequest(o team.Outcome) error {
	s.warnAll(o.Warnings)
	if s.json {
		return s.printJSON(struct {
			OK           bool         `json:"ok"`
			State        team.State   `json:"state"`
			Email        string       `json:"email"`
			Logins       []string     `json:"logins,omitempty"`
			Fingerprints []string     `json:"fingerprints,omitempty"`
			Branch       string       `json:"branch,omitempty"`
			Target       string       `json:"target"`
			Awaited      team.Awaited `json:"awaited,omitzero"`
		}{true, o.State, o.Email, o.Logins(), o.Fingerprints(), o.Branch, o.Target, o.Awaited})
	}
	var t table
	switch o.State {
	case team.Listed:
		s.say(o.Email + " is listed on " + o.Target + " already, so there is nothing to agree to.")
	case team.Landed:
		s.say(o.Email + " is now listed on " + o.Target + ". The next git pull brings the new list.")
	case team.Waiting:
		s.say("It waits for " + o.Awaited.String() + ".")
		for _, rule := range o.Awaited.Rules {
			t.add("owners of "+rule.Rule, rule.String())
		}
		t.add("to agree, they run", o.AcceptCommand())
	case team.Agreed:
		s.say("It has the approvals that it needs.")
		t.add("to land it, a member runs", o.AcceptCommand())
	case team.PullRequest:
		s.say("It has all that it needs, but the push to " + o.Target + " was refused.")
		t = particulars(gate.Problem{Details: o.Refusal})
		t.add("to land it", "open a pull request from "+o.Branch+" to "+o.Target+", and merge it")
	}
	t.print(s.stdout, "  ")
	return nil
}
