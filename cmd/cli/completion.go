package cli

import (
	"embed"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/agent/client/all"
	"rein/detect"
	"rein/internal/text"
	"rein/project/identity"
	"rein/setup/install"
)

// completeWord starts the command line with which the scripts ask for candidates.
const completeWord = "__complete"

//go:embed completions
var completions embed.FS

func (s *session) completionCommand() *cli.Command {
	c := &cli.Command{Name: "completion", Usage: "print the script that completes rein's commands in a shell"}
	for _, shell := range []string{"bash", "zsh", "fish"} {
		c.Subcommands = append(c.Subcommands, &cli.Command{
			Name: shell, Usage: "print the script for " + shell,
			Action: func(*cli.Context) error {
				script, err := completions.ReadFile("completions/rein." + shell)
				if err == nil {
					_, err = s.stdout.Write(script)
				}
				return err
			},
		})
	}
	return c
}

// choices lists the values of an option that has few.
func choices(option string) []string {
	switch option {
	case "--profile":
		return []string{"lean", "standard", "strict"}
	case "--agents":
		ids := all.IDs(all.WithHooks())
		return append(ids, strings.Join(ids, ","), "none")
	case "--forge":
		return install.Forges()
	case "--only":
		return strings.Split(text.Join(detect.Slots()), ", ")
	case "--provider":
		return []string{"deepseek", "anthropic", "openai"}
	case "--reviewer", "--worker":
		return append(all.IDs(all.Headless()), string(identity.Command), string(identity.Rein))
	default:
		return nil
	}
}

// complete prints what the last word could become: a name, a tab and a meaning on each
// line. Where it prints nothing, the shell offers files.
func (s *session) complete(root node, words []string) error {
	if len(words) == 0 {
		return nil
	}
	begun, at := words[len(words)-1], root.follow(words[:len(words)-1])
	if at.path == "rein help" {
		at = root.follow(at.arguments)
	}
	var b strings.Builder
	offer := func(name, meaning string) {
		if strings.HasPrefix(name, begun) {
			b.WriteString(name + "\t" + meaning + "\n")
		}
	}
	switch {
	case at.valueOf != "" || at.pastFlags:
		for _, value := range choices(at.valueOf) {
			offer(value, "")
		}
	case strings.HasPrefix(begun, "-"):
		options := at.options()
		if !at.isRoot() {
			options = slices.Concat(options, []option{{names: []string{"--help"}, meaning: "show the options and examples"}})
		}
		for _, o := range options {
			offer(o.names[0], o.meaning)
		}
	case len(at.arguments) == 0:
		for _, c := range at.Subcommands {
			offer(c.Name, c.Usage)
		}
	}
	_, err := io.WriteString(s.stdout, b.String())
	return err
}
