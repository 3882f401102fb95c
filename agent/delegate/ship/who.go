package ship

import (
	"os"

	"rein/agent/delegate/worker"
	"rein/gate"
	"rein/project/identity"
)

func inWorker() bool { return os.Getenv(worker.Variable) != "" }

// MayStart refuses a worker that wants workers of its own.
func MayStart() error {
	if inWorker() {
		return Error("a worker cannot start other workers")
	}
	return nil
}

// MayAnswer reports why the user cannot give an answer to one of the open questions. No worker
// may answer, there must be just one question, and only a person accepts a task as it is.
func MayAnswer(user *identity.User, run *Run, open []*Task, answer string) error {
	switch {
	case inWorker():
		p := gate.Problem{Code: gate.AgentSession, Summary: "a worker cannot answer for the owner"}
		return &gate.Refusal{Outcome: "refused", Problem: p}
	case len(open) == 0:
		p := gate.Problem{Code: "no-question", Summary: "no such question is open"}
		p.Offer("see how it stands", "rein watch --once "+run.Name)
		return &gate.Refusal{Problem: p}
	case len(open) > 1:
		return gate.Usagef("%d questions are open, so name one with --task; see: rein answer %s", len(open), run.Name)
	case Choice(answer) == Accept && open[0].Question.Kind != Asked:
		return user.PeopleOnly(identity.Decision, "rein answer "+run.Name+" --task "+open[0].ID+" accept")
	default:
		return nil
	}
}
