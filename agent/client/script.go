package client

import (
	"os/exec"
	"strconv"
	"strings"

	"rein/gate"
)

const (
	ifFound = `command -v rein >/dev/null && `
	missing = `the rein binary is not found (binary-missing). A person must install rein, then run: rein init`
)

// script starts rein, and says what becomes of the event without it.
func (c *Description) script(kind Kind) string {
	const widen = `PATH=$PATH:$HOME/` + LinkDir + `; `
	run := "rein hook " + c.ID
	start := ifFound + "exec " + run + "; "
	switch kind {
	case Start:
		const offPath = `echo "rein is not on PATH. Run it as: $(command -v rein)"; `
		return start + widen + ifFound + offPath + start + `echo "rein: ` + missing + `"`
	case BeforeCall:
		return widen + start + `echo "rein: tool call blocked: ` + missing + `" >&2; exit 2`
	case Prompt:
		return widen + ifFound + run + " || true" // the exit code of a crash would swallow the prompt
	case Stop:
		return widen + ifFound + run + "; exit 0" // the exit code of a crash would mean "keep going"
	default:
		return widen + start + "exit 0"
	}
}

// jsonScript is script for a client that hears only JSON. It holds no variable, as a client may
// fill those in before any shell has seen their quotes.
func (c *Description) jsonScript(e Entry) string {
	run := "rein hook " + c.ID
	ifLinked, runLinked := "test -x ~/"+LinkDir+"/rein && ", "~/"+LinkDir+"/"+run
	start := ifFound + "exec " + run + "; " + ifLinked + "exec " + runLinked + "; "
	echo := func(a Answer) string {
		var answer strings.Builder
		_ = c.Events.Write(&answer, Event{Kind: e.Kind, Name: e.Event}, a) // a Builder takes any write
		return "echo " + strconv.Quote(strings.TrimSpace(answer.String()))
	}
	switch e.Kind {
	case Start:
		return start + echo(Answer{Words: "rein: " + missing})
	case BeforeCall:
		return start + echo(Answer{Action: gate.Deny, Words: "rein: tool call blocked: " + missing}) + "; exit 2"
	case Prompt, Stop:
		// The exit code of a crash would swallow the prompt, or mean "keep going".
		return ifFound + "{ " + run + "; exit 0; }; " + ifLinked + runLinked + "; exit 0"
	default:
		return start + "exit 0"
	}
}

// OffPathNotice tells the agent how to run rein, where a jsonScript has found only the link.
func (c *Description) OffPathNotice() string {
	if c.Hooks == nil || !c.Hooks.OnlyJSON {
		return ""
	}
	if _, err := exec.LookPath("rein"); err == nil {
		return ""
	}
	return "rein is not on PATH. Run it as: ~/" + LinkDir + "/rein"
}
