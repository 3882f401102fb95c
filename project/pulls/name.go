package pulls

import (
	"regexp"
	"strconv"
	"strings"

	"rein/gate"
)

// A Name is what follows --pr: a pull request's number and, after an @, perhaps one of its commits.
type Name struct {
	Number int
	Commit string // an id, or the start of one
}

const option = "--pr "

// ParseName reads 7 or 7@4be1c07. The number may follow # or !, as the forges write it.
func ParseName(s string) (Name, error) {
	parts := regexp.MustCompile(`^[#!]?([1-9][0-9]{0,8})(?:@([0-9a-f]{7,64}))?$`).FindStringSubmatch(strings.ToLower(strings.TrimSpace(s)))
	if parts == nil {
		return Name{}, gate.Usagef("--pr takes a pull request's number, such as 7, or 7@COMMIT for one version of it; %q is neither", s)
	}
	number, err := strconv.Atoi(parts[1])
	return Name{number, parts[2]}, err
}

// NameIn reads what String wrote. It reports false for the name of any other change.
func NameIn(argument string) (Name, bool) {
	rest, isPull := strings.CutPrefix(argument, option)
	name, err := ParseName(rest)
	return name, isPull && err == nil
}

// String returns the arguments that make a review command take it.
func (n Name) String() string {
	if n.Commit == "" {
		return option + strconv.Itoa(n.Number)
	}
	return option + strconv.Itoa(n.Number) + "@" + n.Commit
}

func (n Name) at(commit gate.ID) Name { return Name{n.Number, commit.Short()} }
