package reviewer

import (
	"context"

	"rein/agent/builtin"
	"rein/project/identity"
)

// builtIn is rein's own agent, which reviews in this process.
func builtIn(reader builtin.Reader) reviewer {
	return reviewer{name: identity.Rein, model: reader.Name, ask: func(ctx context.Context, q builtin.Question) reply {
		spoke, heard := false, q.Heard
		q.Heard = func() { spoke = true; heard() }
		q.Schema = schema()
		answer, err := reader.Answer(ctx, q)
		return reply{answer: []byte(answer), spoke: spoke, err: err}
	}}
}
