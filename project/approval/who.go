package approval

import (
	"errors"

	"rein/gate"
	"rein/notes"
	"rein/project/identity"
)

// MaySign refuses a hand review in a coding agent's session. Sign asks this itself, and a
// door may ask sooner. The name is the change as a shell takes it, or "" for the default.
func MaySign(user *identity.User, kind notes.Kind, name string) error {
	argument := ""
	if name != "" {
		argument = " " + name
	}
	if kind == notes.Override {
		return user.PeopleOnly("an override is a person's", "rein review override -m REASON"+argument)
	}
	err := user.PeopleOnly("a hand review is a person's", "rein review "+string(kind)+argument)
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok && kind == notes.Approve {
		byPerson := refusal.Problem.Fixes[0]
		refusal.Problem.Fixes = []gate.Fix{
			{Label: "get an independent review", Command: "rein review run" + argument},
			{Label: "or " + byPerson.Label, Command: byPerson.Command},
		}
	}
	return err
}
