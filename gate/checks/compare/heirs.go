package compare

import (
	"strings"

	"rein/gate/checks/outcome"
)

// The share of a test's words that another must have. To carry a test on, a new one may be reworded a little.
const (
	mostWords = 0.75
	allWords  = 1.0
)

// heirs are a change's new tests, any of which may be an old one that was moved, renamed, split or merged.
type heirs struct {
	byName     map[string]int // by their own name, without what is around it
	byFunction map[string]int // cases of one function, by its label
	words      map[string]bool
	old        index
}

func newHeirs(tests []outcome.Test, texts Texts) *heirs {
	h := &heirs{byName: map[string]int{}, byFunction: map[string]int{}, words: map[string]bool{}, old: indexOf(texts.Old)}
	now, seen := indexOf(texts.New), map[string]bool{}
	for _, t := range tests {
		h.byName[ownName(t.Name)]++
		h.byFunction[functionLabel(t)]++
		if body := now.body(t); !seen[body] {
			seen[body] = true
			for _, word := range wordsOf(body) {
				h.words[word] = true
			}
		}
	}
	return h
}

func functionLabel(t outcome.Test) string { return t.Group + " " + function(t.Name) }

// claim reports whether a new test carries on one that has vanished.
func (h *heirs) claim(t outcome.Test) bool {
	if take(h.byName, ownName(t.Name)) {
		return true
	}
	if function(t.Name) != t.Name && take(h.byFunction, functionLabel(t)) {
		return true
	}
	// A case that has left a table is not carried on by the rest of that table.
	isCaseOfKept := h.byFunction[functionLabel(t)] < 0
	return !isCaseOfKept && h.haveWordsOf(t, mostWords)
}

// claimExactly reports whether one of the heirs is the same test under another name or in another place.
func (h *heirs) claimExactly(t outcome.Test) bool {
	return take(h.byName, ownName(t.Name)) || h.haveWordsOf(t, allWords)
}

// take uses up one of a count. It leaves -1 where a count has run out.
func take(counts map[string]int, key string) bool {
	count, isKnown := counts[key]
	if isKnown {
		counts[key] = max(count-1, -1)
	}
	return count > 0
}

func (h *heirs) haveWordsOf(t outcome.Test, share float64) bool {
	words, had := wordsOf(h.old.body(t)), 0
	for _, word := range words {
		if h.words[word] {
			had++
		}
	}
	return len(words) > 0 && float64(had) >= share*float64(len(words))
}

// parts splits a test's name into its suites, its function and its subtests. Parameters are left out.
func parts(name string) []string {
	name, _, _ = strings.Cut(name, "[")
	return strings.Split(strings.NewReplacer("::", "/", " > ", "/").Replace(name), "/")
}

// ownName is the last part of a name, with its parameters.
func ownName(name string) string {
	all := parts(name)
	_, parameters, _ := strings.Cut(name, "[")
	return all[len(all)-1] + "[" + parameters
}

// function is a name without its last subtest or its parameters.
func function(name string) string {
	if before, _, hasParameters := strings.Cut(name, "["); hasParameters {
		return before
	}
	if at := strings.LastIndexByte(name, '/'); at > 0 && strings.HasPrefix(name, "Test") {
		return name[:at]
	}
	return name
}
