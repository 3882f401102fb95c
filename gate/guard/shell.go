package guard

import (
	"errors"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A scope is a shell as far as it can be followed: its folder, variables and
// functions. Every branch that may be taken is.
type scope struct {
	*judge
	dir, oldDir string // either may be unknown
	vars        map[string][]value
	exported    map[string]string // what the call itself has set
	functions   map[string]*syntax.Stmt
	calling     []string
	params      []value
	place       place
	tracing     bool // set -x is on
	emptied     bool // it started with no variables of the agent's, as after env -i
	unmarked    bool // it may lack the variables that mark an agent's session
	mounted     bool // it is a container that can change files of this machine
}

// A place is the machine that a command runs on.
type place int

const (
	here      place = iota
	elsewhere       // a server or a running container, whose files cannot be seen
	throwaway       // a new container, whose files nobody will miss
)

func (j *judge) topScope() *scope {
	return &scope{judge: j, dir: j.cwd, oldDir: unknown, vars: map[string][]value{}, exported: map[string]string{}, functions: map[string]*syntax.Stmt{}}
}

func (s *scope) subshell() *scope {
	sub := *s
	if s.copied += len(s.vars) + len(s.functions); s.copied > 100*maxCommands {
		s.commands = maxCommands + 1
	} else {
		sub.vars, sub.exported, sub.functions = maps.Clone(s.vars), maps.Clone(s.exported), maps.Clone(s.functions)
	}
	return &sub
}

func (s *scope) on(p place) *scope {
	sub := s.topScope()
	sub.place, sub.dir = p, "/"+unknown
	return sub
}

// A pastLimit is why a script is not parsed, though it may be valid.
type pastLimit string

func (e pastLimit) Error() string { return string(e) }

func isPastLimit(err error) bool {
	_, is := errors.AsType[pastLimit](err)
	return is
}

// shallow fails once the parser that reads from it has recursed too far, before
// its stack can overflow.
type shallow struct{ io.Reader }

func (r shallow) Read(p []byte) (int, error) {
	if runtime.Callers(4000, make([]uintptr, 1)) > 0 {
		return 0, pastLimit("it is nested too deeply")
	}
	return r.Reader.Read(p)
}

func parse(text string) (*syntax.File, error) {
	marks := 0
	for mark := range strings.SplitSeq("\n;&|$`(<>'\"", "") {
		marks += strings.Count(text, mark)
	}
	if marks > maxMarks {
		return nil, pastLimit("it has too many lines, operators and quotes")
	}
	file, err := syntax.NewParser().Parse(shallow{strings.NewReader(text)}, "")
	if err != nil && !isPastLimit(err) {
		if file, zshErr := syntax.NewParser(syntax.Variant(syntax.LangZsh)).Parse(shallow{strings.NewReader(text)}, ""); zshErr == nil {
			return file, nil
		}
	}
	return file, err
}

// mayBeShell reports whether text is worth following as a script.
func mayBeShell(text string) bool {
	_, err := parse(text)
	return err == nil || isPastLimit(err)
}

// unknownVariable stands for unknown text in code that is parsed again.
const unknownVariable = "${rein_unknown}"

// script follows shell code, and returns what it prints.
func (s *scope) script(text string, stdin value) value {
	if !s.afford(len(text) / 1000 * pathCost) {
		return unknownValue
	}
	file, err := parse(strings.ReplaceAll(text, unknown, unknownVariable))
	switch {
	case isPastLimit(err):
		s.flag(tooLarge, err.Error())
	case err != nil:
		s.flag(unparseable, err.Error())
	default:
		return s.nested(func() value { return s.list(file.Stmts, stdin) })
	}
	return unknownValue
}

func (s *scope) nested(f func() value) value {
	if s.depth++; s.depth > maxNesting {
		s.flag(tooLarge, "it is nested too deeply")
		s.commands, s.depth = maxCommands+1, s.depth-1
		return unknownValue
	}
	defer func() { s.depth-- }()
	return f()
}

func (s *scope) list(stmts []*syntax.Stmt, stdin value) (out value) {
	for _, stmt := range stmts {
		dir, first := s.dir, s.commands == 0
		out = out.plus(s.statement(stmt, stdin))
		// Alone on its line, a cd that fails leaves the rest to run where it was.
		if _, alone := stmt.Cmd.(*syntax.CallExpr); alone && first && s.dir != dir && s.isMissing(s.dir) {
			s.dir = dir
		}
	}
	return out
}

func (s *scope) statement(stmt *syntax.Stmt, stdin value) value {
	if s.commands++; s.commands > maxCommands {
		if len(s.findings) == 0 || s.findings[len(s.findings)-1].rule != tooLarge {
			s.flag(tooLarge, "it holds more than 50,000 commands")
		}
		return unknownValue
	}
	for _, r := range stmt.Redirs {
		stdin = s.redirectIn(r, stdin)
	}
	earlier := s.stderr
	s.stderr = nil
	out := s.compound(stmt, stdin)
	for _, r := range stmt.Redirs {
		out = s.redirectOut(r, out)
	}
	asOutput, asErrors := redirectErrors(stmt.Redirs, s.stderr)
	s.stderr = joinLeaks(earlier, asErrors)
	if len(asOutput) > 0 {
		out = out.plus(value{text: unknown, exposes: secret, leaks: asOutput})
	}
	return out
}

func (s *scope) compound(stmt *syntax.Stmt, stdin value) value {
	switch c := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		return s.call(c, stdin)
	case *syntax.BinaryCmd:
		return s.binary(c, stdin)
	case *syntax.Subshell:
		return s.subshell().list(c.Stmts, stdin)
	case *syntax.Block:
		return s.list(c.Stmts, stdin)
	case *syntax.IfClause:
		var out value
		for ; c != nil; c = c.Else {
			out = out.plus(s.list(c.Cond, stdin))
			if len(c.Cond) != 1 || s.outcome(c.Cond[0]) != fails {
				out = out.plus(s.list(c.Then, stdin))
			}
		}
		return out.perhaps()
	case *syntax.WhileClause:
		return s.while(c, stdin).perhaps()
	case *syntax.ForClause:
		return s.loop(c, stdin).perhaps()
	case *syntax.CaseClause:
		s.single(c.Word)
		var out value
		for _, item := range c.Items {
			out = out.plus(s.list(item.Stmts, stdin))
		}
		return out.perhaps()
	case *syntax.FuncDecl:
		if c.Name != nil {
			s.functions[c.Name.Value] = c.Body
		}
		return value{}
	case *syntax.DeclClause:
		return s.declare(c)
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return s.statement(c.Stmt, stdin)
		}
	case *syntax.CoprocClause:
		s.statement(c.Stmt, stdin)
	case nil:
		return value{}
	default:
		s.substitutions(c)
	}
	return unknownValue
}

