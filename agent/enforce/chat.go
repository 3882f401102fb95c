package enforce

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"rein/agent/client"
	"rein/gate"
	"rein/gate/guard/ledger"
	"rein/internal/text"
	"rein/project/identity"
)

func unchanged(why string) (client.Answer, error) {
	return client.Answer{Action: gate.Deny, Words: "rein: nothing changed: " + why}, nil
}

// answerRequest carries out /allow and /deny.
func answerRequest(reply client.Reply) (client.Answer, error) {
	words := strings.Fields(strings.ToLower(reply.Words)) // a phone's keyboard adds capitals
	switch refusal := identity.Current().PeopleOnly(identity.Decision, ""); {
	case !reply.Authorised:
		return unchanged("you are not authorised to answer a request")
	case refusal != nil:
		return unchanged(refusal.Error() + ", recognised by " + identity.Current().Agent().RecognisedBy)
	case len(words) == 0 && reply.Allows:
		return unchanged("this needs a request's id: /allow ID")
	case len(words) == 0:
		return unchanged("this needs a request's id: /deny ID")
	}
	l, err := Ledger()
	if err != nil {
		return client.Answer{}, err
	}
	r, err := l.Request(words[0], time.Now())
	done, rest := "", strings.Join(words[1:], " ")
	switch {
	case errors.Is(err, ledger.ErrNoRequest):
		return unchanged(err.Error())
	case err != nil:
	case !reply.Allows:
		done = "Denied " + r.ID + " for a day."
		_, err = l.Refuse(r, time.Now())
	case r.Phrase() != "" && rest != r.Phrase():
		again := "To let it through once, send: /allow " + r.ID + " " + r.Phrase()
		return unchanged("a critical or denied call needs its phrase.\n" + quoteRequest(r) + "\n" + again)
	case r.Phrase() == "" && rest != "":
		return unchanged("to let the call through once, send only: /allow " + r.ID)
	default:
		done = fmt.Sprintf("Approved %s: the agent may repeat that exact call once, within %.0f minutes.", r.ID, ledger.ApprovalLife.Minutes())
		_, err = l.Approve(r, time.Now())
	}
	return client.Answer{Words: done + "\n" + quoteRequest(r)}, err
}

// quoteRequest shows a call as a block of code that it cannot end, since a chat reads Markdown.
func quoteRequest(r ledger.Request) string {
	lines := append(strings.Split(r.Call.Gist(1500), "\n"), "in "+r.Call.Dir, r.Verdict.Summary+" ("+r.Verdict.Rule+")")
	for i, line := range lines {
		lines[i] = text.Safe(line)
	}
	return "```\n" + strings.ReplaceAll(strings.Join(lines, "\n"), "```", "` ` `") + "\n```"
}
