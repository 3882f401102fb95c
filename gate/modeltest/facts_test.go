package modeltest

import "slices"

// A person is one of the four who are listed at the start, the outsider or the bot.
type person int

const (
	ann person = iota
	bob
	cat // whom the team may remove from the list
	dan
	eve // the outsider
	bot // listed with an automatic key
	people
)

func (p person) String() string { return [...]string{"ann", "bob", "cat", "dan", "eve", "bot"}[p] }

// A group is a set of people.
type group [people]bool

// A slot is one thing that can be edited without a conflict with any other: a line of a
// long file, a long file's name, a short file, cat's line in the list of signers, or the settings.
type slot int

const (
	longFiles    = 4 // the last starts in the sensitive folder
	linesPerFile = 4
	shortFiles   = 2

	firstName    slot = longFiles * linesPerFile
	firstShort        = firstName + longFiles
	catsLine          = firstShort + shortFiles
	settingsFile      = catsLine + 1
	slots             = settingsFile + 1
)

func (s slot) isLine() bool   { return s < firstName }
func (s slot) isName() bool   { return s >= firstName && s < firstShort }
func (s slot) isPolicy() bool { return s >= catsLine }

// file returns the slot that stands for the whole file: a long file's name, or the slot itself.
func (s slot) file() slot {
	if s.isLine() {
		return firstName + s/linesPerFile
	}
	return s
}

// A value is what a slot holds. All but the settings start at 0, where a short file is
// absent and cat is listed. Each new edit writes a value that no other has.
type value int16

// A content is the value of every slot.
type content [slots]value

// lists reports whether someone is listed as a person.
func (c content) lists(p person) bool {
	return p < eve && (p != cat || c[catsLine] == 0)
}

func (c content) hasPolicyOf(other content) bool { return slices.Equal(c[catsLine:], other[catsLine:]) }

// isSensitive reports whether a slot is in a sensitive file. Odd names are in the sensitive folder.
func (c content) isSensitive(s slot) bool {
	file := s.file()
	if !file.isName() {
		return file.isPolicy()
	}
	if c[file] == 0 {
		return file == firstShort-1
	}
	return c[file]%2 == 1
}

// agreesOn reports whether two contents have the same versions of the files that a change edits.
func (c content) agreesOn(files change, other content) bool {
	for s := range slots {
		if c[s] != other[s] && files.editsFile(s) {
			return false
		}
	}
	return true
}

// with applies a change. An edit that is there already is no conflict.
func (c content) with(edits change) (result content, isClean bool) {
	for _, e := range edits {
		if c[e.slot] != e.from && c[e.slot] != e.to {
			return c, false
		}
		c[e.slot] = e.to
	}
	return c, true
}

func (c content) has(e edit) bool { return c[e.slot] == e.to }

// lacks returns the edits that are not there yet.
func (c content) lacks(edits change) change {
	return edits.where(func(e edit) bool { return c[e.slot] != e.to })
}

type edit struct {
	slot     slot
	from, to value
}

// isNewText reports whether an edit is sure to write a line that its file did not start with.
func (e edit) isNewText() bool { return e.to != 0 && !e.slot.isName() && !e.slot.isPolicy() }

// A change is some edits, in the order of their slots.
type change []edit

func difference(before, after content) (edits change) {
	for s := range slots {
		if before[s] != after[s] {
			edits = append(edits, edit{s, before[s], after[s]})
		}
	}
	return edits
}

func (c change) where(test func(edit) bool) (kept change) {
	for _, e := range c {
		if test(e) {
			kept = append(kept, e)
		}
	}
	return kept
}

func (c change) reversed() (undo change) {
	for _, e := range c {
		undo = append(undo, edit{e.slot, e.to, e.from})
	}
	return undo
}

func (c change) equals(other change) bool { return slices.Equal(c, other) }

func (c change) includes(part change) bool {
	return !slices.ContainsFunc(part, func(e edit) bool { return !slices.Contains(c, e) })
}

// writes reports whether the change gives the edit's slot the edit's value.
func (c change) writes(e edit) bool {
	return slices.ContainsFunc(c, func(own edit) bool { return own.slot == e.slot && own.to == e.to })
}

func (c change) overlaps(other change) bool { return slices.ContainsFunc(other, c.writes) }

func (c change) editsSlot(s slot) bool {
	return slices.ContainsFunc(c, func(e edit) bool { return e.slot == s })
}