// binary unrolls a chain, which the parser nests as deep as it is long.
func (s *scope) binary(c *syntax.BinaryCmd, stdin value) (out value) {
	isPipe := func(c *syntax.BinaryCmd) bool { return c.Op == syntax.Pipe || c.Op == syntax.PipeAll }
	if left := s.outcome(c.X); c.Op == syntax.OrStmt && left == succeeds || c.Op == syntax.AndStmt && left == fails {
		return value{}
	}
	stmts := []*syntax.Stmt{c.Y}
	for {
		left, ok := c.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(left) != isPipe(c) || len(c.X.Redirs) > 0 {
			break
		}
		c, stmts = left, append(stmts, left.Y)
	}
	for _, stmt := range slices.Backward(append(stmts, c.X)) {
		if isPipe(c) {
			stdin = s.subshell().statement(stmt, stdin)
			out = stdin
		} else {
			out = out.plus(s.statement(stmt, stdin))
		}
	}
	return out
}

// substitutions follows the commands inside something that is not otherwise followed.
func (s *scope) substitutions(node syntax.Node) {
	syntax.Walk(node, func(n syntax.Node) bool {
		sub, ok := n.(*syntax.CmdSubst)
		if ok {
			s.substitute(sub.Stmts)
		}
		return !ok
	})
}

func (s *scope) substitute(stmts []*syntax.Stmt) value {
	out := s.nested(func() value { return s.subshell().list(stmts, s.keyboard()) }).copied()
	out.text = strings.TrimRight(out.text, "\n")
	return out
}

func (s *scope) assign(a *syntax.Assign, export bool) {
	var values []value
	switch {
	case a.Name == nil || a.Naked:
		return
	case a.Array != nil:
		for _, e := range a.Array.Elems {
			if e.Value != nil {
				values = append(values, s.fields([]*syntax.Word{e.Value})...)
			}
		}
	case a.Value != nil:
		values = []value{s.single(a.Value)}
	default:
		values = []value{{}}
	}
	s.trace(values...)
	if a.Append && a.Array != nil && s.afford(len(s.vars[a.Name.Value])) {
		values = slices.Concat(s.vars[a.Name.Value], values)
	} else if a.Append {
		values = []value{unknownValue}
	}
	if s.vars[a.Name.Value] = values; export && len(values) == 1 {
		s.exported[a.Name.Value] = values[0].text
	}
}

func (s *scope) call(c *syntax.CallExpr, stdin value) value {
	args := s.fields(c.Args)
	s.trace(args...)
	for _, a := range c.Assigns {
		// A setting before a command lasts only for it, but what read or cd does there stays.
		if len(c.Args) > 0 && a.Name != nil {
			defer restorer(s.vars, a.Name.Value)()
			defer restorer(s.exported, a.Name.Value)()
		}
		s.assign(a, len(c.Args) > 0)
	}
	if len(args) == 0 {
		return value{}
	}
	if body := s.functions[args[0].text]; body != nil {
		return s.function(args, body, stdin)
	}
	return s.run(args, stdin)
}

// restorer returns a function that puts a map's entry back as it is now.
func restorer[V any](m map[string]V, key string) func() {
	old, was := m[key]
	return func() {
		delete(m, key)
		if was {
			m[key] = old
		}
	}
}

func (s *scope) function(args []value, body *syntax.Stmt, stdin value) value {
	if slices.Contains(s.calling, args[0].text) {
		if callsItselfInPipe(args[0].text, body) {
			s.flag(forkBomb, "")
		}
		return s.run(args, stdin) // a wrapper that calls the program of its name
	}
	defer func(calling []string, params []value) { s.calling, s.params = calling, params }(s.calling, s.params)
	s.calling, s.params = append(slices.Clip(s.calling), args[0].text), args[1:]
	return s.nested(func() value { return s.statement(body, stdin) })
}

func callsItselfInPipe(name string, body *syntax.Stmt) bool {
	isSelf := func(stmt *syntax.Stmt) bool {
		call, ok := stmt.Cmd.(*syntax.CallExpr)
		return ok && len(call.Args) == 1 && call.Args[0].Lit() == name
	}
	for node := range syntax.Preorder(body) {
		if pipe, ok := node.(*syntax.BinaryCmd); ok && isSelf(pipe.X) && isSelf(pipe.Y) {
			return true
		}
	}
	return false
}
