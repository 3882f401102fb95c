package verify

import (
	"slices"
	"strings"
)

// An effect is what a change does, in a form that a clean replay keeps: the items
// that it brings into its files, and those that it takes out. The items of a text are its
// lines, and its pairs of neighbouring lines. Any other change has its two versions.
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
		old, updated := itemsOf(before), itemsOf(after)
		addMissing(items, updated, old, forwards)
		addMissing(items, old, updated, backwards)
	}
	if len(items) == 0 {
		items[string(f.Old)], items[string(f.New)] = backwards, forwards
	}
	return items
}

func itemsOf(text []byte) map[string]bool {
	items := map[string]bool{}
	if len(text) == 0 {
		return items
	}
	// No text has a NUL in it, so a line of that marks its start and its end.
	all := "\x00\n" + strings.TrimSuffix(string(text), "\n") + "\n\x00\n"
	start, middle := 0, len("\x00\n")
	for line := range strings.Lines(all[middle:]) {
		items[all[start:middle+len(line)]] = true
		if line != "\x00\n" {
			items[line] = true
		}
		start, middle = middle, middle+len(line)
	}
	return items
}

func (i item) isLine() bool { return strings.Count(i.content, "\n") == 1 }

func addMissing(to map[string]direction, these, from map[string]bool, way direction) {
	for item := range these {
		if !from[item] {
			// A copy lets the text itself be freed.
			to[strings.Clone(item)] = way
		}
	}
}

// A comparison sets what an edge would land beside what some commits did to its files.
type comparison struct {
	lands   effect
	commits []effect
}

// done returns the items of what would land that the commits have made or, backwards, undone.
func (c comparison) done(way direction) map[item]bool {
	done := map[item]bool{}
	for _, commit := range c.commits {
		for i, went := range commit {
			if c.lands[i] == went*way {
				done[i] = true
			}
		}
	}
	return done
}

// isMost means more than half. Half is what any other edit of the same lines has in
// common with a change, so that one's revert costs an approval nothing.
func (c comparison) isMost(items map[item]bool) bool { return 2*len(items) > len(c.lands) }

// bringsBack reports whether, of what one commit took out of one file, most is among the
// items and would land again. That finds a reverted change inside a much larger one.
func (c comparison) bringsBack(items map[item]bool) bool {
	for _, commit := range c.commits {
		for _, removed := range commit.removedByFile() {
			back := slices.DeleteFunc(slices.Clone(removed), func(i item) bool { return !items[i] || c.lands[i] != forwards })
			if 2*len(back) > len(removed) {
				return true
			}
		}
	}
	return false
}

// removedByFile lists the lines that an effect takes out of each file or, with none, its other items.
func (e effect) removedByFile() map[string][]item {
	removed := map[string][]item{}
	for i, way := range e {
		if way == backwards {
			removed[i.path] = append(removed[i.path], i)
		}
	}
	for path, items := range removed {
		if slices.ContainsFunc(items, item.isLine) {
			removed[path] = slices.DeleteFunc(items, func(i item) bool { return !i.isLine() })
		}
	}
	return removed
}

// isRevert reports whether one of the commits does nothing to these files but undo some of what would land.
func (c comparison) isRevert() bool {
	return slices.ContainsFunc(c.commits, func(commit effect) bool {
		for i, way := range commit {
			if c.lands[i] != -way {
				return false
			}
		}
		return len(commit) > 0
	})
}
