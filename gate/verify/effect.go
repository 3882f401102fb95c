package verify

import (
	"maps"
	"slices"
	"strings"
)

// An effect is what a change does, in a form that a clean replay keeps: the items
// that it brings into its files, and those that it takes out. An item of a text is a
// line together with the line before it. Any other file is one item, as is a mode.
type effect map[string]direction

type direction int8

const (
	forwards  direction = 1
	backwards direction = -1
)

type fileEffect struct {
	items  effect
	isText bool
}

// effectOf adds up the files' effects, so that moving a file has none. allText says
// that every file could be read.
func (v *Verifier) effectOf(files []File) (total effect, allText bool, err error) {
	unread := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return v.effects[f].items != nil })
	err = v.history.Texts(unread, func(i int, before, after []byte, isText bool) {
		v.effects[unread[i]] = fileEffect{effectOfFile(unread[i], before, after, isText), isText}
	})
	total, allText = effect{}, true
	for _, f := range files {
		allText = allText && v.effects[f].isText
		for item, way := range v.effects[f].items {
			if total[item] == -way {
				delete(total, item)
			} else {
				total[item] = way
			}
		}
	}
	return total, allText, err
}

func effectOfFile(f File, before, after []byte, isText bool) effect {
	items := effect{}
	// No text has a NUL in it, so these names cannot clash with a line.
	replace := func(kind, old, updated string) {
		for name, way := range map[string]direction{old: backwards, updated: forwards} {
			if name != "" && old != updated {
				items[kind+"\x00"+name] = way
			}
		}
	}
	if isText {
		old, updated := linePairs(before), linePairs(after)
		addMissing(items, updated, old, forwards)
		addMissing(items, old, updated, backwards)
	} else {
		replace("content", string(f.Old.ID()), string(f.New.ID()))
	}
	if len(items) == 0 {
		replace(f.Path, string(f.Old), string(f.New))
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

func addMissing(to effect, these, from map[string]bool, way direction) {
	for item := range these {
		if !from[item] {
			// A copy lets the text itself be freed.
			to[strings.Clone(item)] = way
		}
	}
}

func (e effect) keepThoseOf(other effect) {
	maps.DeleteFunc(e, func(item string, way direction) bool { return other[item] != way })
}
