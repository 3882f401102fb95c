package cli

import (
	"bytes"
	"errors"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/gate/forge"
	"rein/internal/text"
	"rein/project/attest"
)

func (s *session) attestCommand() *cli.Command {
	return &cli.Command{
		Name: "attest", ArgsUsage: "A..B|TAG", Usage: "write a signed statement of how a release was reviewed and checked",
		Description: "It states the verdict of rein verify as SLSA's verification summary, with each landing\n" +
			"and every exception, and signs that with rein's own key. A range that does not verify\n" +
			"gets a statement that says FAILED, and exit code 1.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the envelope to `FILE`", DefaultText: "standard output"},
			switchFlag("no-fetch", "use the local records alone"),
			switchFlag("json", "print the statement unsigned, and write an envelope only with -o"),
		},
		Action: s.inRepo(s.attest),
	}
}

func (s *session) attest(ctx *cli.Context) error {
	if ctx.Args().First() == "" {
		return usagef("name a tag or a range, as in: rein attest v1.2..v1.3")
	}
	debug.SetGCPercent(200) // as for verify
	release, err := s.release(ctx.Args().First(), !ctx.Bool("no-fetch"))
	if err != nil {
		return err
	}
	statement, verdict, err := attest.Build(s.project, release, version(), time.Now())
	if err != nil {
		return err
	}
	if err := s.writeStatement(statement, ctx.String("output")); err != nil {
		return err
	}
	s.describeStatement(statement)
	if verdict.OK() {
		return nil
	}
	if forge.OnActions(os.Getenv) {
		verdict = forge.InertVerdict(verdict)
	}
	for _, p := range verdict.Problems {
		s.printProblem("not verified", p)
	}
	return errNo
}

func (s *session) writeStatement(statement *attest.Statement, file string) error {
	if file == "" && s.json {
		return s.printJSON(statement)
	}
	envelope, err := statement.Sign()
	if err != nil {
		return err
	}
	if file == "" {
		s.clearProgress()
		_, err := s.stdout.Write(envelope)
		return err
	}
	if holdsOtherData(file) {
		return usagef("%s exists and is not one envelope; name another file with -o", file)
	}
	if err := os.WriteFile(file, envelope, 0o666); err != nil {
		return usagef("cannot write %s: %v; name another file with -o", file, errors.Unwrap(err))
	}
	if s.json {
		return s.printJSON(statement)
	}
	return nil
}

// holdsOtherData reports whether writing a file would lose more than one earlier envelope.
func holdsOtherData(file string) bool {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	data, _ := os.ReadFile(file)
	return !bytes.HasPrefix(data, []byte(`{"payloadType":`)) || bytes.Count(data, []byte("\n")) > 1
}

// describeStatement writes to stderr, since the envelope may be on stdout.
func (s *session) describeStatement(statement *attest.Statement) {
	d, summary := statement.Details(), statement.Predicate
	var claims []string
	for _, claim := range summary.Levels {
		claims = append(claims, string(claim))
	}
	s.warn(string(summary.Result) + ": " + d.Range.String() + ", with " +
		text.Count(len(d.Landings), "landing") + " and " + text.Count(len(d.Exceptions), "exception"))
	s.warn("it claims " + strings.Join(claims, ", "))
	if n := d.Count(attest.NotLanded); n > 0 {
		s.warn("the protected branch lacks " + text.Count(n, "commit") + " of the range, as far as this clone has fetched")
	}
	if d.Signer.Email == "" {
		s.warn("your key " + d.Signer.Fingerprint + " is not listed in " + gate.SignersFile + ", so nobody can trust the statement")
		s.warn("print it with: rein trust key; a listed person adds it with: rein trust add --automatic EMAIL KEY")
	}
}
