//go:build ruleguard

// Package gorules tells the linter which forms are short to write and slow to read. It is no part of rein.
package gorules

import "github.com/quasilyte/go-ruleguard/dsl"

func assignmentInHeader(m dsl.Matcher) {
	m.Match(
		`if $*_, $x.$_, $*_ = $*_; $_ { $*_ }`,
		`if $*_, $x.$_, $*_ = $*_; $_ { $*_ } else { $*_ }`,
		`if $*_, $x.$_, $*_ = $*_; $_ { $*_ } else if $*_ { $*_ }`,
	).At(m["x"]).Report("assign the field on a line of its own, before the if")
}

func mixedOperators(m dsl.Matcher) {
	m.Match(`$_ && $_ || $_`, `$_ || $_ && $_`).Report("put brackets round the &&, or give it a name")
}
