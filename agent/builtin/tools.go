package builtin

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"mvdan.cc/sh/v3/syntax"

	"rein/agent/builtin/editor"
	"rein/agent/builtin/llm"
	"rein/agent/builtin/sessions"
	"rein/agent/builtin/setup"
	"rein/agent/builtin/shell"
	"rein/gate"
	"rein/gate/guard"
	"rein/internal/text"
	"rein/project/identity"
)

const (
	maxTimeout    = time.Hour
	refusedByUser = "The user refused this call. Do not work round that; ask them what they want."
)

// An action is a tool call that has been understood, and not yet judged.
type action struct {
	verb, subject string
	asJudged      guard.Call
	run           func(context.Context) (words string, shown Result)
}

// answer judges a call, runs it, and records its result. Its error is the journal's:
// whatever else goes wrong is for the model to read.
func (a *Agent) answer(ctx context.Context, call llm.Call, o *Outcome) error {
	start := time.Now()
	words, failed, err := a.carryOut(ctx, call, o)
	if err != nil {
		return err
	}
	e := sessions.Event{Kind: sessions.Returned, Message: &llm.Message{Role: llm.Result, CallID: call.ID, Text: a.clean(words), Failed: failed}}
	if a.shell != nil && a.shell.Dir() != a.state.Dir {
		e.Dir = a.shell.Dir()
	}
	a.journal.Trace(sessions.Span{Tool: &sessions.ToolSpan{Time: start.UTC(), Name: call.Name, Call: call.ID, Failed: failed,
		Millis: float64(time.Since(start).Microseconds()) / 1000}})
	return a.record(e)
}

func (a *Agent) carryOut(ctx context.Context, call llm.Call, o *Outcome) (words string, failed bool, err error) {
	const interrupted = "This call never started: the user interrupted the turn."
	if ctx.Err() != nil {
		return interrupted, true, nil
	}
	act, err := a.understand(call)
	if err != nil {
		a.View.Calling(call.Name, text.Cut(call.Arguments, 200))
		a.View.Result(Result{Note: err.Error(), Failed: true})
		return "Error: " + err.Error(), true, nil
	}
	a.View.Calling(act.verb, a.clean(act.subject))
	stop, err := a.judge(ctx, call, act)
	// A call that waited for a person, and has come again, is settled one way or the other.
	o.Stopped = slices.DeleteFunc(o.Stopped, func(s Stop) bool { return s.Action == gate.Ask && s.Subject == a.clean(act.subject) })
	switch {
	case err != nil:
		return "", true, err
	case ctx.Err() != nil:
		return interrupted, true, nil
	case stop != nil:
		o.Stopped = append(o.Stopped, *stop)
		a.View.Result(Result{Note: stop.Reason, Failed: true})
		return stop.Reason, true, nil
	}
	if err := a.record(sessions.Event{Kind: sessions.Started, Call: call.ID}); err != nil {
		return "", true, err
	}
	words, shown := act.run(ctx)
	shown.Note, shown.Diff = a.clean(shown.Note), a.clean(shown.Diff)
	a.View.Result(shown)
	if notice, _ := a.gates.After(act.asJudged); notice != "" {
		a.View.Notice(notice)
		a.Tell(notice)
	}
	words, a.news = strings.Join(append([]string{words}, a.news...), "\n\n"), nil
	return words, shown.Failed, nil
}

// judge returns nil if the call may run. A call that cannot be judged may not.
func (a *Agent) judge(ctx context.Context, call llm.Call, act action) (*Stop, error) {
	gates := a.gates
	gates.Interrupted = ctx.Done()
	r, err := gates.Before(act.asJudged)
	if r.Notice != "" {
		a.View.Notice(r.Notice)
		a.Tell(r.Notice)
	}
	stop := &Stop{Tool: call.Name, Subject: a.clean(act.subject), Action: gate.Deny, Rule: r.Rule, Request: r.Request, Reason: a.clean(r.Words)}
	switch {
	case err != nil:
		stop.Reason = "rein: call blocked: " + text.Safe(err.Error()) + " (hook-failed)"
		return stop, nil
	case r.Words == "":
		return nil, nil
	case r.Waits:
		stop.Action = gate.Ask
		return stop, nil
	case r.Action != gate.Ask:
		return stop, nil
	}
	answer := sessions.Approval{Call: call.ID, Rule: r.Rule, Granted: true, By: "yes"}
	if a.Config.Approval != identity.Yes {
		answer.Granted, answer.By = a.View.Confirm(ctx, stop.Reason), "person"
	}
	gates.Answered(act.asJudged, answer.Granted)
	stop.Reason = refusedByUser
	if answer.Granted {
		stop = nil
	}
	return stop, a.record(sessions.Event{Kind: sessions.Asked, Approval: &answer})
}

