package builtin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rein/agent/builtin/llm"
	"rein/agent/builtin/sessions"
	"rein/gate"
	"rein/internal/tokens"
	"rein/project/identity"
)

// A Status says how a turn ended.
type Status string

// The endings. Failed comes with an error.
const (
	Done          Status = "done"
	NeedsApproval Status = "needs-approval"
	Interrupted   Status = "interrupted"
	CutOff        Status = "cut-off"
	Refused       Status = "refused"
	StepLimit     Status = "step-limit"
	OverBudget    Status = "budget"
	Failed        Status = "failed"
)

// An Outcome is what came of a prompt.
type Outcome struct {
	Status  Status       `json:"status"`
	Answer  string       `json:"answer"`
	Session string       `json:"session"`
	Model   string       `json:"model"`
	Steps   int          `json:"steps"`
	Usage   tokens.Usage `json:"usage"` // of this turn
	Stopped []Stop       `json:"stopped"`
}

// A Stop is a call that the guard or a gate did not let run.
type Stop struct {
	Tool    string `json:"tool"`
	Subject string `json:"subject"`
	// Action is "ask" if a person could have allowed it, and was not there to.
	Action  gate.Action `json:"action"`
	Rule    string      `json:"rule,omitempty"`
	Request string      `json:"request,omitempty"`
	Reason  string      `json:"reason"`
}

// Turn gives the model a prompt, and runs its calls until it answers. Cancelling
// ctx stops the request or the command at hand, and leaves the session usable.
func (a *Agent) Turn(ctx context.Context, prompt string) (Outcome, error) {
	defer a.gates.Idle()
	before := a.State().Usage
	o := Outcome{Session: a.gates.ID, Model: a.state.Model, Stopped: []Stop{}}
	err := a.takeUp(prompt)
	if err == nil {
		err = a.prompt(ctx, prompt)
	}
	if err == nil {
		err = a.work(ctx, &o)
	}
	switch {
	case ctx.Err() != nil && (err == nil && o.Status == "" || errors.Is(err, ctx.Err())):
		o.Status, err = Interrupted, nil
	case err != nil:
		o.Status = Failed
	case o.Status == Done && slices.ContainsFunc(o.Stopped, func(s Stop) bool { return s.Action == gate.Ask }):
		o.Status = NeedsApproval
	}
	if o.Status != Done && o.Status != NeedsApproval && o.Steps > 0 {
		a.stop(o.Answer, false)
	}
	o.Usage = a.State().Usage.Less(before)
	return o, err
}

// takeUp makes the session ready for another message. A new one gets its title from the words.
func (a *Agent) takeUp(words string) error {
	if err := a.store(a.clean(words)); err != nil {
		return err
	}
	for _, result := range a.state.Unanswered() {
		if err := a.record(sessions.Event{Kind: sessions.Returned, Message: &result}); err != nil {
			return err
		}
	}
	return nil
}

// prompt adds the person's words to the conversation, after all that the model should know first.
func (a *Agent) prompt(ctx context.Context, prompt string) error {
	// A prompt that no compaction could make room for would spoil every later turn.
	if size, room := estimate(len(prompt)), a.room(); size > room {
		return &llm.Error{Fault: llm.Overflow, Message: fmt.Sprintf(
			"the prompt is about %d tokens, and the window has room for %d; put it in a file and name that, or raise agent.context_window", size, room)}
	}
	if !a.briefed {
		if brief := a.brief(); brief != "" {
			if err := a.say(sessions.Informed, brief); err != nil {
				return err
			}
		}
		a.briefed = true
	}
	a.passOnFeedback(prompt)
	if err := a.attach(ctx, prompt); err != nil {
		return err
	}
	for ; len(a.news) > 0; a.news = a.news[1:] {
		if err := a.say(sessions.Informed, a.news[0]); err != nil {
			return err
		}
	}
	return a.say(sessions.Prompted, prompt)
}

// takeCorrections adds what the person has typed since the last step. A line that is too long does not end the turn.
func (a *Agent) takeCorrections(ctx context.Context) error {
	for _, correction := range a.View.Corrections() {
		if err := a.prompt(ctx, correction); overflows(err) {
			a.View.Notice("rein: that was not sent: " + err.Error())
		} else if err != nil {
			return err
		}
	}
	return nil
}

