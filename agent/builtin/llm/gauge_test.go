package llm

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"
)

// A counter is a server that only counts. It drops the oldest messages, and cuts the last, to fit its window.
type counter struct {
	tenths   int // of a token, for each word
	window   int
	cutTo    int
	excess   Excess
	report   func(read int) int // nil is the truth
	whole    bool               // whether the last request fitted
	requests int
}

func (c *counter) Send(_ context.Context, r Request, _ func(Progress)) (Reply, error) {
	size := func(m Message) int { return 5 + len(strings.Fields(m.Text))*c.tenths/10 }
	read := 200 * len(r.Tools)
	for _, m := range r.Messages {
		read += size(m)
	}
	c.whole = read <= c.window
	c.requests++
	for _, m := range r.Messages[:len(r.Messages)-1] {
		if read > c.window {
			read -= size(m)
		}
	}
	if read > c.window {
		read = c.cutTo
	}
	if c.report != nil {
		read = c.report(read)
	}
	reply := Reply{Excess: c.excess}
	reply.Usage.Input = int64(read)
	return reply, nil
}

// review plays a conversation whose messages have so many words. It returns whether the last request fitted, and the gauge's word.
func (c *counter) review(t *testing.T, words ...int) (whole bool, err error) {
	var g Gauge
	r := task()
	r.Messages = nil
	for i, n := range words {
		r.Messages = append(r.Messages, Message{Role: Result, Text: strings.Repeat("word ", n)})
		r.Messages[0].Role = User
		reply, _ := c.Send(t.Context(), r, nil)
		whole = c.whole
		if err = g.Check(t.Context(), c, r, reply); err == nil && i == len(words)-1 {
			err = g.Confirm(t.Context(), c, r, reply)
		}
		if err != nil {
			break
		}
	}
	return whole, err
}

func TestAReviewPassesExactlyIfItsChangeWasRead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	passes := map[bool]int{}
	for range 1000 {
		c := &counter{tenths: 10 + random.IntN(30), window: []int{2048, 4096, 6000, 16384}[random.IntN(4)]}
		if random.IntN(2) == 0 { // Ollama, which names itself, may have any window and any text
			c.excess, c.window, c.tenths = DropsExcess, 512+random.IntN(9000), 5+random.IntN(60)
		}
		c.cutTo = []int{c.window, c.window/2 + 3}[random.IntN(2)]
		words := []int{500 + random.IntN(c.window/3)}
		for range random.IntN(4) {
			words = append(words, random.IntN(c.window/5))
		}
		whole, err := c.review(t, words...)
		passes[whole]++
		if (err == nil) == whole {
			continue
		}
		// A window that is full to its last few tokens has no room for an answer either.
		if c.window -= unchanged; err == nil || !whole {
			t.Errorf("%+v passed with %v words", c, words)
		} else if roomy, _ := c.review(t, words...); roomy {
			t.Errorf("%+v blocked %v words: %v", c, words, err)
		}
	}
	if passes[true] < 200 || passes[false] < 200 {
		t.Errorf("the cases are lopsided: %v", passes)
	}
}

func TestCountsThatProveNothingBlockNothing(t *testing.T) {
	last := 0
	for name, report := range map[string]func(int) int{
		"none":          func(int) int { return 0 },
		"made up":       func(int) int { return 10 },
		"always alike":  func(int) int { return 4096 },
		"low":           func(read int) int { return read / 2 },
		"uncached only": func(read int) int { fresh := max(read-last, 1); last = read; return fresh },
	} {
		c := &counter{tenths: 12, window: 1 << 20, report: report}
		if _, err := c.review(t, 3000, 2000, 50, 2000); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAFixedCountBelowTheChangeBlocks(t *testing.T) {
	c := &counter{tenths: 12, window: 1 << 20, report: func(int) int { return 4096 }}
	_, err := c.review(t, 20000)
	wantFault(t, err, Overflow, "read only 4096 tokens")
	wantFault(t, err, Overflow, "OLLAMA_CONTEXT_LENGTH=65536")
}

func TestNoDoubtCostsNoRequest(t *testing.T) {
	for excess, words := range map[Excess][]int{"": {3100, 200, 200}, RefusesExcess: {900, 9000, 9000}} {
		c := &counter{tenths: 13, window: 1 << 20, excess: excess}
		if _, err := c.review(t, words...); err != nil || c.requests != len(words) {
			t.Errorf("%q: %v, in %d requests", excess, err, c.requests)
		}
	}
}

func TestFewestTokens(t *testing.T) {
	for text, want := range map[string]int64{
		"if err != nil {":                3,
		strings.Repeat("=-  \t\n", 1000): 0,
		"1234567":                        3,
		"проверка кода":                  2,
		"代码审查":                           2,
		"a1b2":                           4,
	} {
		if got := fewestTokens(text); got != want {
			t.Errorf("%.20q has %d, want %d", text, got, want)
		}
	}
}
