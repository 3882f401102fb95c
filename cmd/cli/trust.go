package cli

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/internal/config"
	"rein/internal/git"
	"rein/internal/text"
	"rein/notes"
	"rein/project/identity"
	"rein/project/team"
)

func (s *session) trustCommand() *cli.Command {
	return &cli.Command{
		Name: "trust", Usage: "say who may sign",
		Subcommands: []*cli.Command{s.joinCommand(), s.acceptCommand(), {
			Name: "key", Usage: "print your public key, making one if needed",
			Flags: []cli.Flag{jsonFlag()}, Action: s.trustKey,
		}, {
			Name: "add", ArgsUsage: "EMAIL [KEY...]", Usage: "list a key or a login, and stage the change",
			Description: "KEY is the output of rein trust key, a file that holds it, or - for standard input.\n" +
				"With --login, a person needs no KEY: a witness signs for what they approve on the forge.",
			Flags: []cli.Flag{
				loginFlag("their"), switchFlag("automatic", "list the key for automatic records alone, as for CI"),
				switchFlag("witness", "list the key as that of rein forge sync"), jsonFlag(),
			},
			Action: s.inRepo(s.trustAdd),
		}, {
			Name: "remove", ArgsUsage: "EMAIL", Usage: "take a member's keys off the list, and stage the change",
			Description: "It names the open branches that rely on their approval, and the settings that name them.",
			Flags:       []cli.Flag{jsonFlag()}, Action: s.inRepo(s.trustRemove),
		}, {
			Name: "list", Usage: "show who may sign",
			Flags: []cli.Flag{jsonFlag()}, Action: s.inRepo(s.trustList),
		}},
	}
}

func (s *session) trustKey(*cli.Context) error {
	if err := s.open(); errors.Is(err, git.ErrNoRepository) {
		s.user = identity.Current()
	} else if err != nil {
		return err
	}
	listing, err := s.user.Listing()
	if err != nil {
		return err
	}
	email, _ := s.user.Email()
	if s.json {
		for i := range listing {
			listing[i].Emails = []string{email}
		}
		return s.printSigners(listing, nil)
	}
	for _, signer := range listing {
		line := strings.TrimSpace(signer.Key.String() + " " + email)
		if len(listing) > 1 {
			line = signer.Options() + " " + line
		}
		s.say(line)
	}
	return nil
}

func loginFlag(whose string) cli.Flag {
	return &cli.StringFlag{Name: "login", Usage: "the `NAME` of " + whose + " account on the forge"}
}

// loginOf returns "" where the flag is not given.
func loginOf(ctx *cli.Context) (string, error) {
	if !ctx.IsSet("login") {
		return "", nil
	}
	login, err := gate.ParseLogin(ctx.String("login"))
	if err != nil {
		return "", usagef("--login: %v", err)
	}
	return login, nil
}

// emailOf reads the first argument. The usage is what an error shows.
func emailOf(ctx *cli.Context, usage string) (string, error) {
	if ctx.NArg() == 0 {
		return "", usageError("this needs an email: " + usage)
	}
	email, err := gate.ParseEmail(ctx.Args().First())
	if err != nil || strings.Index(email, "@") < 1 {
		return "", usagef("%q is not an email: %s", ctx.Args().First(), usage)
	}
	return email, nil
}

func (s *session) trustAdd(ctx *cli.Context) error {
	role := team.Person
	switch {
	case ctx.Bool("witness") && (ctx.Bool("automatic") || ctx.IsSet("login")):
		return usageError("--witness goes with neither --automatic nor --login")
	case ctx.Bool("witness"):
		role = team.Witness
	case ctx.Bool("automatic"):
		role = team.Machine
	}
	hasKey := ctx.NArg() > 1
	if !hasKey && (!ctx.IsSet("login") || role != team.Person) {
		return usageError("this needs an email and a key: rein trust add EMAIL KEY")
	}
	email, err := emailOf(ctx, "rein trust add EMAIL KEY")
	if err != nil {
		return err
	}
	list, err := team.Read(s.project)
	if err != nil {
		return err
	}
	if hasKey {
		keys, err := s.readKeys(strings.Join(ctx.Args().Tail(), " "))
		if err != nil {
			return err
		}
		if err := list.Add(email, keys, role); err != nil {
			return err
		}
	}
	if ctx.IsSet("login") {
		if err := s.addLogin(ctx, list, email); err != nil {
			return err
		}
	}
	for _, warning := range list.Surprises(s.project) {
		s.warn(warning)
	}
	return s.stageList(list, "Trust "+email)
}

func (s *session) addLogin(ctx *cli.Context, list *team.List, email string) error {
	warning, err := list.Tie(ctx.Context, s.project, email, ctx.String("login"))
	if warning != "" {
		s.warn(warning)
	}
	return err
}

