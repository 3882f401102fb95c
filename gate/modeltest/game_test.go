package modeltest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A backend keeps a game's commits and records, and puts questions to rein.
type backend interface {
	// sign stores a review. It returns false if rein sees nothing to sign.
	sign(*review) bool
	// move makes a branch's tip known to all.
	move(*branch)
	mayLand(*landing) bool
	// refusesSettings reports whether a push to main ends in a settings error.
	refusesSettings(old, tip *commit) bool
	// mayStart judges a tag or a new protected branch.
	mayStart(ref string, at *commit) bool
	// history judges all that has landed on a branch.
	history(*branch) findings
	// parts judges some of it again, in other ways.
	parts(*branch) map[string]findings
}

type findings map[*commit]finding

type finding struct {
	state     state
	reviewers []string // their addresses
}

// A topic is work that is meant for a branch.
type topic struct {
	branch *branch
	author person
	// base is what it was started on, or last rebased onto. In a stack that is another topic's tip.
	base, tip *commit
	promotes  bool
}

func (t *topic) commits() run { return added(t.branch.tip, t.tip) }

// A game is one team's history, which its seed decides.
type game struct {
	oracle
	backend
	random *rand.Rand
	tally  tally

	root    *commit
	topics  []*topic
	ticks   int
	commits int
	values  value
	// breaksSignatures is set where the backend has real ones.
	breaksSignatures bool

	sightings map[sighting]lastSeen
	journal   []entry
}

// A tally counts the moves and verdicts of each kind.
type tally map[string]int

// A fault is a disagreement between rein and the oracle. It ends the game.
type fault string

// A script decides a game. Each turn has a seed of its own, so that others can be left out.
type script struct {
	seed  uint64
	turns []uint64
}

// hasRules says which teams start with owner rules, a bot or overrides.
func hasRules(seed uint64) bool { return seed%2 == 1 && !*playsPlain }

func newScript(seed uint64) script {
	turns := 20
	if hasRules(seed) {
		turns = 14 // each makes more records
	}
	s := script{seed: seed}
	for turn := range uint64(turns) {
		s.turns = append(s.turns, turn+1)
	}
	return s
}

func newGame(seed uint64) *game {
	g := &game{tally: tally{}, sightings: map[sighting]lastSeen{}, root: &commit{}}
	if hasRules(seed) {
		g.root.content[settingsFile] = value(1 + seed/2%(usableEditions-1))
	}
	g.branches = []*branch{{name: "main", tip: g.root}}
	return g
}

// play returns the first fault and what led to it, or "".
func (g *game) play(b backend, s script) (report string) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case fault:
			report = string(cause) + "\n" + g.story()
		default:
			panic(fmt.Sprint(cause, "\n", g.story()))
		}
	}()
	g.backend, g.random = b, rand.New(rand.NewPCG(s.seed, 0))
	g.note("start", func() string { return fmt.Sprint("edition ", g.root.content.editionNumber()) })
	if g.chance(60) {
		g.cutRelease(g.root, 0)
	}
	for _, turn := range s.turns {
		g.random = rand.New(rand.NewPCG(s.seed, turn))
		g.turn()
	}
	g.checkHistory()
	return ""
}

func (g *game) main() *branch { return g.branches[0] }

func (g *game) tick() int {
	g.ticks++
	return g.ticks
}

func (g *game) chance(percent int) bool { return g.random.IntN(100) < percent }

func pick[T any](g *game, among ...T) T { return among[g.random.IntN(len(among))] }

func (g *game) anyone() person {
	if g.hasRules() && g.chance(20) {
		return dan
	}
	return pick(g, ann, ann, bob, bob, cat, cat, eve)
}

// colleague returns one of the first three people who had no hand in the commits, if there is one.
func (g *game) colleague(commits run) person {
	others := slices.DeleteFunc([]person{ann, bob, cat}, func(p person) bool {
		return slices.ContainsFunc(commits, func(c *commit) bool { return c.author == p || c.committer == p })
	})
	if len(others) == 0 {
		return g.anyone()
	}
	return pick(g, others...)
}

// An entry is a line of the story, which is worded only if it is needed.
type entry func() string

func (g *game) note(move string, details entry) {
	g.tally[move]++
	g.journal = append(g.journal, func() string { return move + ": " + details() })
}

func (g *game) story() string {
	var b strings.Builder
	for _, line := range g.journal {
		b.WriteString("  " + line() + "\n")
	}
	return b.String()
}

func (s slot) String() string {
	switch {
	case s.isLine():
		return fmt.Sprintf("%c%d", 'A'+rune(s/linesPerFile), s%linesPerFile)
	case s.isName():
		return fmt.Sprintf("name(%c)", 'A'+rune(s-firstName))
	case s == catsLine:
		return "catRemoved"
	case s == settingsFile:
		return "settings"
	}
	return fmt.Sprint("note", int(s-firstShort))
}

func (e edit) String() string    { return fmt.Sprintf("%s:%d>%d", e.slot, e.from, e.to) }
func (c *commit) String() string { return fmt.Sprint("c", c.number) }

func (r run) spelt() string {
	var words []string
	for _, c := range r {
		words = append(words, fmt.Sprintf("%s(on %s by %s/%s %s)", c, c.parents, c.authorEmail(), c.committer, c.own))
	}
	return strings.Join(words, " ")
}
