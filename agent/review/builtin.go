package review

import (
	"context"
	"errors"

	"rein/agent"
	"rein/internal/identity"
)

// builtIn is rein's own agent, which reviews in this process.
func builtIn(reader agent.Reader) reviewer {
	return reviewer{name: identity.Rein, model: reader.Name, ask: func(ctx context.Context, q agent.Question) reply {
		spoke, heard := false, q.Heard
		q.Heard = func() { spoke = true; heard() }
		answer, err := reader.Answer(ctx, q)
		if errors.Is(err, context.Canceled) {
			err, spoke = context.Cause(ctx), true
		}
		return reply{answer: []byte(answer), spoke: spoke, err: err}
	}}
}
