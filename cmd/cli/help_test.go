package cli

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// all returns n and every command under it.
func (n node) all() []node {
	nodes := []node{n}
	for _, child := range n.children() {
		nodes = append(nodes, child.all()...)
	}
	return nodes
}

// rehearse dispatches a command line with the actions taken out, and returns the
// command that would have run.
func rehearse(t testing.TB, args []string) (ran string, err error) {
	t.Helper()
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = null.Close() }()
	s := &session{stdout: &output{File: null}, stderr: null}
	root := s.commands()
	for _, n := range root.all() {
		if n.Action != nil {
			n.Action = func(*cli.Context) error { ran = n.path; return nil }
		}
	}
	err = s.dispatch(root, args)
	return ran, err
}

// reinArguments returns those that a shell would give to the rein in a line.
func reinArguments(t *testing.T, line string) (args []string) {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	syntax.Walk(file, func(n syntax.Node) bool {
		if call, ok := n.(*syntax.CallExpr); ok && call.Args[0].Lit() == "rein" {
			if args, err = expand.Fields(nil, call.Args[1:]...); err != nil {
				t.Fatalf("%s: %v", line, err)
			}
		}
		return true
	})
	return args
}

func TestEveryCommandIsExplained(t *testing.T) {
	unused := exampleTable()
	for _, n := range new(session).commands().all() {
		delete(unused, n.path)
		if examples := n.examples(); n.Usage == "" || len(examples) < 1 || len(examples) > 3 {
			t.Errorf("%s needs a Usage, and one to three examples in examples.go", n.path)
		}
		for _, o := range n.options() {
			if o.meaning == "" || takesValue(n.Command, o.names[0]) != (o.value != "") {
				t.Errorf("%s %s needs a Usage, which names any value in backquotes", n.path, o.names[0])
			}
			for _, value := range choices(o.names[0]) {
				if !strings.Contains(o.meaning, value) {
					t.Errorf("%s %s completes to %s, which its help does not name", n.path, o.names[0], value)
				}
			}
		}
		for _, example := range n.examples() {
			args := reinArguments(t, example)
			if len(args) > 2 && args[0] == "-C" {
				args = args[2:]
			}
			if ran, err := rehearse(t, args); err != nil || !strings.HasPrefix(ran+" ", n.path+" ") {
				t.Errorf("%s's example %s runs %q: %v", n.path, example, ran, err)
			}
		}
	}
	for path := range unused {
		t.Errorf("there are examples of %s, and no such command", path)
	}
}

func TestNearestCommand(t *testing.T) {
	for typed, want := range map[string]string{
		"stauts": "rein status", "Verify": "rein verify", "int": "rein init", "reveiw diff": "rein review",
		"approve": "rein review approve", "review aprove": "rein review approve", "agent sesions": "rein agent sessions",
		"reveiw --help": "rein review", "frobnicate": "", "review zzz": "",
	} {
		ran, err := rehearse(t, strings.Fields(typed))
		if err == nil || ran != "" {
			t.Fatalf("rein %s ran %q", typed, ran)
		}
		if _, meant, _ := strings.Cut(err.Error(), "did you mean: "); meant != want {
			t.Errorf("rein %s: %v; want %q", typed, err, want)
		}
	}
}

func FuzzCompletionAndHelpRunNothing(f *testing.F) {
	for _, n := range new(session).commands().all() {
		line := strings.TrimPrefix(strings.TrimPrefix(n.path, "rein"), " ")
		f.Add(line)
		f.Add(line + " -- --json ")
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, first := range []string{completeWord, "--help"} {
			if ran, _ := rehearse(t, slices.Concat([]string{first}, strings.Split(line, " "))); ran != "" {
				t.Errorf("rein %s %s ran %s", first, line, ran)
			}
		}
	})
}

func TestHelpLeadsWithTheDailyCommands(t *testing.T) {
	root := (&session{}).commands()
	daily, _, _ := strings.Cut(root.manual(), "\nSet up:")
	for _, words := range dailyCommands() {
		at := root.follow(strings.Fields(words))
		if at.path != "rein "+words || !strings.Contains(daily, at.Usage) {
			t.Errorf("the help does not lead with rein %s:\n%s", words, daily)
		}
	}
}
