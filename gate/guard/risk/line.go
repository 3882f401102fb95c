package risk

import (
	"strconv"
	"strings"
	"time"
)

// A step's line is a mark, its time, and a field after each tab: one letter, then the
// value. A list repeats its letter. Hundreds of lines are read for one tool call, and
// as JSON they would take as long as all the rest of it.
const (
	lineMark = "@"
	letters  = "srwhodtnaicRTPLI"
)

// field returns where a letter's value is kept.
func (s *Step) field(letter byte) (list *[]string, text *string, flag *bool, number *int) {
	switch letter {
	case 's':
		list = &s.Secrets
	case 'r':
		list = &s.Reads
	case 'w':
		list = &s.Writes
	case 'h':
		list = &s.Hosts
	case 'o':
		list = &s.Sent
	case 'd':
		list = &s.Deletes
	case 't':
		text = &s.Task
	case 'n':
		text = &s.Denied
	case 'a':
		text = &s.Asked
	case 'i':
		text = &s.Call
	case 'c':
		text = &s.Cleared
	case 'R':
		flag = &s.Reveals
	case 'T':
		flag = &s.Typed
	case 'P':
		flag = &s.Packs
	case 'L':
		number = &s.Loss
	case 'I':
		number = &s.Inside
	}
	return list, text, flag, number
}

const strayLetter = 'x' // its value is the weight, a space and the path

func (s *Step) line() []byte {
	if s.IsZero() && s.Denied+s.Asked+s.Cleared == "" {
		return []byte("\n")
	}
	line := strconv.AppendInt([]byte(lineMark), s.Time.UnixNano(), 10)
	add := func(letter byte, value string) {
		if strings.ContainsAny(value, "\t\n\"") {
			value = strconv.Quote(value)
		}
		line = append(append(line, '\t', letter), value...)
	}
	for _, letter := range []byte(letters) {
		switch list, text, flag, number := s.field(letter); {
		case list != nil:
			for _, item := range *list {
				add(letter, item)
			}
		case text != nil && *text != "":
			add(letter, *text)
		case flag != nil && *flag:
			add(letter, "")
		case number != nil && *number != 0:
			add(letter, strconv.Itoa(*number))
		}
	}
	for _, stray := range s.Strays {
		add(strayLetter, strconv.Itoa(stray.Weight)+" "+stray.Path)
	}
	return append(line, '\n')
}

// parseLine returns nil for what is not a whole line with a step in it.
func parseLine(line string) *Step {
	line, whole := strings.CutSuffix(line, "\n")
	line, marked := strings.CutPrefix(line, lineMark)
	if !whole || !marked {
		return nil
	}
	when, fields, _ := strings.Cut(line, "\t")
	nanoseconds, err := strconv.ParseInt(when, 10, 64)
	if err != nil {
		return nil
	}
	s := &Step{Time: time.Unix(0, nanoseconds)}
	for field := range strings.SplitSeq(fields, "\t") {
		if field == "" {
			return nil
		}
		value := field[1:]
		if strings.HasPrefix(value, `"`) {
			value, err = strconv.Unquote(value)
		}
		switch list, text, flag, number := s.field(field[0]); {
		case err != nil:
		case list != nil:
			*list = append(*list, value)
		case text != nil:
			*text = value
		case flag != nil:
			*flag = true
		case number != nil:
			*number, err = strconv.Atoi(value)
		case field[0] == strayLetter:
			var stray Stray
			value, stray.Path, _ = strings.Cut(value, " ")
			stray.Weight, err = strconv.Atoi(value)
			s.Strays = append(s.Strays, stray)
		}
		if err != nil {
			return nil
		}
	}
	return s
}
