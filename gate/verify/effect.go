package verify

import (
	"slices"
	"strings"
)

// An effect is what a change does, in a form that a clean replay keeps: the items
// that it brings into its files, and those that it takes out. An item of a text is a
// line together with the line before it. Any other change has its two versions.
type effect map[item]direction

type item struct{ path, content string }

type direction int8

const (
	forwards  direction = 1
	backwards direction = -1
)

type fileEffect struct {
	items  map[string]direction
	isText bool
}

// effectOf adds up the files' effects. The files that move under the span count as one,
// so that moving them has no effect. allText says that every file could be read.
func (v *Verifier) effectOf(files []File, s Span) (total effect, allText bool, err error) {
	unread := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return v.effects[f].items != nil })
	err = v.history.Texts(unread, func(i int, before, after []byte, isText bool) {
		v.effects[unread[i]] = fileEffect{effectOfFile(unread[i], before, after, isText), isText}
	})
	total, allText = effect{}, true
	for _, f := range files {
		allText = allText && v.effects[f].isText
		path := f.Path
		if slices.ContainsFunc(s.moves, func(m move) bool { return slices.Contains(m.from, path) || slices.Contains(m.to, path) }) {
			path = ""
		}
		for content, way := range v.effects[f].items {
			if key := (item{path, content}); total[key] == -way {
				delete(total, key)
			} else {
				total[key] = way
			}
		}
	}
	return total, allText, err
}

func effectOfFile(f File, before, after []byte, isText bool) map[string]direction {
	items := map[string]direction{}
	if isText {
		old, updated := linePairs(before), linePairs(after)
		addMissing(items, updated, old, forwards)
		addMissing(items, old, updated, backwards)
	}
	if len(items) == 0 {
		items[string(f.Old)], items[string(f.New)] = backwards, forwards
	}
	return items
}

func linePairs(text []byte) map[string]bool {
	pairs := map[string]bool{}
	all := "\n" + string(text) + "\n\x00"
	start, middle, end := 0, 1, 1
	for line := range strings.Lines(all[1:]) {
		end += len(line)
		if len(text) > 0 {
			pairs[all[start:end]] = true
		}
		start, middle = middle, end
	}
	return pairs
}

func addMissing(to map[string]direction, these, from map[string]bool, way direction) {
	for item := range these {
		if !from[item] {
			// A copy lets the text itself be freed.
			to[strings.Clone(item)] = way
		}
	}
}
