package llm

import "unicode"

// fewestTokens is a floor under the size of a request. It leaves out reasoning and tools, which templates treat in their own ways.
func (r Request) fewestTokens() int64 {
	n := fewestTokens(r.System)
	for _, m := range r.Messages {
		n += fewestTokens(m.Text)
		for _, c := range m.Calls {
			n += fewestTokens(c.Arguments)
		}
	}
	return n
}

// mostTokens is a ceiling over the size of messages: no token is shorter than a byte.
func mostTokens(messages []Message) int64 {
	n := 0
	for _, m := range messages {
		n += len(m.Text)
		for _, r := range m.Reasoning {
			n += len(r.Text)
		}
		for _, c := range m.Calls {
			n += len(c.Arguments)
		}
	}
	return int64(n)
}

// fewestTokens is a floor under the size of a text in any model's tokens. Tokenisers
// first split text into words and short numbers, and few tokens span two of those. Spaces and
// punctuation count for nothing, since one token can hold a long run of them.
func fewestTokens(text string) int64 {
	const (
		room   = 48        // of one token
		letter = room / 12 // an ASCII one
		digit  = room / 3
		other  = room / 8 // a letter of another alphabet
		han    = room / 2 // a character of a script without spaces
	)
	var n, left int64
	var previous rune
	for _, r := range text {
		var cost int64
		switch {
		case unicode.IsDigit(r):
			cost = digit
		case !unicode.IsLetter(r) && !unicode.IsMark(r):
			left = 0
			continue
		case r <= unicode.MaxASCII:
			cost = letter
		case r >= '\u2e80':
			cost = han
		default:
			cost = other
		}
		if cost > left || unicode.IsDigit(r) != unicode.IsDigit(previous) {
			n, left = n+1, room
		}
		left, previous = left-cost, r
	}
	return n
}
