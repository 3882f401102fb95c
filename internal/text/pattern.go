package text

import (
	"regexp"
	"sync"
)

// A Pattern is a regular expression for a package's variable. It costs nothing until
// it is used, whereas sync.OnceValue would allocate as the binary starts.
type Pattern struct {
	Source   string
	once     sync.Once
	compiled *regexp.Regexp
}

// Compiled returns the expression, and panics if its source is invalid.
func (p *Pattern) Compiled() *regexp.Regexp {
	p.once.Do(func() { p.compiled = regexp.MustCompile(p.Source) })
	return p.compiled
}
