package reviewer

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"rein/agent/builtin"
	"rein/agent/client"
	"rein/agent/client/all"
	"rein/internal/git"
	"rein/project/identity"
)

// A reviewer is a program that can give a verdict.
type reviewer struct {
	name  identity.Program
	model string
	args  func(schemaFile string) []string
	read  func(ending) reply
	// ask stands in for args and read, where there is no program to start.
	ask func(context.Context, builtin.Question) reply
	// unwanted are the repository's folders that no option stops it loading.
	unwanted []string
	// obeyed are the names of the files that it would take as instructions, in any folder.
	obeyed []string
	env    func() []string
	file   *client.File
	escape func(prompt string) string
}

// A reply is what a reviewer's output comes to.
type reply struct {
	answer []byte
	model  string
	// spoke is set once the model has said anything. From then on no other reviewer
	// is asked, as what went wrong may have been a rejection.
	spoke bool
	err   error
}

// candidates returns the reviewers that are installed, in the order to try them. The client whose
// session this is comes last of the clients, so that another vendor's model reviews where there is one.
func (r *Runner) candidates() (found []reviewer) {
	s, own := r.Settings, r.Project.User.Agent().ID()
	rank := func(c *client.Description) int {
		if c.ID == own {
			return -1
		}
		return c.Precedence
	}
	clients := all.Headless()
	slices.SortStableFunc(clients, func(a, b *client.Description) int { return rank(b) - rank(a) })
	for _, c := range clients {
		if c.IsOnPath() {
			found = append(found, headless(c, s.ModelFor(identity.Program(c.ID))))
		}
	}
	if strings.TrimSpace(s.Command) != "" {
		found = append(found, command(s.Command))
	}
	if reader, unready := r.BuiltIn(); unready == nil {
		found = append(found, builtIn(reader))
	}
	return slices.DeleteFunc(found, func(v reviewer) bool { return s.Use != "" && s.Use != v.name })
}

func (r *Runner) environment(dir string) []string {
	return append(identity.OutsideSession(git.CleanEnv(r.Env)), "PWD="+dir, "OLDPWD="+dir)
}

func headless(c *client.Description, model string) reviewer {
	return reviewer{
		name: identity.Program(c.ID), model: model, unwanted: c.Headless.Unwanted, obeyed: c.Headless.Obeyed, env: c.Headless.ReviewEnv,
		file: c.Headless.ReviewFile, escape: c.Headless.Escape,
		args: func(schemaFile string) []string {
			return client.WithModel(c.Headless.Review(schema(), schemaFile), model)
		},
		read: func(e ending) reply { return readStream(c.Headless.Stream(), e) },
	}
}

func readStream(read client.Stream, e ending) reply {
	var run client.Run
	for line := range bytes.Lines(e.stdout) {
		read(line, &run)
	}
	r := reply{answer: run.Answer, model: run.Model, spoke: run.Spoke}
	if e.failure != nil || !run.Completed {
		r.err = e.explain(run.Fault)
	} else if r.answer == nil {
		r.err = errors.New("it ended without a verdict")
	}
	return r
}

func command(line string) reviewer {
	return reviewer{name: identity.Command, args: func(string) []string { return []string{"sh", "-c", line} }, read: func(e ending) reply {
		r := reply{answer: e.stdout, spoke: e.failure == nil || len(e.stdout) > 0}
		if e.failure != nil {
			r.err = e.explain("")
		}
		return r
	}}
}
