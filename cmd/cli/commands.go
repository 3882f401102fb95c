package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"github.com/xrash/smetrics"
)

// commands returns every command, in the groups and the order that help shows.
func (s *session) commands() node {
	return node{path: "rein", Command: &cli.Command{
		Name: "rein", Usage: "signed reviews that git carries and anyone can verify",
		Description: "Exit codes: 0 yes, 1 no, 2 bad usage or settings, 126 cannot tell, which never passes.\n" +
			"Every command that reports takes --json.",
		// Only help and completion read these; run and dispatch act on them.
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "C", Usage: "run as if started in `DIR`"}, jsonFlag(),
			switchFlag("version", "print the version", "v"), switchFlag("help", "show a command's options and examples", "h"),
		},
		Subcommands: slices.Concat(
			group("Set up", s.demoCommand(), s.initCommand(), s.trustCommand(), s.doctorCommand(), s.uninstallCommand(),
				s.completionCommand(), s.versionCommand(), s.helpCommand()),
			group("Review and verify", s.statusCommand(), s.commitCommand(), s.reviewCommand(), s.logCommand(), s.blameCommand(),
				s.syncCommand(), s.verifyCommand(), s.attestCommand(), s.forgeCommand()),
			group("Checks", s.detectCommand(), s.gateCommand()),
			group("Working with agents", s.undoCommand(), s.dodCommand(), s.trailCommand(), s.agentCommand(), s.askCommand(), s.hookCommand()),
			group("Plans and delegation", s.planCheckCommand(), s.nextCommand(), s.closeCommand(),
				s.quickCommand(), s.shipCommand(), s.watchCommand(), s.answerCommand(), s.doneCommand()),
			group("Oversight", s.guardCommand(), s.reportCommand(), s.tokenReportCommand(), s.ledgerCommand(), s.baselineCommand()),
		),
	}}
}

func group(task string, commands ...*cli.Command) []*cli.Command {
	for _, c := range commands {
		c.Category = task
	}
	return commands
}

// A node is a command with the words that lead to it, such as "rein review diff".
type node struct {
	*cli.Command
	path string
}

func (n node) isRoot() bool { return n.path == n.Name }

func (n node) child(c *cli.Command) node { return node{c, n.path + " " + c.Name} }

func (n node) children() []node {
	children := make([]node, len(n.Subcommands))
	for i, c := range n.Subcommands {
		children[i] = n.child(c)
	}
	return children
}

// A position is where the words of a command line lead.
type position struct {
	node
	arguments []string
	wantsHelp bool
	valueOf   string // the last word, if it is a flag that takes a value
	pastFlags bool   // after --
}

// follow reads a command line, which may be unfinished, and runs nothing.
func (n node) follow(words []string) position {
	at := position{node: n}
	for _, word := range words {
		switch sub := at.Command.Command(word); {
		case at.valueOf != "":
			at.valueOf = ""
		case at.pastFlags:
			at.arguments = append(at.arguments, word)
		case word == "--":
			at.pastFlags = true
		case word == "--help" || word == "-help" || word == "-h":
			at.wantsHelp = true
		case strings.HasPrefix(word, "-"):
			if takesValue(at.Command, word) {
				at.valueOf = word
			}
		case sub != nil && len(at.arguments) == 0:
			at.node = at.child(sub)
		default:
			at.arguments = append(at.arguments, word)
		}
	}
	return at
}

func takesValue(c *cli.Command, arg string) bool {
	return slices.ContainsFunc(c.Flags, func(f cli.Flag) bool {
		_, isSwitch := f.(*cli.BoolFlag)
		return !isSwitch && slices.Contains(f.Names(), strings.TrimLeft(arg, "-"))
	})
}

func (n node) unknown(word string) error {
	if meant := n.nearest(word); meant != "" && !strings.Contains(word, " ") {
		return usagef("unknown command %q; did you mean: %s", word, meant)
	}
	if n.path == "rein agent" {
		return usagef("unknown command %q; for one prompt, use: rein ask PROMPT", word)
	}
	return usagef("unknown command %q; see: %s --help", word, n.path)
}

// nearest returns the command under n that word most resembles, or "". It looks two
// levels down, so that "rein approve" leads to "rein review approve".
func (n node) nearest(word string) (path string) {
	candidates := n.children()
	for _, child := range n.children() {
		candidates = append(candidates, child.children()...)
	}
	best := 0.82 // Jaro-Winkler similarity; below this, words only share some letters
	for _, c := range candidates {
		if score := smetrics.JaroWinkler(strings.ToLower(word), c.Name, 0.7, 4); word != "" && score > best {
			best, path = score, c.path
		}
	}
	return path
}
