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
	"unique"

	"rein/agent/client"
	"rein/agent/client/all"
	"rein/internal/tokens"

	"github.com/go-json-experiment/json"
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
	errCR        = errors.New("the file ends its lines with CR alone; use LF")
	errElsewhere = errors.New("the session ran in another project")
)

// A clientFile is the state of reading one transcript or rollout.
type clientFile struct {
	name   string
	line   int
	found  *tally
	dir    string // the first that it names
	wanted func(dir string) bool
	taken  bool
	from   *origin
	// readers has one for each client. The one that last understood a row comes first.
	readers []clientReader
}

type clientReader struct {
	*client.Description
	read client.RowReader
}

// readClient reads a file, unless the first folder that it names is not wanted.
func readClient(name string, r io.Reader, wanted func(dir string) bool, found *tally) {
	f := clientFile{name: name, found: found, wanted: wanted, from: &origin{}}
	for _, c := range all.WithTranscripts() {
		f.readers = append(f.readers, clientReader{c, c.Transcripts.Reader(name)})
	}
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

// matters spares parsing a row that cannot hold what is counted.
func (r clientReader) matters(line []byte) bool {
	return slices.ContainsFunc(r.Transcripts.Marks, func(mark string) bool { return bytes.Contains(line, []byte(mark)) })
}

func (f *clientFile) read(line []byte) error {
	line = bytes.TrimSpace(line)
	if len(line) == 0 {
		return nil
	}
	if line[0] != '{' || line[len(line)-1] != '}' {
		return errNotObject
	}
	for i, reader := range f.readers {
		if f.dir != "" && !reader.matters(line) {
			continue
		}
		row, err := reader.read(line)
		if err != nil {
			err = reader.damageIn(line, err)
		}
		if err != nil {
			return err
		}
		if row.Understood {
			f.readers[0], f.readers[i] = reader, f.readers[0]
			return f.take(reader.ID, row)
		}
	}
	return nil
}

func (f *clientFile) take(clientID string, row client.Row) error {
	f.dir = cmp.Or(f.dir, row.Dir)
	// Nothing counts for a project before the file has said where it ran.
	f.taken = f.taken || f.wanted(f.dir)
	switch {
	case !f.taken && f.dir != "":
		return errElsewhere
	case !f.taken || !row.IsResponse:
		return nil
	}
	if row.Replaces != "" {
		f.found.drop(row.Replaces)
	}
	agent := Agent(clientID)
	if row.Subagent {
		agent = Agent(unique.Make(clientID + "-subagent").Value())
	}
	return f.add(agent, row)
}

// damageIn says why a line did not decode. A row that the client does not need may have any shape.
func (r clientReader) damageIn(line []byte, err error) error {
	var row struct {
		Type string `json:"type"`
	}
	unfit, isJSON := errors.AsType[*json.SemanticError](err)
	switch {
	case bytes.Contains(line, []byte("}\r{")):
		return errCR
	case !isJSON || client.DecodeRow(line, &row) != nil:
		return errNotObject
	case !r.Transcripts.Needs(row.Type, line):
		return nil
	case errors.Is(err, client.ErrCount):
		return client.ErrCount
	case unfit.JSONPointer == "/timestamp":
		return errors.New("its timestamp is not in the form 2026-03-31T12:00:00Z")
	default:
		return fmt.Errorf("its field %s has the wrong type", unfit.JSONPointer)
	}
}

// add counts a row's response and its aides. One without an id can only be told apart by its place.
func (f *clientFile) add(agent Agent, row client.Row) error {
	if !inRange(row.Usage) || slices.ContainsFunc(row.Aides, func(a client.Aide) bool { return !inRange(a.Usage) }) {
		return client.ErrCount
	}
	if from := (origin{row.Session, cmp.Or(row.Dir, f.dir), row.Branch}); *f.from != from {
		f.from = new(from)
	}
	id := row.ID
	if id == "" {
		id = f.name + ":" + strconv.Itoa(f.line)
	}
	response := func(model string, used tokens.Usage, context int64) Response {
		return Response{row.Time, unique.Make(modelName(model)).Value(), agent, "", used, context, f.from}
	}
	context := row.Usage.Prompt()
	if row.Context > 0 {
		context = min(row.Context, MaxCount)
	}
	f.found.add(id, row.Instance, response(row.Model, row.Usage, context))
	for i, aide := range row.Aides {
		f.found.add(id+" aide "+strconv.Itoa(i), row.Instance, response(aide.Model, aide.Usage, aide.Usage.Prompt()))
	}
	return nil
}

func inRange(u tokens.Usage) bool {
	return min(u.Input, u.CacheRead, u.CacheWrite, u.Output) >= 0 && max(u.Input, u.CacheRead, u.CacheWrite, u.Output) <= MaxCount
}
