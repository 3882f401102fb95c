package comments

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"rein/gate"
	"rein/notes"
)

// follow has the old version at hand or, if that is not known, only the anchor's digests.
func follow(t *testing.T, before, after version, line int, isKnown bool) (Spot, bool) {
	t.Helper()
	a := notes.Anchor{Path: "f", Blob: "old", Line: line, EndLine: line}
	before.describe(&a)
	pl := placer{versions: map[gate.ID]version{"new": after}, fates: map[[2]gate.ID][]fate{}}
	if isKnown {
		pl.versions["old"] = before
	}
	s, outdated, err := pl.follow(a, "f", "new")
	if err != nil {
		t.Fatal(err)
	}
	return s, outdated
}

func TestACommentStaysOnItsLineUntilThatIsGone(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		var before version
		for i := range 5 + random.IntN(40) {
			before = append(before, fmt.Sprintf("call(%d)", i))
		}
		after := slices.Clone(before)
		for n := range 1 + random.IntN(4) {
			at := random.IntN(len(after))
			taken := after[at]
			switch random.IntN(3) {
			case 0:
				after = slices.Insert(after, at, fmt.Sprintf("added(%d)", n))
			case 1:
				after = slices.Delete(after, at, at+1)
			default:
				after = slices.Delete(after, at, at+1)
				after = slices.Insert(after, random.IntN(len(after)+1), taken)
			}
		}
		line := 1 + random.IntN(len(before))
		want := slices.Index(after, before[line-1]) + 1
		for _, isKnown := range []bool{true, false} {
			if s, outdated := follow(t, before, after, line, isKnown); outdated != (want == 0) || (!outdated && s.Line != want) {
				t.Fatalf("seed %d, known %t: line %d went to %d (outdated %t), want %d", seed, isKnown, line, s.Line, outdated, want)
			}
		}
	}
}

func TestACommentDoesNotJumpToALikeLine(t *testing.T) {
	before := version{"func a() {", "open()", "return err", "}", "", "func b() {", "close()", "return err", "}", ""}
	after := slices.Delete(slices.Clone(before), 0, 5)
	for _, isKnown := range []bool{true, false} {
		if s, outdated := follow(t, before, after, 8, isKnown); outdated || s.Line != 3 {
			t.Errorf("known %t: the line that is left is at %d, outdated %t", isKnown, s.Line, outdated)
		}
		if _, outdated := follow(t, before, after, 3, isKnown); !outdated {
			t.Errorf("known %t: the line that is gone was found", isKnown)
		}
	}
}

func FuzzParseSpot(f *testing.F) {
	for _, s := range []string{"a.go", "a.go:3", "a.go:3-5", "a.go:3:14:", "a:b.go:2", ":1", "a:0", "a:1-"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		for _, r := range readingsOf(typed) {
			s, err := r.spot(typed)
			if err == nil && (s.Line < 0 || s.EndLine < s.Line || (s.Line == 0) != (s.EndLine == 0)) {
				t.Errorf("%q gave %+v", typed, s)
			}
		}
	})
}
