// Package builtin is rein's own coding agent: a loop between a model and two tools.
// Each call goes through the gates and the guard that the client adapters use, and
// each step is stored before the next begins.
package builtin

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"rein/agent/builtin/llm"
	"rein/agent/builtin/sessions"
	"rein/agent/builtin/setup"
	"rein/agent/builtin/shell"
	"rein/agent/enforce"
	"rein/internal/text"
	"rein/project/identity"
)

// Options say how to run a session.
type Options struct {
	Config setup.Config
	// ReviewModel is the model that reviews this session's work. No project chooses it.
	ReviewModel string
	Dir         string // absolute
	Sessions    sessions.Folder
	View        View
	// CanAsk is set where View.Confirm reaches a person.
	CanAsk bool
	// Attaches is set where a prompt's @path gives the model that file.
	Attaches bool
	// Budget, if not 0, ends a turn that has spent that many tokens.
	Budget    int64
	Delegated enforce.Delegated
}

// An Agent is one session. Close it when done.
type Agent struct {
	Options
	client    *llm.Client
	gauge     llm.Gauge
	journal   *sessions.Writer // nil until the first prompt
	gates     enforce.Session
	briefed   bool
	edited    bool
	news      []string // that the model has yet to be told
	shell     *shell.Shell
	functions functions
	relay     *relay

	personsShell *shell.Shell

	mu    sync.Mutex // for state, whose usage the relay adds to
	state sessions.State
}

func newAgent(o Options, state sessions.State) *Agent {
	a := &Agent{Options: o, client: o.Config.Client(), state: state}
	a.client.Trace = func(attempt llm.Attempt) {
		if a.journal != nil {
			a.journal.Trace(sessions.Span{Request: &attempt})
		}
	}
	canAsk := o.Config.Approval == identity.Yes || o.Config.Approval == identity.Prompt && o.CanAsk
	a.gates = enforce.Session{Agent: string(identity.Rein), ID: state.Header.ID, Dir: o.Dir, CanAsk: canAsk, Patience: time.Hour}
	a.gates.Delegated = o.Delegated
	hideMemory()
	return a
}

func (o Options) endpoint() sessions.Endpoint {
	return sessions.Endpoint{Provider: o.Config.Provider, URL: o.Config.Address()}
}

// New starts a session. Nothing is stored until its first prompt.
func New(o Options) (*Agent, error) {
	if err := o.Config.Ready(); err != nil {
		return nil, err
	}
	preset, err := setup.LoadPreset(o.Config.Preset)
	if err != nil {
		return nil, err
	}
	system, err := systemPrompt(preset, o.Dir, time.Now(), o.View.Notice)
	if err != nil {
		return nil, err
	}
	var state sessions.State
	state.Apply(sessions.Event{Kind: sessions.Opened, Model: o.Config.Model, Endpoint: o.endpoint(), Header: &sessions.Header{
		Version: sessions.Version, ID: sessions.NewID(time.Now()), Dir: o.Dir, Preset: preset.Name,
		System: o.Config.Keys.Hide(system), Tools: offered(preset.Tools), Compact: preset.Compact,
	}})
	return newAgent(o, state), nil
}

// A Choice says what the user has named on resuming. The rest stays as the session had it.
type Choice struct{ Model, Endpoint bool }

// Resume takes up a stored session.
func Resume(o Options, id string, chosen Choice) (*Agent, error) {
	w, state, err := o.Sessions.Resume(id)
	if err != nil {
		return nil, err
	}
	moved := state.Endpoint != o.endpoint()
	if !chosen.Model && !moved {
		o.Config.Model = state.Model
	}
	a := newAgent(o, state)
	a.journal, w.Secrets = w, o.Config.Keys.Secrets
	if moved && !chosen.Endpoint {
		err = sessions.Error(fmt.Sprintf("this session was held with %s, and would now be sent to %s; to stay, add: --provider %s --base-url %s; to move, name the new one the same way",
			state.Endpoint.URL, o.Config.Address(), text.Shell(string(state.Endpoint.Provider)), text.Shell(state.Endpoint.URL)))
	}
	if err = cmp.Or(err, o.Config.Ready()); err == nil {
		err = a.Switch(o.Config.Model)
	}
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return a, nil
}

