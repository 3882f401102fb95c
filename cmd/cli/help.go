package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"
)

func (s *session) helpCommand() *cli.Command {
	return &cli.Command{
		Name: "help", ArgsUsage: "[COMMAND...]", Usage: "show a command's options and examples",
		Action: func(ctx *cli.Context) error { return s.helpAt(s.commands().follow(ctx.Args().Slice())) },
	}
}

func (s *session) helpAt(at position) error {
	if len(at.arguments) > 0 && len(at.Subcommands) > 0 && at.ArgsUsage == "" {
		return at.unknown(at.arguments[0])
	}
	return s.help(at.node)
}

func (s *session) help(n node) error {
	_, err := io.WriteString(s.stdout, n.manual())
	return err
}

// dailyCommands lead the help, in the order of a day's work.
func dailyCommands() []string {
	return []string{
		"status", "commit", "undo", "review queue", "review open", "review diff", "review approve", "gate", "verify", "log",
	}
}

// manual is the text of a command's help.
func (n node) manual() string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	line := func(format string, args ...any) { _, _ = fmt.Fprintf(w, format+"\n", args...) }
	line("%s: %s\n\nUsage: %s", n.path, n.Usage, n.synopsis())
	if n.Description != "" {
		line("\n%s", n.Description)
	}
	if n.isRoot() {
		line("\nEvery day:")
		for _, words := range dailyCommands() {
			line("  %s\t%s", words, n.follow(strings.Fields(words)).Usage)
		}
	}
	width := 0 // one for all groups, which a tabwriter would line up each by itself
	for _, c := range n.Subcommands {
		width = max(width, len(c.Name))
	}
	for i, c := range n.Subcommands {
		if i == 0 || c.Category != n.Subcommands[i-1].Category {
			line("\n%s:", cmp.Or(c.Category, "Commands"))
		}
		line("  %-*s  %s", width, c.Name, c.Usage)
	}
	for i, o := range n.options() {
		if i == 0 {
			line("\nOptions:")
		}
		line("  %s\t%s", o.synopsis(), o.meaning)
	}
	line("\nExamples:\n  %s", strings.Join(n.examples(), "\n  "))
	_ = w.Flush()
	return b.String()
}

func (n node) synopsis() string {
	words := []string{n.path}
	if len(n.Flags) > 0 {
		words = append(words, "[OPTIONS]")
	}
	if len(n.Subcommands) > 0 && n.ArgsUsage != "" {
		return strings.Join(append(words, n.ArgsUsage, "| COMMAND"), " ")
	} else if len(n.Subcommands) > 0 {
		return strings.Join(append(words, "[COMMAND]"), " ")
	}
	return strings.TrimSpace(strings.Join(append(words, n.ArgsUsage), " "))
}

// An option is a flag as people read it.
type option struct {
	names          []string // with their dashes
	value, meaning string
}

func (o option) synopsis() string {
	return strings.TrimSpace(strings.Join(o.names, ", ") + " " + o.value)
}

func (n node) options() []option {
	var options []option
	for _, visible := range n.VisibleFlags() {
		f, ok := visible.(cli.DocGenerationFlag)
		if !ok {
			continue
		}
		o := option{meaning: strings.ReplaceAll(f.GetUsage(), "`", "")}
		for _, name := range f.Names() {
			o.names = append(o.names, "--"[:min(len(name), 2)]+name)
		}
		if parts := strings.Split(f.GetUsage(), "`"); len(parts) > 2 {
			o.value = parts[1]
		}
		if initial := f.GetDefaultText(); f.TakesValue() && initial != "" {
			o.meaning += " (default: " + initial + ")"
		}
		options = append(options, o)
	}
	return options
}