// passOnFeedback has the gates keep the prompt, and tells the model what reviewers have said since the last.
func (a *Agent) passOnFeedback(prompt string) {
	if identity.Current().Agent() != nil {
		prompt = "" // another agent wrote it
	}
	feedback, err := a.gates.Prompted(a.clean(prompt))
	if err != nil {
		a.View.Notice("rein: " + err.Error())
	}
	if feedback != "" {
		a.Tell(feedback)
	}
}

// Tell lets the model know something with the next prompt or result.
func (a *Agent) Tell(news string) { a.news = append(a.news, news) }

// brief returns what the model should know of the gates, and of a resume.
func (a *Agent) brief() string {
	var parts []string
	if a.shell == nil && slices.ContainsFunc(a.state.History, func(m llm.Message) bool { return m.Role == llm.Result }) {
		parts = append(parts, "rein: this session was resumed. The shell is a new one, in "+a.bash().Dir()+", without the earlier variables and jobs.")
	}
	if a.gates.IsGated() {
		state, err := a.gates.Start()
		if err != nil {
			state = "rein cannot read this project: " + err.Error() + "\nSee: rein doctor"
			a.View.Notice(state)
		}
		parts = append(parts, state)
	}
	return strings.Join(parts, "\n\n")
}

func (a *Agent) work(ctx context.Context, o *Outcome) error {
	for reminded, before := false, a.State().Usage; ctx.Err() == nil; {
		if a.Budget > 0 && a.State().Usage.Less(before).Total() >= a.Budget {
			o.Status = OverBudget
			return nil
		}
		if o.Steps == int(a.Config.MaxSteps) {
			o.Status = StepLimit
			return nil
		}
		if err := a.takeCorrections(ctx); err != nil {
			return err
		}
		reply, err := a.next(ctx)
		if err != nil {
			return err
		}
		o.Steps++
		for _, call := range reply.Message.Calls {
			if err := a.answer(ctx, call, o); err != nil {
				return err
			}
		}
		if len(reply.Message.Calls) > 0 {
			continue
		}
		// What the model adds after a reminder must not take the place of its answer.
		if words := strings.TrimSpace(a.clean(reply.Message.Text)); words != o.Answer {
			o.Answer = strings.TrimSpace(o.Answer + "\n\n" + words)
		}
		if reply.Ending != llm.Complete {
			o.Status = map[llm.Ending]Status{llm.CutOff: CutOff, llm.Refused: Refused}[reply.Ending]
			return nil
		}
		reminder := a.stop(o.Answer, !reminded && o.Steps < int(a.Config.MaxSteps))
		if reminder == "" {
			o.Status = Done
			return nil
		}
		reminded = true
		a.View.Notice(reminder)
		if err := a.say(sessions.Informed, reminder); err != nil {
			return err
		}
	}
	return nil
}

// stop records the turn's work in the trail. A fault there does not fail the turn.
func (a *Agent) stop(lastWords string, mayRemind bool) (reminder string) {
	if a.shell == nil && !a.edited {
		return ""
	}
	reminder, err := a.gates.Stop(lastWords, mayRemind)
	if err != nil {
		a.View.Notice("rein: the trail was not updated: " + err.Error())
	}
	return reminder
}

// next gets the model's next reply, making room for it first if need be.
func (a *Agent) next(ctx context.Context) (llm.Reply, error) {
	compacted := a.state.Header.Compact && len(a.state.History) > 2 && a.Tokens() > a.room()
	if compacted {
		if err := a.Compact(ctx); err != nil {
			return llm.Reply{}, err
		}
	}
	a.View.Waiting("thinking")
	reply, err := a.send(ctx, &a.gauge, a.request(a.state.History, int(a.Config.MaxTokens)), a.View.Progress)
	if overflows(err) && a.state.Header.Compact && !compacted && len(a.state.History) > 2 {
		a.View.Notice("rein: " + err.Error())
		if err = a.Compact(ctx); err == nil {
			a.View.Waiting("thinking")
			reply, err = a.send(ctx, &a.gauge, a.request(a.state.History, int(a.Config.MaxTokens)), a.View.Progress)
		}
	}
	if err != nil {
		return reply, err
	}
	return reply, a.record(sessions.Event{Kind: sessions.Replied, Message: &reply.Message, Model: a.state.Model, Usage: reply.Usage, Task: a.gates.Task()})
}

func (a *Agent) request(history []llm.Message, maxTokens int) llm.Request {
	return llm.Request{Model: a.state.Model, System: a.state.Header.System, Tools: a.state.Header.Tools,
		Messages: history, MaxTokens: maxTokens, Effort: llm.Effort(a.Config.Effort)}
}
