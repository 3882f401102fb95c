package builtin

import (
	"context"

	"rein/agent/builtin/sessions"
	"rein/gate/guard"
	"rein/internal/known"
	"rein/internal/text"
)

// Run runs a command that the person has typed, and lets the model know of it and of its output. Nothing judges the command,
// so the caller must know that a person is there. Its shell is not the model's, whose functions could give it another meaning.
func (a *Agent) Run(ctx context.Context, command string, live func(lines string)) error {
	if err := a.takeUp("!" + command); err != nil {
		return err
	}
	if a.personsShell == nil {
		a.personsShell = a.newShell(a.Dir, known.WithoutSecrets(a.environ()))
	}
	dir := a.personsShell.Dir()
	r, err := a.personsShell.Run(ctx, command, 0, live)
	if err != nil {
		return err
	}
	a.View.Result(ending(r, 0))
	output := r.String()
	if _, facts := a.gates.Guard().Examine(guard.Call{Dir: dir, Command: command}); facts.Reveals {
		output = "(the output is left out, as it shows a secret file)"
		a.View.Notice("rein: the model does not get this output, as it shows " + text.Some(facts.Secrets, 3))
	}
	command = text.Cut(command, int(a.Config.MaxOutput))
	return a.say(sessions.Informed, "rein: the user ran this in a shell of their own, in "+dir+":\n$ "+command+"\n"+output)
}

// Afresh returns a new session with this one's model and preset.
func (a *Agent) Afresh() (*Agent, error) {
	o, state := a.Options, a.State()
	o.Config.Model, o.Config.Preset = state.Model, state.Header.Preset
	return New(o)
}
