package known

import (
	"slices"
	"strings"
)

// The variables that hold rein's own secrets.
const (
	ForgeToken = "REIN_FORGE_TOKEN"
	WitnessKey = "REIN_WITNESS_KEY"
)

// WithoutSecrets returns an environment for a check or an agent, which could approve with those.
func WithoutSecrets(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return name == ForgeToken || name == WitnessKey
	})
}