// readKeys reads the keys that an argument holds, or names the file of.
func (s *session) readKeys(arg string) ([]gate.Signer, error) {
	data, source := []byte(arg), "the key"
	file, err := os.Open(arg)
	if arg == "-" {
		file, err = s.stdin, nil
	}
	if err == nil {
		if data, err = config.Read(file, nil); err != nil {
			return nil, usagef("%v", err)
		}
		source = arg
	}
	return team.ParseKeys(source, data)
}

func (s *session) trustRemove(ctx *cli.Context) error {
	if ctx.NArg() == 0 {
		return usageError("this needs an email: rein trust remove EMAIL")
	}
	list, err := team.Read(s.project)
	if err != nil {
		return err
	}
	removal, err := list.Remove(s.project, ctx.Args().First())
	if err != nil {
		return err
	}
	if err := s.stageList(list, "Stop trusting "+removal.Name); err != nil {
		return err
	}
	s.warnOfRemoval(removal)
	return nil
}

func (s *session) warnOfRemoval(r team.Removal) {
	if r.Unread != nil {
		s.warn("the open branches could not be read: " + r.Unread.Error())
	}
	var branches, settings table
	for _, b := range r.Branches {
		lacks := "has enough without it"
		if len(b.Lacks) > 0 {
			lacks = "then lacks " + strings.Join(b.Lacks, " and ")
		}
		if b.IsRejected {
			lacks = "is then no longer rejected by them"
		}
		branches = append(branches, []string{b.Change, lacks})
	}
	if len(branches) > 0 {
		s.warn("once this lands, what " + r.Name + " signed stops counting for these open branches:")
		branches.print(s.stderr, "  ")
	}
	for _, m := range r.Mentions {
		settings.add(m.File, m.Setting)
	}
	if len(settings) > 0 {
		s.warn("these settings still name " + r.Name + ":")
		settings.print(s.stderr, "  ")
	}
}

func (s *session) stageList(list *team.List, subject string) error {
	staged, err := list.Stage(s.project)
	if err != nil {
		return err
	}
	if s.json {
		return s.printSigners(staged.Signers, nil)
	}
	s.say(gate.SignersFile + " is changed and staged. The change takes effect once it has landed.")
	table{{"approve it:", "rein review approve"}, {"commit it:", "git commit -m " + text.Shell(subject)}}.print(s.stdout, "  ")
	return nil
}

// trustList shows the work tree's list, and marks what is not committed yet.
func (s *session) trustList(*cli.Context) error {
	rules, err := s.project.Rules()
	if err != nil {
		return err
	}
	shown := rules.Team
	if draft, err := s.project.DraftRules(); err != nil {
		return err
	} else if draft != nil {
		shown = draft.Team
	}
	return s.printSigners(shown.Signers, func(signer gate.Signer) bool {
		return !slices.ContainsFunc(rules.Signers, func(old gate.Signer) bool { return old.String() == signer.String() })
	})
}

func (s *session) printSigners(signers []gate.Signer, isUncommitted func(gate.Signer) bool) error {
	type signerJSON struct {
		Emails      []string        `json:"emails"`
		Logins      []string        `json:"logins,omitempty"`
		Accounts    []notes.Account `json:"accounts,omitempty"`
		Key         string          `json:"key"`
		Fingerprint string          `json:"fingerprint"`
		Hand        bool            `json:"hand"`
		Automatic   bool            `json:"automatic"`
		Witness     bool            `json:"witness,omitempty"`
		Uncommitted bool            `json:"uncommitted,omitempty"`
	}
	var all []signerJSON
	var t table
	for _, signer := range signers {
		j := signerJSON{
			signer.Emails, signer.Logins, nil, signer.Key.String(), signer.Key.Fingerprint(),
			signer.Hand, signer.Auto, signer.Witness, isUncommitted != nil && isUncommitted(signer),
		}
		var uses, marks []string
		if j.Hand {
			uses = append(uses, "hand")
		}
		if j.Automatic {
			uses = append(uses, "automatic")
		}
		if j.Witness {
			uses = append(uses, "witness")
		}
		for _, tie := range signer.Accounts {
			j.Accounts, uses = append(j.Accounts, tie.Account), append(uses, "as "+string(tie.Account))
		}
		if s.user.Owns(signer.Key) {
			marks = append(marks, "you")
		}
		if j.Uncommitted {
			marks = append(marks, "not committed")
		}
		principals := strings.Join(append([]string{strings.Join(j.Emails, ",")}, j.Logins...), ",@")
		all = append(all, j)
		t = append(t, []string{principals, cmp.Or(j.Fingerprint, "no key"), strings.Join(uses, ", "), strings.Join(marks, ", ")})
	}
	if s.json {
		return s.printJSON(all)
	}
	t.print(s.stdout, "")
	return nil
}
