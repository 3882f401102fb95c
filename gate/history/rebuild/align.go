package rebuild

// An alignment gives each line of one text the index of the same line in
// another, or unmatched. The indexes rise.
type alignment []int

const unmatched = -1

// inverse aligns the other text, which has size lines, with the first.
func (a alignment) inverse(size int) alignment {
	other := unaligned(size)
	for i, j := range a {
		if j != unmatched {
			other[j] = i
		}
	}
	return other
}

func unaligned(size int) alignment {
	a := make(alignment, size)
	for i := range a {
		a[i] = unmatched
	}
	return a
}

// maxSteps bounds the work of one alignment. Past it, lines stay unmatched.
// A count, unlike a timeout, gives the same answer on every machine.
const maxSteps = 20_000_000

// An aligner matches the rarest lines first, like the histogram diff that git merges with.
type aligner struct {
	a, b   []line
	result alignment
	steps  int
	places [][]int // where each line is in the part of a that is being searched
}

// A span is the lines from start up to end.
type span struct{ start, end int }

func (s span) size() int { return s.end - s.start }

// align takes texts whose lines are all below kinds.
func align(a, b []line, kinds int) alignment {
	al := aligner{a: a, b: b, result: unaligned(len(a)), places: make([][]int, kinds)}
	al.match(span{0, len(a)}, span{0, len(b)})
	return al.result
}

func (al *aligner) match(inA, inB span) {
	for inA.size() > 0 && inB.size() > 0 && al.steps < maxSteps {
		runA, runB := al.bestRun(inA, inB)
		if runA.size() == 0 {
			return
		}
		for n := range runA.size() {
			al.result[runA.start+n] = runB.start + n
		}
		al.match(span{inA.start, runA.start}, span{inB.start, runB.start})
		inA.start, inB.start = runA.end, runB.end
	}
}

// bestRun finds a run of lines that both spans have, favouring long runs and rare lines.
func (al *aligner) bestRun(inA, inB span) (bestA, bestB span) {
	for i := inA.start; i < inA.end; i++ {
		al.places[al.a[i]] = append(al.places[al.a[i]], i)
	}
	al.steps += inA.size() + inB.size()
	fewest := inA.size() + 1
	for j := inB.start; j < inB.end && al.steps < maxSteps; {
		next, places, reached := j+1, al.places[al.b[j]], 0
		if len(places) > fewest {
			places = nil
		}
		for _, i := range places {
			al.steps++
			if i < reached {
				continue
			}
			runA, runB := al.runAround(i, j, inA, inB)
			if repeats := al.fewestRepeats(runA); runA.size() > bestA.size() || repeats < fewest {
				bestA, bestB, fewest = runA, runB, repeats
			}
			al.steps += runA.size()
			reached, next = runA.end, max(next, runB.end)
		}
		j = next
	}
	for _, l := range al.a[inA.start:inA.end] {
		al.places[l] = al.places[l][:0]
	}
	return bestA, bestB
}

// runAround widens a match of a[i] with b[j] as far as the spans allow.
func (al *aligner) runAround(i, j int, inA, inB span) (a, b span) {
	before := sharedSuffix(al.a[inA.start:i], al.b[inB.start:j])
	after := sharedPrefix(al.a[i:inA.end], al.b[j:inB.end])
	return span{i - before, i + after}, span{j - before, j + after}
}

func (al *aligner) fewestRepeats(run span) int {
	fewest := len(al.a)
	for _, l := range al.a[run.start:run.end] {
		fewest = min(fewest, len(al.places[l]))
	}
	return fewest
}

func sharedPrefix(a, b []line) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func sharedSuffix(a, b []line) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
