package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/agent/delegate/ship"
)

func (s *session) answerCommand() *cli.Command {
	return &cli.Command{
		Name: "answer", ArgsUsage: "[CHANGE] [ANSWER...]", Usage: "list the questions of delegated work, or answer one",
		Description: "An answer is words for the worker, or retry, skip or accept.",
		Flags:       []cli.Flag{&cli.StringFlag{Name: "task", Usage: "answer for the task or question `ID`"}, jsonFlag()},
		Action:      s.inRepo(s.answerRun),
	}
}

func (s *session) answerRun(ctx *cli.Context) error {
	words := ctx.Args().Slice()
	store, run, err := s.findRun(ctx.Args().First())
	if err == nil && len(words) > 0 {
		words = words[1:]
	} else if len(words) == 1 && (strings.Contains(words[0], " ") || ship.Choice(words[0]) != "" || ctx.IsSet("task")) {
		// One bare word is more likely a misspelt name than an answer.
		store, run, err = s.findRun("")
	}
	if err != nil {
		return err
	}
	open, id := store.Open(run), ctx.String("task")
	if id == "" && len(words) > 1 && run.Task(words[0]) != nil {
		id, words = words[0], words[1:]
	}
	open = slices.DeleteFunc(open, func(t *ship.Task) bool { return id != "" && !strings.EqualFold(t.ID, id) && t.Question.ID != id })
	answer := strings.TrimSpace(strings.Join(words, " "))
	switch {
	case answer == "" && s.json:
		return s.printRun(store, run)
	case answer == "":
		for _, t := range open {
			s.printQuestion(run, t)
		}
		if len(open) == 0 {
			s.say("No question is open. " + tally(store, run) + ".")
		}
		return nil
	}
	if err := ship.MayAnswer(s.user, run, open, answer); err != nil {
		return err
	}
	if err := store.Answer(open[0], answer); err != nil {
		return err
	}
	live := store.IsLive()
	if s.json {
		return s.printJSON(struct {
			OK   bool   `json:"ok"`
			Task string `json:"task"`
			Live bool   `json:"live"`
		}{true, open[0].ID, live})
	}
	effect := "a worker will try again, and is told your words"
	if choice := ship.Choice(answer); choice != "" && open[0].Question.Kind != ship.Asked || choice == ship.Skip {
		effect = choice
	}
	if s.say("Answered " + open[0].ID + ": " + effect + "."); !live {
		s.say("The work is not running. To go on: rein ship " + run.Name)
	}
	return nil
}