func (a *Agent) understand(call llm.Call) (action, error) {
	tools := a.state.Header.Tools
	if !slices.ContainsFunc(tools, func(t llm.Tool) bool { return t.Name == call.Name }) {
		return action{}, unknownTool(call.Name, tools)
	}
	if call.Name == string(setup.Bash) {
		return a.command(call)
	}
	return a.edit(call)
}

func unknownTool(name string, tools []llm.Tool) error {
	var names []string
	for _, t := range tools {
		names = append(names, t.Name)
	}
	return fmt.Errorf("there is no tool %q; the tools are: %s", text.Cut(name, 100), strings.Join(names, ", "))
}

func arguments[T any](call llm.Call) (in T, err error) {
	if err := json.Unmarshal([]byte(call.Arguments), &in, jsontext.AllowInvalidUTF8(true)); err != nil {
		return in, fmt.Errorf("the arguments do not fit the tool's schema: %w", err)
	}
	return in, nil
}

func (a *Agent) command(call llm.Call) (action, error) {
	in, err := arguments[struct {
		Command    string  `json:"command"`
		Timeout    float64 `json:"timeout"`
		Background bool    `json:"run_in_background"`
		Detach     bool    `json:"detach"`
	}](call)
	if err != nil {
		return action{}, err
	}
	if strings.TrimSpace(in.Command) == "" || strings.ContainsRune(in.Command, 0) {
		return action{}, errors.New("command must be text, and not empty")
	}
	if _, err := syntax.NewParser().Parse(strings.NewReader(in.Command), ""); syntax.IsIncomplete(err) {
		return action{}, fmt.Errorf("nothing ran, as the command breaks off: %w [exit code: 2]", err)
	}
	// The guard follows one command at a time, so it is told what earlier ones have left.
	judged := a.functions.usedBy(in.Command) + in.Command
	if dir := a.bash().Dir(); dir != a.Dir {
		judged = "cd " + text.Shell(dir) + "\n" + judged
	}
	timeout := time.Duration(a.Config.CommandTimeout)
	if in.Timeout > 0 {
		timeout = time.Duration(min(in.Timeout, max(maxTimeout, timeout).Seconds()) * float64(time.Second))
	}
	return action{"$", in.Command, guard.Call{Dir: a.Dir, Command: judged}, func(ctx context.Context) (string, Result) {
		if in.Background || in.Detach {
			job, err := a.shell.Start(in.Command, in.Detach)
			if err != nil {
				return failure(err)
			}
			return job.String(), Result{Note: fmt.Sprintf("job %d writes to %s", job.PID, job.Log)}
		}
		a.functions.learn(in.Command)
		r, err := a.shell.Run(ctx, in.Command, timeout, a.View.Output)
		if err != nil {
			return failure(err)
		}
		return r.String(), ending(r, timeout)
	}}, nil
}

func ending(r shell.Result, timeout time.Duration) Result {
	switch {
	case r.Interrupted:
		return Result{Note: "interrupted", Failed: true}
	case r.TimedOut:
		return Result{Note: fmt.Sprint("stopped after ", timeout), Failed: true}
	case r.Exit != 0:
		return Result{Note: fmt.Sprint("exit code ", r.Exit), Failed: true}
	default:
		return Result{}
	}
}

func failure(err error) (string, Result) {
	return "Error: " + err.Error(), Result{Note: err.Error(), Failed: true}
}

// Absolute cleans a path, so that the guard and the editor mean the same file by it.
func Absolute(dir, path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func (a *Agent) edit(call llm.Call) (action, error) {
	in, err := arguments[editor.Input](call)
	if err != nil {
		return action{}, err
	}
	if in.Path == "" {
		return action{}, errors.New("path is missing")
	}
	dir := a.Dir
	if a.shell != nil {
		dir = a.shell.Dir()
	}
	in.Path = Absolute(dir, in.Path)
	act := a.editing(in)
	if in.Writes() {
		act.asJudged.Input = fmt.Sprintf("%x", sha256.Sum256([]byte(call.Arguments)))
	}
	return act, nil
}

// editing takes an input whose path is absolute.
func (a *Agent) editing(in editor.Input) action {
	act := action{verb: strings.Replace(in.Command, "str_replace", "edit", 1), subject: strings.TrimPrefix(in.Path, a.Dir+"/"), asJudged: guard.Call{Dir: a.Dir}}
	if in.Writes() {
		act.asJudged.Writes = []string{in.Path}
	} else {
		act.asJudged.Reads = []string{in.Path}
	}
	act.run = func(context.Context) (string, Result) {
		r, err := editor.Editor{MaxOutput: int(a.Config.MaxOutput)}.Do(in)
		if err != nil {
			return failure(err)
		}
		a.edited = a.edited || in.Writes()
		return r.Text, Result{Diff: r.Diff}
	}
	return act
}
