// Package modeltest plays seeded histories of a team against rein, and holds every verdict
// against an oracle that knows who wrote, saw and approved what, and nothing of trees or records.
//
//	facts_test.go    what a game is made of, and settings_test.go the policies that a team may have
//	game_test.go     one game, and moves*_test.go what its people do
//	oracle*_test.go  what the rules say of it, and checks_test.go the comparison
//	tally*_test.go   how often the rarer cases occur
//	memory*_test.go  the backend that asks the verifier alone
//	git*_test.go     the backend that asks the gate, in real repositories
//
// A failure prints its seed and its story. To play more games, or that one alone:
//
//	go test ./gate/modeltest -run InMemory -first 12345 -games 1
package modeltest

import (
	"cmp"
	"flag"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"rein/internal/testenv"
)

var (
	firstSeed  = flag.Uint64("first", 1, "the first game's seed")
	gameCount  = flag.Uint64("games", 0, "how many games to play, in place of the usual number")
	maxFaults  = flag.Int("faults", 1, "how many faults to report before stopping")
	playsPlain = flag.Bool("plain", false, "give no team owner rules, a bot or overrides")
	shortens   = flag.Bool("shorten", true, "leave out of a failing game in memory the turns that its fault can do without")
)

// playAll plays the games on all cores. It returns their tally, or nil unless it was all the usual games that passed.
// Only the integration run plays enough of them to reach every case.
func playAll(t *testing.T, usual int, play func(*game, uint64) (report string)) tally {
	var lock sync.Mutex
	next, end := *firstSeed, *firstSeed+cmp.Or(*gameCount, uint64(usual))
	total, faults := tally{}, 0
	take := func() (seed uint64, ok bool) {
		lock.Lock()
		defer lock.Unlock()
		next++
		return next - 1, next <= end && faults < *maxFaults
	}
	var players sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		players.Go(func() {
			for seed, ok := take(); ok; seed, ok = take() {
				g := newGame(seed)
				report := play(g, seed)
				lock.Lock()
				if report != "" {
					faults++
					t.Errorf("seed %d: %s", seed, report)
				}
				total["game"]++
				for what, count := range g.tally {
					total[what] += count
				}
				lock.Unlock()
			}
		})
	}
	players.Wait()
	for _, what := range slices.Sorted(maps.Keys(total)) {
		t.Logf("%7d %s", total[what], what)
	}
	if faults > 0 || *gameCount != 0 || !testenv.Integration {
		return nil
	}
	return total
}

func TestTeamsInMemory(t *testing.T) {
	total := playAll(t, testenv.Size(400, 2000), func(g *game, seed uint64) string {
		s := newScript(seed)
		return shorten(s, g.play(newInMemory(g), s))
	})
	requireVariety(t, total, 20)
	requireOwners(t, total)
	requireOpinions(t, total, 8)
}

func TestTeamsOnGit(t *testing.T) {
	total := playAll(t, testenv.Size(1, 57), func(g *game, seed uint64) string {
		return g.play(newOnGit(t, g, seed), newScript(seed))
	})
	requireVariety(t, total, 1, "damage to the index", "approval with a wrong signature", "override that the desk refuses")
	requireOpinions(t, total, 12) // a broken record leaves more room
}

// shorten leaves out each turn that a fault of the same kind can do without.
func shorten(s script, report string) string {
	kindOf := func(report string) string {
		headline, _, _ := strings.Cut(report, "\n")
		return regexp.MustCompile(`[0-9]+|\[.*`).ReplaceAllString(headline, "")
	}
	for i := len(s.turns) - 1; *shortens && i >= 0 && report != ""; i-- {
		g, shorter := newGame(s.seed), script{s.seed, slices.Delete(slices.Clone(s.turns), i, i+1)}
		if again := g.play(newInMemory(g), shorter); kindOf(again) == kindOf(report) {
			s, report, i = shorter, again, len(shorter.turns)
		}
	}
	return report
}

// requireVariety keeps the test from going hollow: the games must reach every kind of
// move and outcome so many times.
func requireVariety(t *testing.T, total tally, times int, wanted ...string) {
	if total == nil {
		return
	}
	wanted = append(wanted,
		"commit", "further commit", "commit on another topic", "commit by someone else", "amend",
		"commit of passing content", "commit that removes a topic's own content", "author under another address",
		"rename", "rename into the sensitive folder", "removal from the list", "revert of a removal from the list",
		"revert", "reverted change again", "backport", "promotion", "release branch", "rebase of a topic", "merge into a topic",
		string(uncommitted), string(byModel), string(commitRecord), string(rejection), "lifting of a rejection",
		"approval of a range", "approval of one commit", "approval by the outsider", "approval by someone removed",
		"approval by an author", "approval after the landing", "landing of a part", "edit slipped in", "forced landing",
		"landing by "+byOverwriting, "sensitive landing, passed=true", "sensitive landing, passed=false", "part of history",
		string(byBot), string(override), string(automaticOverride), string(silentOverride),
		"change of the rules", "rule that can never be met")
	for _, way := range []string{byFastForward, byMerge, byRebase, bySquash, byReviewersSquash, byMergeIntoTopic} {
		wanted = append(wanted, "landing by "+way+", passed=true", "landing by "+way+", passed=false")
	}
	for _, what := range []string{"rule of 1", "rule of 2", "bot", "override"} {
		wanted = append(wanted, what+", passed=true", what+", passed=false")
	}
	for _, s := range []state{approved, carried, inRange, late, botsOwn, overridden, merged, rejected, unreviewed} {
		wanted = append(wanted, "state "+string(s))
	}
	for _, what := range questions {
		wanted = append(wanted, what+" "+yes.String(), what+" "+no.String())
	}
	requireEach(t, total, times, wanted)
}

// requireOwners asks for the rarer cases of rules, the bot and overrides, which take many games.
func requireOwners(t *testing.T, total tally) {
	if total == nil {
		return
	}
	wanted := []string{"override after the landing", "bot outside its paths, passed=false", "override by someone not named, passed=false"}
	for _, what := range []string{
		"rule with an author among too few owners", "rule on passing content", "rule that has changed",
		"bot on a moved base", "override on a moved base",
	} {
		wanted = append(wanted, what+", passed=true", what+", passed=false")
	}
	for _, what := range []string{"on the policy", "against a rejection", "for another branch", "used again"} {
		wanted = append(wanted, "bot "+what+", passed=false", "override "+what+", passed=false")
	}
	requireEach(t, total, 3, wanted)
}

func requireEach(t *testing.T, total tally, times int, wanted []string) {
	for _, what := range wanted {
		if total[what] < times {
			t.Errorf("the games reached %q %d times, want at least %d", what, total[what], times)
		}
	}
}

var questions = []string{"landing", "tag", "new branch"}

// requireOpinions limits the share of the verdicts on which the oracle allows either answer.
func requireOpinions(t *testing.T, total tally, percent int) {
	var either, all int
	for _, what := range questions {
		either += total[what+" "+maybe.String()]
		all += total[what+" "+maybe.String()] + total[what+" "+yes.String()] + total[what+" "+no.String()]
	}
	if either*100 > all*percent {
		t.Errorf("the oracle allowed either verdict in %d of %d cases, want at most %d%%", either, all, percent)
	}
}