// Switch has another model give the next replies.
func (a *Agent) Switch(model string) error {
	e := sessions.Event{Kind: sessions.Switched, Model: model, Endpoint: a.endpoint()}
	switch {
	case model == a.state.Model && e.Endpoint == a.state.Endpoint:
		return nil
	case a.journal == nil:
		a.state.Apply(e)
		return nil
	default:
		return a.record(e)
	}
}

// State returns the session as it stands.
func (a *Agent) State() sessions.State {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.state
}

// IsStored reports whether there is a session to resume.
func (a *Agent) IsStored() bool { return a.journal != nil }

func (a *Agent) store(prompt string) (err error) {
	if a.journal != nil {
		return nil
	}
	if a.journal, err = a.Sessions.Create(a.state.Header.ID); err != nil {
		return fmt.Errorf("cannot save the session: %w", err)
	}
	a.journal.Secrets = a.Config.Keys.Secrets
	header := a.state.Header
	header.Title = text.Cut(strings.Join(strings.Fields(text.Cut(prompt, 400)), " "), 100)
	return a.record(sessions.Event{Kind: sessions.Opened, Header: &header, Model: a.state.Model, Endpoint: a.state.Endpoint})
}

// record stores an event, and only then lets it count.
func (a *Agent) record(e sessions.Event) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.journal.Append(e); err != nil {
		return err
	}
	a.state.Apply(e)
	return nil
}

func (a *Agent) say(kind sessions.Kind, words string) error {
	return a.record(sessions.Event{Kind: kind, Message: &llm.Message{Role: llm.User, Text: a.clean(words)}})
}

// clean makes a text what it will be after a resume: valid, and without keys.
func (a *Agent) clean(s string) string { return a.Config.Keys.Hide(strings.ToValidUTF8(s, "\ufffd")) }

// bash returns the session's shell, in the folder where it last was.
func (a *Agent) bash() *shell.Shell {
	if a.shell != nil {
		return a.shell
	}
	dir := a.state.Dir
	if info, err := os.Stat(dir); err != nil || !info.IsDir() || a.state.Header.Dir != a.Dir {
		dir = a.Dir
	}
	a.shell = a.newShell(dir, append(identity.OutsideSession(a.environ()), identity.SessionVariable+"="+a.gates.ID))
	return a.shell
}

func (a *Agent) environ() []string { return a.Config.Keys.Without(os.Environ()) }

func (a *Agent) newShell(dir string, env []string) *shell.Shell {
	// The gates' advice names rein, which may have been started by its path.
	if self, err := os.Executable(); err == nil {
		env = append(env, "PATH="+os.Getenv("PATH")+string(os.PathListSeparator)+filepath.Dir(self))
	}
	if a.relay == nil {
		a.relay = startRelay(a.Reader())
	}
	if a.relay != nil {
		env = append(env, a.relay.variable())
	}
	logs := a.Sessions.Logs(a.gates.ID)
	return shell.New(shell.Options{Dir: dir, Env: env, Logs: logs, MaxOutput: int(a.Config.MaxOutput), Secrets: a.Config.Keys.Secrets})
}

// Close ends the shells and their jobs, and releases the session.
func (a *Agent) Close() (err error) {
	for _, one := range []*shell.Shell{a.shell, a.personsShell} {
		if one != nil {
			err = errors.Join(err, one.Close())
		}
	}
	if a.relay != nil {
		a.relay.close()
	}
	if a.journal != nil {
		err = errors.Join(err, a.journal.Close())
	}
	return err
}
