package project

import (
	"path/filepath"
	"slices"
	"strings"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/process"
	"rein/internal/text"
)

// OfferRetry ends the refusal of a commit with the git command that makes the commit which was meant,
// where that is not an ordinary new one.
func (p *Project) OfferRetry(v gate.Verdict) gate.Verdict {
	if !v.Blocks() {
		return v
	}
	op, call := p.Operation(), p.specialCommit()
	resume := op.Continue()
	if p.takesUnstaged() {
		resume = stageAllBut(nil) + " && " + resume
	}
	v.Problems = slices.Clone(v.Problems)
	for i := range v.Problems {
		problem := &v.Problems[i]
		switch {
		case problem.Code == gate.MessageInvalid && call != nil:
			problem.Fixes = []gate.Fix{{Label: "edit the message", Command: call.withNewMessage()}}
		case op.SkipsHooks():
			problem.Fixes = []gate.Fix{{Label: "the " + op.Command + " makes this commit itself", Command: resume}}
		}
	}
	last := &v.Problems[len(v.Problems)-1]
	switch {
	case op.SkipsHooks(), last.Code == gate.MessageInvalid:
	case op.Pending:
		last.Offer("and then", resume)
	case call != nil:
		last.Offer("and then", call.again())
	}
	if op.Command != "" && !op.Pending {
		last.Offer("after your last commit", op.Continue())
	}
	return v
}

// hookIndex is the name of the index that git gives a commit's hooks, or "." outside one.
func (p *Project) hookIndex() string { return filepath.Base(p.Repo.Getenv("GIT_INDEX_FILE")) }

// takesUnstaged reports a hook of git commit -a, which has an index of its own.
func (p *Project) takesUnstaged() bool { return p.hookIndex() == "index.lock" }

// A commitCall is the git commit whose hook this is.
type commitCall struct {
	git.CommitLine
	typed     []string // the words after "git", which may use an alias
	variables string   // those that name its author, as a shell takes them before a command
}

// specialCommit returns nil outside a hook, and for a commit that rein commit would make just as well.
func (p *Project) specialCommit() *commitCall {
	if p.hookIndex() == "." {
		return nil
	}
	parents := process.Parents()
	i := slices.IndexFunc(parents, isGit)
	if i < 0 {
		return nil
	}
	line, ok := git.ParseCommitLine(parents[i].Args[1:])
	call := &commitCall{CommitLine: line, typed: parents[i].Args[1:], variables: p.otherAuthor(parents[i])}
	if !ok || (line.IsPlain() && call.variables == "") {
		return nil
	}
	// Git runs what an alias stands for as a child of its own.
	if i+1 < len(parents) && isGit(parents[i+1]) && p.Operation().Command == "" {
		call.typed = parents[i+1].Args[1:]
	}
	return call
}

func isGit(p process.Parent) bool { return len(p.Args) > 0 && filepath.Base(p.Args[0]) == "git" }

// otherAuthor returns the variables with which git was told of another author or date. They are
// read from git's own environment, since it sets them all for a hook.
func (p *Project) otherAuthor(caller process.Parent) (variables string) {
	me, _ := p.User.Email()
	email := caller.Getenv("GIT_AUTHOR_EMAIL")
	if (email == "" || strings.EqualFold(email, me)) && caller.Getenv("GIT_AUTHOR_DATE") == "" {
		return ""
	}
	for _, name := range []string{"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE"} {
		if value := caller.Getenv(name); value != "" {
			variables += name + "=" + text.Shell(value) + " "
		}
	}
	return variables
}

func (c commitCall) again() string { return c.variables + "git" + quoted(c.typed) }

// withNewMessage opens the editor on the message that was refused.
func (c commitCall) withNewMessage() string {
	words, paths, isTaken := c.WithoutMessage()
	command := c.variables + "git" + quoted(words) + " --edit"
	if !isTaken {
		command += ` --file="$(git rev-parse --git-path COMMIT_EDITMSG)"`
	}
	if len(paths) > 0 {
		command += " --" + quoted(paths)
	}
	return command
}

// quoted puts a space before each word. An option's name stays outside the quotes of its value.
func quoted(words []string) (line string) {
	for _, word := range words {
		if name, value, ok := strings.Cut(word, "="); ok && strings.HasPrefix(name, "--") {
			line += " " + text.ShellLine(name) + "=" + text.ShellLine(value)
		} else {
			line += " " + text.ShellLine(word)
		}
	}
	return line
}
