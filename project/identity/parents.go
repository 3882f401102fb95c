package identity

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"rein/internal/known"
	"rein/internal/process"
	"rein/internal/text"
)

// terminalHosts are the programs that give a person a terminal, whoever has started them.
var terminalHosts = []string{
	"tmux*", "screen", "screen-[0-9]*", "SCREEN", "zellij",
	"sshd", "sshd-session", "dropbear", "mosh-server", "login",
	"code", "code-insiders", "codium", "cursor", "windsurf",
	"Code* Helper*", "VSCodium Helper*", "Cursor Helper*", "Windsurf Helper*",
}

var ignoresParents atomic.Bool

// IgnoreParents leaves it to the markers alone to say whose session this is. It is for a client's hook, whose parent
// is always a client, even when it passes on a person's words.
func IgnoreParents() { ignoresParents.Store(true) }

// agentByParents returns the nearest agent that this process descends from, and whose user's keys it can reach.
// So a test suite with a home of its own plays a person, also when an agent runs it.
func agentByParents(getenv func(string) string) *Agent {
	if ignoresParents.Load() {
		return nil
	}
	above := ancestryOfProcess()
	own := home{cmp.Or(getenv("HOME"), above.lastHome), getenv("XDG_CONFIG_HOME")}
	for _, parent := range above.agents {
		if own.mayShareKeys(parent.home) {
			return parent.agent
		}
	}
	return nil
}

// An ancestry is what the parents of a process say of its session.
type ancestry struct {
	agents []parentAgent // nearest first
	// lastHome stands in for a HOME that was cleared.
	lastHome string
}

type parentAgent struct {
	agent *Agent
	home  home
}

var ancestryOfProcess = sync.OnceValue(func() ancestry { return ancestryOf(process.Parents()) })

func ancestryOf(parents []process.Parent) (a ancestry) {
	for i, p := range parents {
		if actsForPerson(p) {
			break
		}
		if id, program := agentRunBy(p); id != "" {
			by := fmt.Sprintf("the parent process %d, %s", p.PID, text.Safe(program))
			a.agents = append(a.agents, parentAgent{agentOf(by, id), firstHome(parents[i:])})
		}
	}
	if len(a.agents) > 0 {
		a.lastHome = firstHome(parents).dir
	}
	return a
}

// actsForPerson reports a process whose children are a person's. The user's notifier is one: a hook starts it,
// and it passes on their answer.
func actsForPerson(p process.Parent) bool {
	return endsInAny(p.Binary, terminalHosts) || isRein(p, "guard", "notify")
}

// agentRunBy returns the id of the agent that a process is, and the path or name that shows it, or "".
func agentRunBy(p process.Parent) (id, program string) {
	if isRein(p, "agent") {
		return string(Rein), "rein agent"
	}
	script, title := p.Script(), p.Title()
	for _, c := range known.Clients {
		for _, pattern := range c.Programs {
			switch {
			case endsIn(p.Binary, pattern):
				return c.ID, p.Binary
			case len(p.Args) > 0 && endsIn(p.Args[0], pattern):
				return c.ID, p.Args[0]
			case strings.Contains(pattern, "/") && endsIn(script, pattern):
				return c.ID, script
			}
		}
		if slices.Contains(c.ProcessTitles, title) {
			return c.ID, title
		}
	}
	return "", ""
}

// isRein reports a process that runs that command of rein's.
func isRein(p process.Parent, command ...string) bool {
	if len(p.Args) == 0 || !strings.HasPrefix(filepath.Base(p.Args[0]), "rein") {
		return false
	}
	args := p.Args[1:]
	for len(args) > 1 && strings.HasPrefix(args[0], "-") {
		if args[0] == "-C" {
			args = args[1:]
		}
		args = args[1:]
	}
	return len(args) >= len(command) && slices.Equal(args[:len(command)], command)
}

func endsInAny(file string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return endsIn(file, pattern) })
}

// endsIn reports whether the last names of a path match a pattern.
func endsIn(file, pattern string) bool {
	start := len(file)
	for range strings.Count(pattern, "/") + 1 {
		start = strings.LastIndexByte(file[:max(start, 0)], '/')
	}
	matches, _ := path.Match(pattern, file[start+1:])
	return matches
}
