package cli

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/internal/config"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project/identity"
	"rein/project/team"
)

func (s *session) trustCommand() *cli.Command {
	return &cli.Command{
		Name: "trust", Usage: "say who may sign",
		Subcommands: []*cli.Command{{
			Name: "key", Usage: "print your public key, making one if needed",
			Flags: []cli.Flag{jsonFlag()}, Action: s.trustKey,
		}, {
			Name: "add", ArgsUsage: "EMAIL KEY...", Usage: "list a key, and stage the change",
			Description: "KEY is the output of rein trust key, a file that holds it, or - for standard input.",
			Flags:       []cli.Flag{switchFlag("automatic", "list it for automatic records alone, as for a CI key"), jsonFlag()},
			Action:      s.inRepo(s.trustAdd),
		}, {
			Name: "remove", ArgsUsage: "EMAIL", Usage: "take a member's keys off the list, and stage the change",
			Flags: []cli.Flag{jsonFlag()}, Action: s.inRepo(s.trustRemove),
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

func (s *session) trustAdd(ctx *cli.Context) error {
	if ctx.NArg() < 2 {
		return usageError("this needs an email and a key: rein trust add EMAIL KEY")
	}
	email, err := gate.ParseEmail(ctx.Args().First())
	if err != nil || !strings.Contains(email, "@") {
		return usagef("%q is not an email: rein trust add EMAIL KEY", ctx.Args().First())
	}
	keys, err := s.readKeys(strings.Join(ctx.Args().Tail(), " "))
	if err != nil {
		return err
	}
	list, err := team.Read(s.project)
	if err != nil {
		return err
	}
	if err := list.Add(email, keys, ctx.Bool("automatic")); err != nil {
		return err
	}
	return s.stageList(list, "Trust "+email)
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
	name, err := list.Remove(ctx.Args().First())
	if err != nil {
		return err
	}
	return s.stageList(list, "Stop trusting "+name)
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
		Emails      []string `json:"emails"`
		Key         string   `json:"key"`
		Fingerprint string   `json:"fingerprint"`
		Hand        bool     `json:"hand"`
		Automatic   bool     `json:"automatic"`
		Uncommitted bool     `json:"uncommitted,omitempty"`
	}
	var all []signerJSON
	var t table
	for _, signer := range signers {
		j := signerJSON{signer.Emails, signer.Key.String(), signer.Key.Fingerprint(), signer.Hand, signer.Auto, isUncommitted != nil && isUncommitted(signer)}
		var uses, marks []string
		if j.Hand {
			uses = append(uses, "hand")
		}
		if j.Automatic {
			uses = append(uses, "automatic")
		}
		if s.user.Owns(signer.Key) {
			marks = append(marks, "you")
		}
		if j.Uncommitted {
			marks = append(marks, "not committed")
		}
		all, t = append(all, j), append(t, []string{strings.Join(j.Emails, ","), j.Fingerprint, strings.Join(uses, ", "), strings.Join(marks, ", ")})
	}
	if s.json {
		return s.printJSON(all)
	}
	t.print(s.stdout, "")
	return nil
}
