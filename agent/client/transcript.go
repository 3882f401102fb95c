package client

import (
	"errors"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"rein/internal/tokens"
)

// Transcripts says where a client logs its sessions as JSON Lines, and how to count their tokens.
type Transcripts struct {
	Folders []string // in its home
	// Marks are short texts, of which each row that matters has one. They spare parsing the tool
	// results that most bytes belong to. Inside a JSON string a quote is escaped, so a mark with a
	// quote matches only the end of a name or a value. It is found fastest if it starts with a rare byte.
	Marks []string
	// Needs reports whether a line of that type of row matters, so that it is damage if it cannot be read.
	Needs func(rowType string, line []byte) bool
	// Reader returns one for the file of that name.
	Reader func(name string) RowReader
}

// A RowReader reads a transcript's lines in turn. It returns the zero Row for another client's.
type RowReader func(line []byte) (Row, error)

// A Row is what one line of a transcript tells.
type Row struct {
	// Understood is set for a row of this client's that matters.
	Understood           bool
	Session, Dir, Branch string

	// IsResponse is set if it holds the tokens of one of the model's responses. Several rows may have its ID.
	IsResponse bool
	ID         string
	// Instance tells apart the responses to which a relay has given one ID. It is the same in each of a response's rows.
	Instance string
	Replaces string // the ID under which other rows tell of the same response
	Time     time.Time
	Model    string
	Subagent bool
	Usage    tokens.Usage
	// Context is the most that the model read at once, where Usage sums up several passes.
	Context int64
	// Aides are the calls that the provider made for the response, which Usage leaves out.
	Aides []Aide
}

// An Aide is a call of a model within another's response, such as an advisor's.
type Aide struct {
	Model string
	Usage tokens.Usage
}

// ErrCount is a number of tokens that cannot be right.
var ErrCount = errors.New("a token count is null, negative, too large or not an integer")

// A Count is a number of tokens. Unlike an int64 it refuses null.
type Count int64

// UnmarshalJSON implements json.Unmarshaler.
func (c *Count) UnmarshalJSON(data []byte) error {
	n, err := strconv.ParseInt(string(data), 10, 64)
	if err != nil || n < 0 {
		return ErrCount
	}
	*c = Count(n)
	return nil
}

// DecodeRow is Decode for a line of a transcript, which may repeat a name.
func DecodeRow[T any](line []byte, into *T) error {
	return json.Unmarshal(line, into, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
