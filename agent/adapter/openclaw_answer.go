package adapter

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"rein/agent/enforce"
	"rein/gate/guard/ledger"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project/identity"
)

// mayApprove is the test of OpenClaw's own /approve.
func (e *clawEvent) mayApprove() bool {
	return e.Authorised && (e.Scopes == nil || slices.Contains(e.Scopes, "operator.approvals") || slices.Contains(e.Scopes, "operator.admin"))
}

// answerRequest carries out /allow and /deny.
func (e *clawEvent) answerRequest() (clawAnswer, error) {
	unchanged := func(why string) (clawAnswer, error) {
		return clawAnswer{Decision: block, Text: "rein: nothing changed: " + why}, nil
	}
	// A phone's keyboard adds capitals.
	words := strings.Fields(strings.ToLower(e.Text))
	switch agent := identity.Of(git.Settings()).Agent(); {
	case !e.mayApprove():
		return unchanged("you are not authorised to answer a request")
	case agent != nil:
		return unchanged("that is a person's decision, and this is a session of " + agent.String())
	case len(words) == 0:
		return unchanged("this needs a request's id: /" + e.Name + " ID")
	}
	l, err := enforce.Ledger()
	if err != nil {
		return clawAnswer{}, err
	}
	r, err := l.Request(words[0], time.Now())
	done, rest := "", strings.Join(words[1:], " ")
	switch {
	case errors.Is(err, ledger.ErrNoRequest):
		return unchanged(err.Error())
	case err != nil:
	case e.Name == "deny":
		done = "Denied " + r.ID + " for a day."
		_, err = l.Refuse(r, time.Now())
	case r.Phrase() != "" && rest != r.Phrase():
		return unchanged("a critical or denied call needs its phrase.\n" + quoteRequest(r) + "\nTo let it through once, send: /allow " + r.ID + " " + r.Phrase())
	case r.Phrase() == "" && rest != "":
		return unchanged("to let the call through once, send only: /allow " + r.ID)
	default:
		done = fmt.Sprintf("Approved %s: the agent may repeat that exact call once, within %.0f minutes.", r.ID, ledger.ApprovalLife.Minutes())
		_, err = l.Approve(r, time.Now())
	}
	return clawAnswer{Decision: pass, Text: done + "\n" + quoteRequest(r)}, err
}

// quoteRequest shows a call as a block of code that it cannot end, since a chat reads Markdown.
func quoteRequest(r ledger.Request) string {
	lines := append(strings.Split(r.Call.Gist(1500), "\n"), "in "+r.Call.Dir, r.Verdict.Summary+" ("+r.Verdict.Rule+")")
	for i, line := range lines {
		lines[i] = text.Safe(line)
	}
	return "```\n" + strings.ReplaceAll(strings.Join(lines, "\n"), "```", "` ` `") + "\n```"
}
