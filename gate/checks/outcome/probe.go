package outcome

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"rein/internal/words"
)

// Probe reports the first program or module that the command would lack, or ""
// if it can start. It follows task runners and package scripts, and runs no check.
//
// It names only what is certain: not what stands under a condition, or after a
// step that may install it.
func Probe(dir string, env []string, command string) (missing string, err error) {
	p := prober{dir: dir, env: env, search: &search{followed: map[string]bool{}}}
	if err := p.script(command); err != nil {
		return "", fmt.Errorf("the command %q cannot be read: %w", command, err)
	}
	return p.missing, nil
}

// A prober stands where one shell would.
type prober struct {
	dir string
	env []string
	*search
}

type search struct {
	missing   string
	unsure    bool // about everything from here on
	ran       bool // an earlier step, which may have built a program
	functions []string
	followed  map[string]bool
}

func (s *search) over() bool { return s.missing != "" || s.unsure }

// enter reports whether a script or target is yet to be followed.
func (p prober) enter(kind, name string) bool {
	key := p.dir + "\x00" + kind + "\x00" + name
	first := !p.followed[key]
	p.followed[key] = true
	return first && !p.over()
}

func (p prober) script(text string) error {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err == nil {
		p.statements(file.Stmts...)
	}
	return err
}

// follow probes a script that a wrapper would run, perhaps in another language.
func (p prober) follow(text string) {
	if p.script(text) != nil {
		p.unsure = true
	}
}

func (p *prober) statements(list ...*syntax.Stmt) {
	for _, s := range list {
		if p.over() {
			return
		}
		switch c := s.Cmd.(type) {
		case *syntax.CallExpr:
			p.call(c)
		case *syntax.BinaryCmd:
			if c.Op == syntax.OrStmt {
				p.maybe(c)
			} else {
				p.statements(c.X, c.Y)
			}
		case *syntax.Block:
			p.statements(c.Stmts...)
		case *syntax.Subshell:
			inner := *p
			inner.statements(c.Stmts...)
		case *syntax.FuncDecl:
			if c.Name != nil {
				p.functions = append(p.functions, c.Name.Value)
			}
		case *syntax.DeclClause:
			p.assign(c.Args)
		default:
			p.maybe(s)
		}
	}
}

// maybe passes over what may not run, or may fail without harm.
func (p *prober) maybe(node syntax.Node) {
	p.ran = true
	syntax.Walk(node, func(n syntax.Node) bool {
		if w, ok := n.(*syntax.Word); ok && (w.Lit() == "cd" || slices.Contains(unsettling, w.Lit()) || slices.Contains(installing, w.Lit())) {
			p.unsure = true
		}
		return true
	})
}

func (p *prober) assign(list []*syntax.Assign) {
	for _, a := range list {
		if a.Name != nil && strings.HasSuffix(a.Name.Value, "PATH") {
			p.unsure = true
		}
	}
}

func known(word string) bool { return word != "" && !strings.ContainsAny(word, `$*?{~\`) }

var (
	builtins = []string{":", "[", "break", "builtin", "command", "continue", "echo", "false", "getopts", "hash", "kill", "mapfile", "printf", "pwd", "read",
		"readarray", "return", "set", "shift", "shopt", "test", "trap", "true", "type", "ulimit", "umask", "unset", "wait"}
	unsettling = []string{".", "source", "eval", "pushd", "popd", "alias", "exit"}
	installing = []string{"install", "ci", "sync", "add", "venv", "enable"}
)

func (p *prober) call(c *syntax.CallExpr) {
	p.assign(c.Assigns)
	p.run(words.Of(c))
}

func (p *prober) run(args []string) {
	if len(args) == 0 || p.over() {
		return
	}
	switch name := args[0]; {
	case name == "cd" && len(args) == 2 && known(args[1]):
		p.dir = p.path(args[1])
		_, err := os.Stat(p.dir)
		p.unsure = err != nil
		return
	case name == "cd" || slices.Contains(unsettling, name):
		p.unsure = true
	case name == "exec" || name == "env":
		p.runAfterOptions(args[1:])
	case slices.Contains(builtins, name):
		return
	case !known(name) || slices.Contains(p.functions, name):
	case p.find(name) != "":
		p.behind(name, args[1:])
	case !p.ran || !strings.Contains(name, "/"):
		p.missing = name
	}
	p.ran = true
	if slices.ContainsFunc(args[1:min(len(args), 4)], func(arg string) bool { return slices.Contains(installing, arg) }) {
		p.unsure = true
	}
}

func (p *prober) runAfterOptions(args []string) {
	for ; len(args) > 0 && strings.Contains(args[0], "="); args = args[1:] {
		p.unsure = p.unsure || strings.Contains(args[0], "PATH=")
	}
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		p.run(args)
	}
}

func (p prober) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.dir, name)
}

func (p prober) find(program string) string {
	folders := filepath.SplitList(getenv(p.env, "PATH"))
	if strings.Contains(program, "/") {
		folders = []string{""}
	}
	for _, folder := range folders {
		if file, err := exec.LookPath(p.path(filepath.Join(folder, program))); err == nil {
			return file
		}
	}
	return ""
}

// ask runs a program for a fact about itself. It returns -1 if there was no answer.
func (p prober) ask(program string, args ...string) (output string, exitCode int) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, p.find(program), args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = p.dir, append(slices.Clone(p.env), "RUSTUP_AUTO_INSTALL=0"), time.Second
	out, _ := cmd.Output()
	return string(out), cmd.ProcessState.ExitCode()
}
