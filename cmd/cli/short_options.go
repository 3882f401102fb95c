package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// splitShort writes out short options that are joined, as git allows: -n1 is -n 1, and -am is -a -m.
// Any other argument stays as it is.
func splitShort(c *cli.Command, arg string) []string {
	letters, isOption := strings.CutPrefix(arg, "-")
	name, _, _ := strings.Cut(letters, "=")
	if !isOption || letters == "" || hasFlag(c, name) {
		return []string{arg}
	}
	var split []string
	for i := range len(letters) {
		letter, rest := letters[i:i+1], letters[i+1:]
		if !hasFlag(c, letter) {
			return []string{arg}
		}
		split = append(split, "-"+letter)
		if rest != "" && takesValue(c, letter) {
			return append(split, rest)
		}
	}
	return split
}

func hasFlag(c *cli.Command, name string) bool {
	return slices.ContainsFunc(c.Flags, func(f cli.Flag) bool { return slices.Contains(f.Names(), name) })
}
