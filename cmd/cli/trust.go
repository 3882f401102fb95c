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
		s.user = identity.Of(git.Settings())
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
	lines, team, err := s.signersFile()
	if err != nil {
		return err
	}
	automatic := ctx.Bool("automatic")
	if keys = slices.DeleteFunc(keys, func(key gate.Signer) bool { return !key.Auto && (automatic || !key.Hand) }); len(keys) == 0 {
		return usageError("the key's namespaces do not allow this use; its owner prints the right key with: rein trust key")
	}
	for _, key := range keys {
		key.Emails, key.Hand = []string{email}, key.Hand && !automatic
		i := slices.IndexFunc(team.Signers, func(listed gate.Signer) bool { return listed.Key == key.Key })
		switch {
		case i < 0:
			lines = append(lines, key.String())
			key.Line = len(lines)
			team.Signers = append(team.Signers, key)
		case slices.Contains(team.Signers[i].Emails, email):
			key.Emails = team.Signers[i].Emails
			lines[team.Signers[i].Line-1] = key.String()
		default:
			return usagef("that key is listed already, for %s; each person needs their own, from: rein trust key", team.Signers[i].Emails[0])
		}
	}
	return s.saveSigners(lines, "Trust "+email)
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
	content, err := config.Text(source, data)
	if err != nil {
		return nil, err
	}
	if strings.Contains(content, "PRIVATE KEY") || strings.Contains(content, "PuTTY-User-Key-File") {
		return nil, usageError("that is a private key, which its owner must keep secret; ask them for the output of: rein trust key")
	}
	// A shell joins the two lines of a key pair that is passed without quotes.
	var keys []gate.Signer
	for line := range strings.Lines(strings.ReplaceAll(content, " namespaces=", "\nnamespaces=")) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") || !strings.Contains(line, "AAAA") && !strings.HasPrefix(line, "namespaces=") {
			continue
		}
		key, err := gate.ParseKey(line)
		if err != nil {
			return nil, usagef("%s: %v", source, err)
		}
		keys = append(keys, key)
	}
	if len(keys) == 0 {
		return nil, usageError("KEY is neither an SSH public key nor a file that holds one; its owner prints it with: rein trust key")
	}
	return keys, nil
}

func (s *session) trustRemove(ctx *cli.Context) error {
	if ctx.NArg() == 0 {
		return usageError("this needs an email: rein trust remove EMAIL")
	}
	lines, team, err := s.signersFile()
	if err != nil {
		return err
	}
	member := team.Named(ctx.Args().First())
	if member == nil {
		return usagef("%s is not listed; see: rein trust list", ctx.Args().First())
	}
	if member.IsPerson && team.People() == 1 {
		return usagef("%s is the only person listed, and nobody could approve a change; add another first", member.Name())
	}
	for _, signer := range slices.Backward(team.Signers) {
		if team.Named(signer.Emails[0]) == member {
			lines = slices.Delete(lines, signer.Line-1, signer.Line)
		}
	}
	return s.saveSigners(lines, "Stop trusting "+member.Name())
}

// signersFile returns the work tree's file as lines, which keep any \r.
func (s *session) signersFile() ([]string, gate.Team, error) {
	data, err := s.readFile(gate.SignersFile)
	if err == nil && data == nil {
		// A sparse checkout may leave the file out of the work tree.
		var staged git.Object
		if staged, err = s.repo.Read(":" + gate.SignersFile); err == nil && staged.ID == "" {
			err = gate.ErrNoPolicy
		}
		data = staged.Data
	}
	if err != nil {
		return nil, gate.Team{}, err
	}
	team, err := gate.ParseTeam(data)
	return strings.Split(strings.TrimSuffix(string(data), "\n"), "\n"), team, err
}

func (s *session) saveSigners(lines []string, subject string) error {
	newline := "\n"
	if slices.ContainsFunc(lines, func(line string) bool { return strings.HasSuffix(line, "\r") }) {
		newline = "\r\n"
	}
	var data []byte
	for _, line := range lines {
		data = append(data, strings.TrimSuffix(line, "\r")+newline...)
	}
	team, err := gate.ParseTeam(data)
	if err != nil {
		return err
	}
	if err := s.writeFile(gate.SignersFile, data); err != nil {
		return err
	}
	if err := s.repo.Stage(gate.SignersFile); err != nil {
		return err
	}
	if s.json {
		return s.printSigners(team.Signers, nil)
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
	team := rules.Team
	if draft, err := s.project.DraftRules(); err != nil {
		return err
	} else if draft != nil {
		team = draft.Team
	}
	return s.printSigners(team.Signers, func(signer gate.Signer) bool {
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
