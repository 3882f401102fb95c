package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/agent/enforce"
	"rein/gate"
	"rein/gate/guard"
	"rein/internal/text"
)

func (s *session) guardCommand() *cli.Command {
	const forPeople = "For people: it refuses inside a coding agent's session.\n"
	yes := func() cli.Flag { return switchFlag("yes", "do not ask", "y") }
	return &cli.Command{
		Name: "guard", Usage: "explain and answer the guard on a coding agent's tool calls",
		Subcommands: []*cli.Command{{
			Name: "check", ArgsUsage: "[COMMAND]", Usage: "explain the verdict on a call, without running it",
			Description: "COMMAND is one quoted argument, or - for standard input.\nIt exits with 0 if the call is allowed, and 1 if not. It logs nothing.",
			Flags: []cli.Flag{
				&cli.StringFlag{Name: "read", Usage: "judge a read of `PATH`"},
				&cli.StringFlag{Name: "write", Usage: "judge a write to `PATH`"},
				&cli.StringFlag{Name: "tool", Usage: "judge a call of the tool `NAME`"},
				&cli.StringFlag{Name: "input", Usage: "the tool's arguments, as `JSON`"},
				jsonFlag(),
			},
			Action: s.guardCheck,
		}, {
			Name: "rules", Usage: "list the rules, with the actions in force here",
			Flags: []cli.Flag{jsonFlag()}, Action: s.guardRules,
		}, s.guardScanCommand(), s.guardGuidanceCommand(), {
			Name: "pending", Usage: "list the calls that wait for a person",
			Flags: []cli.Flag{jsonFlag()}, Action: withLedger(s.guardPending),
		}, {
			Name: "approve", ArgsUsage: "ID", Usage: "let that exact call through once, within 15 minutes",
			Description: forPeople + "On a terminal it shows the call, and asks. A critical or denied call needs a typed phrase.",
			Flags:       []cli.Flag{yes(), &cli.StringFlag{Name: "confirm", Usage: "the `PHRASE` for a critical or denied call"}, jsonFlag()},
			Action:      forPerson(withLedger(s.guardApprove)),
		}, {
			Name: "deny", ArgsUsage: "ID", Usage: "refuse that exact call for a day",
			Description: forPeople + "It also takes back an approval that has not been used.",
			Flags:       []cli.Flag{jsonFlag()}, Action: forPerson(withLedger(s.guardDeny)),
		}, {
			Name: "notify", ArgsUsage: "[ID]", Usage: "send a request to your notifier, or without one a test",
			Action: withLedger(s.guardNotify),
		}, {
			Name: "accept", Usage: "let this project's [guard] section loosen your rules",
			Description: forPeople + "On a terminal it shows what is loosened, and asks. The acceptance ends when the section changes.",
			Flags:       []cli.Flag{yes(), jsonFlag()}, Action: forPerson(withLedger(s.guardAccept)),
		}, s.guardSignInsCommand(), {
			Name: "log", Usage: "show the latest calls that a rule concerned, and the answers",
			Flags:  []cli.Flag{&cli.IntFlag{Name: "limit", Aliases: []string{"n"}, Value: 20, Usage: "show the last `N` entries, or all for 0"}, jsonFlag()},
			Action: withLedger(s.guardLog),
		}, {
			Name: "stats", Usage: "count the log's entries by event, rule and agent",
			Flags: []cli.Flag{jsonFlag()}, Action: withLedger(s.guardStats),
		}, s.guardExportCommand()},
	}
}

// guardHere returns the guard that a session in this folder meets, and the folder.
func guardHere() (guard.Guard, string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return guard.Guard{}, "", err
	}
	g := enforce.Session{Dir: dir}.Guard()
	g.IsOwn = nil
	return g, dir, nil
}

func (s *session) callToCheck(ctx *cli.Context) (guard.Call, error) {
	call := guard.Call{Command: ctx.Args().First(), Tool: ctx.String("tool"), Input: ctx.String("input")}
	if call.Command == "-" {
		data, err := io.ReadAll(io.LimitReader(s.stdin, guard.MaxCommand+1))
		if err != nil {
			return call, err
		}
		if call.Command = string(data); len(data) <= guard.MaxCommand {
			call.Command = strings.ReplaceAll(string(text.WithoutBOM(data)), "\r\n", "\n")
		}
	}
	read, write := ctx.String("read"), ctx.String("write")
	switch given := slices.DeleteFunc([]string{call.Command, read, write, call.Tool}, func(s string) bool { return s == "" }); {
	case len(given) != 1:
		return call, usageError("this needs one of COMMAND, --read, --write and --tool; see: rein guard check --help")
	case call.Input != "" && call.Tool == "":
		return call, usageError("--input needs --tool")
	case call.Input != "" && !json.Valid([]byte(call.Input)):
		return call, usageError("--input is not valid JSON")
	case read != "":
		call.Reads = given
	case write != "":
		call.Writes = given
	case call.Tool != "":
		call.Input = cmp.Or(call.Input, "{}")
	}
	return call, nil
}

func (s *session) guardCheck(ctx *cli.Context) error {
	call, err := s.callToCheck(ctx)
	if err != nil {
		return err
	}
	g, dir, err := guardHere()
	if err != nil {
		return err
	}
	call.Dir = dir
	v := enforce.WithChallenge(g, call, g.Judge(call))
	if v.Action != gate.Allow {
		err = errNo
	}
	switch {
	case s.json:
		return errors.Join(err, s.printJSON(struct {
			OK bool `json:"ok"`
			guard.Verdict
		}{err == nil, v}))
	case v.Rule == "":
		s.say(string(v.Action))
	default:
		s.say(fmt.Sprintf("%s: %s (%s)", v.Action, v.Summary, v.Rule))
		explainGuard(v).print(s.stdout, "  ")
	}
	return err
}

func explainGuard(v guard.Verdict) table {
	var t table
	t.add("severity", string(v.Severity))
	t.add("irreversibility", fmt.Sprintf("%d of 100", v.Irreversibility))
	for _, r := range v.Reasons {
		t.add("irreversibility", fmt.Sprintf("%+d %s", r.Points, r.Text))
	}
	if len(v.Files) > 0 {
		t.add("files", text.Some(v.Files, 20))
	}
	for _, step := range v.Steps {
		t.add("steps", step)
	}
	t.add("safer", v.Alternative)
	return t
}
