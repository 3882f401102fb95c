package usage

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"
	"unique"

	"rein/internal/tokens"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits. A line past one is damaged.
const (
	MaxLine  = 64 << 20
	MaxCount = 1_000_000_000 // tokens of one kind in one response
)

var (
	errTooLong   = errors.New("it is longer than the limit of 64 MiB")
	errNotObject = errors.New("it is not a whole JSON object")
	errCount     = errors.New("a token count is null, negative, too large or not an integer")
	errCR        = errors.New("the file ends its lines with CR alone; use LF")
	errElsewhere = errors.New("the session ran in another project")
)

// A count is a number of tokens. Unlike an int64 it refuses null.
type count int64

func (c *count) UnmarshalJSON(data []byte) error {
	n, err := strconv.ParseInt(string(data), 10, 64)
	if err != nil || n < 0 {
		return errCount
	}
	*c = count(n)
	return nil
}

// A row is a line of a transcript or a rollout. Their types of row have no name in common.
type row struct {
	Type string    `json:"type"`
	Time time.Time `json:"timestamp"`
	claudeRow
	Payload codexPayload `json:"payload"`
}

// A clientFile is the state of reading one transcript or rollout.
type clientFile struct {
	name   string
	line   int
	found  *tally
	dir    string // the first that it names
	wanted func(dir string) bool
	taken  bool
	from   *origin
	codexState
}

// readClient reads a file, unless the first folder that it names is not wanted.
func readClient(name string, r io.Reader, wanted func(dir string) bool, found *tally) {
	f := clientFile{name: name, found: found, wanted: wanted, from: &origin{}}
	damage := Damage{File: name}
	in := bufio.NewReaderSize(transform.NewReader(bufio.NewReaderSize(r, 64<<10), unicode.BOMOverride(transform.Nop)), 64<<10)
	var long []byte
	for {
		f.line++
		line, err := readLine(in, &long)
		if err == nil {
			err = f.read(line)
		} else if !errors.Is(err, errTooLong) {
			if !errors.Is(err, io.EOF) {
				damage.add(f.line, err)
			}
			if f.taken || wanted("") {
				found.report(damage)
			}
			return
		}
		if errors.Is(err, errElsewhere) {
			return
		} else if err != nil {
			damage.add(f.line, err)
		}
	}
}

// readLine returns the next line, which is valid until the next call.
func readLine(in *bufio.Reader, long *[]byte) ([]byte, error) {
	line, err := in.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		*long = append((*long)[:0], line...)
		for errors.Is(err, bufio.ErrBufferFull) {
			if line, err = in.ReadSlice('\n'); len(*long) <= MaxLine {
				*long = append(*long, line...)
			}
		}
		if line = *long; len(line) > MaxLine {
			return nil, errTooLong
		}
	}
	if len(line) > 0 && errors.Is(err, io.EOF) {
		err = nil
	}
	return line, err
}

// matters spares parsing the tool results that most bytes belong to. Inside a JSON
// string a quote is escaped, so these match only the ends of names and values.
// Each starts with a byte that is rare in text, which makes the search faster.
func matters(line []byte) bool {
	return slices.ContainsFunc([]string{`_tokens"`, `:"assistant"`, `_context"`, `_meta"`}, func(word string) bool {
		return bytes.Contains(line, []byte(word))
	})
}

func decode[T any](line []byte, value *T) error {
	return json.Unmarshal(line, value, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

func (f *clientFile) read(line []byte) error {
	switch line = bytes.TrimSpace(line); {
	case len(line) == 0:
		return nil
	case line[0] != '{' || line[len(line)-1] != '}':
		return errNotObject
	case f.dir != "" && !matters(line):
		return nil
	}
	var r row
	if err := decode(line, &r); err != nil {
		return damageIn(line, err)
	}
	if f.dir == "" {
		f.dir = cmp.Or(r.Dir, r.Payload.Dir)
	}
	// Nothing counts for a project before the file has said where it ran.
	if !f.taken {
		if f.taken = f.wanted(f.dir); !f.taken && f.dir != "" {
			return errElsewhere
		} else if !f.taken {
			return nil
		}
	}
	if r.Type == "assistant" {
		return f.claude(&r)
	}
	return f.codex(&r)
}

// damageIn says why a line did not decode. A row of another type may have any shape.
func damageIn(line []byte, err error) error {
	var r struct {
		Type    string         `json:"type"`
		Payload jsontext.Value `json:"payload"`
	}
	unfit, isJSON := errors.AsType[*json.SemanticError](err)
	if bytes.Contains(line, []byte("}\r{")) {
		return errCR
	} else if !isJSON || decode(line, &r) != nil {
		return errNotObject
	}
	counts := r.Type == "event_msg" && bytes.Contains(r.Payload, []byte(`"token_count"`))
	switch {
	case !counts && !slices.Contains([]string{"assistant", "token_usage_record", "session_meta", "turn_context"}, r.Type):
		return nil
	case errors.Is(err, errCount):
		return errCount
	case unfit.JSONPointer == "/timestamp":
		return errors.New("its timestamp is not in the form 2026-03-31T12:00:00Z")
	default:
		return fmt.Errorf("its field %s has the wrong type", unfit.JSONPointer)
	}
}

// add counts a response. One without an id can only be told apart by its place.
func (f *clientFile) add(id string, r Response, from origin) error {
	if !inRange(r.Usage) {
		return errCount
	}
	if *f.from != from {
		f.from = new(from)
	}
	if id == "" {
		id = f.name + ":" + strconv.Itoa(f.line)
	}
	r.Model, r.origin = unique.Make(modelName(r.Model)).Value(), f.from
	f.found.add(id, r)
	return nil
}

func inRange(u tokens.Usage) bool {
	return min(u.Input, u.CacheRead, u.CacheWrite, u.Output) >= 0 && max(u.Input, u.CacheRead, u.CacheWrite, u.Output) <= MaxCount
}