func (c change) editsFile(s slot) bool {
	return slices.ContainsFunc(c, func(e edit) bool { return e.slot.file() == s.file() })
}

// A commit is a step of the game. The backends give it a tree and a hash.
type commit struct {
	number            int
	parents           []*commit
	content           content
	own               change // for a merge, what it adds to the clean merge
	author, committer person
	address           address // the author's
	time              int
	subject           string // set where git would write it
	held              run
}

// An address is the way in which a commit names its author.
type address int

const (
	listedAddress  address = iota
	privateAddress         // the forge's, which holds the login
	mappedAddress          // one that .mailmap knows
	strayAddress           // nobody's, beside the author's own user.name
)

// A run is some commits, parents first.
type run []*commit

// ancestry returns all that a commit holds. The caller must not change it.
func ancestry(tip *commit) run {
	if tip.held == nil {
		for _, parent := range tip.parents {
			for _, c := range ancestry(parent) {
				if parent == tip.parents[0] || !slices.Contains(tip.held, c) {
					tip.held = append(tip.held, c)
				}
			}
		}
		tip.held = append(tip.held, tip)
	}
	return tip.held
}

// added returns what tip holds and base does not.
func added(base, tip *commit) run {
	old := ancestry(base)
	return slices.DeleteFunc(slices.Clone(ancestry(tip)), func(c *commit) bool { return slices.Contains(old, c) })
}

// holds reports whether a commit is c or one of its ancestors.
func (c *commit) holds(other *commit) bool { return slices.Contains(ancestry(c), other) }

// newest drops the commits that others among them hold.
func (r run) newest() run {
	return slices.DeleteFunc(slices.Clone(r), func(c *commit) bool {
		return slices.ContainsFunc(r, func(other *commit) bool { return other != c && other.holds(c) })
	})
}

func mergeBases(a, b *commit) run {
	return slices.DeleteFunc(slices.Clone(ancestry(a)), func(c *commit) bool { return !b.holds(c) }).newest()
}

func (r run) last() *commit { return r[len(r)-1] }

// steps leaves out the clean merges.
func (r run) steps() run {
	return slices.DeleteFunc(slices.Clone(r), func(c *commit) bool { return len(c.own) == 0 })
}

func (r run) hasMerge() bool {
	return slices.ContainsFunc(r, func(c *commit) bool { return len(c.parents) > 1 })
}

// edits returns every edit that the commits make, even if a later one undoes it.
func (r run) edits() (all change) {
	for _, c := range r {
		all = append(all, c.own...)
	}
	return all
}

// ends returns the content without the commits' edits, and with them.
func (r run) ends() (before, after content) {
	before, after = r.last().content, r.last().content
	edits := r.edits()
	for i, e := range edits {
		after[e.slot] = e.to
		first := edits[len(edits)-1-i]
		before[first.slot] = first.from
	}
	return before, after
}

// inner returns the edits whose result is in neither of two contents.
func (r run) inner(before, after content) change {
	return r.edits().where(func(e edit) bool { return e.to != before[e.slot] && e.to != after[e.slot] })
}

type reviewKind string

const (
	byHand       reviewKind = "approval"
	uncommitted  reviewKind = "approval of uncommitted work"
	byModel      reviewKind = "model's approval"
	commitRecord reviewKind = "commit record"
	rejection    reviewKind = "rejection"
	byBot        reviewKind = "bot's signature"
	override     reviewKind = "override"
	// These two count for nothing.
	automaticOverride reviewKind = "override with an automatic key"
	silentOverride    reviewKind = "override with no reason"
)

// A review is something that a person signed, and what they saw and knew at the time.
type review struct {
	kind          reviewKind
	by            person
	branch        *branch
	knew          int // how many landings the branch had
	time          int
	base          *commit // the A of A..B
	isNamed       bool    // A is the branch's name
	commits       run     // as they were then
	before, after content
	change        change
	isLate        bool    // the branch had the change already
	isBroken      bool    // ssh-keygen refuses its signature
	whole         *review // set where this is only its part about some files
}

// A branch is a protected branch. One that is cut from another shares its earlier landings.
type branch struct {
	name     string
	tip      *commit
	landings []*landing
}

// A landing is one push to a protected branch.
type landing struct {
	branch   *branch
	index    int // among the branch's landings
	time     int
	old, tip *commit
	commits  run
	passed   bool // otherwise it was forced
	// promotes is set where the commits are those of another protected branch.
	promotes bool
}
