package review

import (
	"context"

	"rein/agent"
	"rein/project/identity"
)

// builtIn is rein's own agent, which reviews in this process.
func builtIn(reader agent.Reader) reviewer {
	return reviewer{name: identity.Rein, model: reader.Name, ask: func(ctx context.Context, q agent.Question) reply {
		spoke, heard := false, q.Heard
		q.Heard = func() { spoke = true; heard() }
		answer, err := reader.Answer(ctx, q)
		return reply{answer: []byte(answer), spoke: spoke, err: err}
	}}
}
