package llm

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Limits on a reply. The longest that any model writes is about 2 MiB of text, in 120 MiB of events.
const (
	maxLine   = 16 << 20 // also an event, or a reply that is not streamed
	maxReply  = 16 << 20 // text, reasoning and calls
	maxParts  = 4096
	maxStream = 512 << 20
)

// A streamError is a constant, so it costs nothing when the program starts.
type streamError string

func (e streamError) Error() string { return string(e) }

const (
	errCut      streamError = "it ended early"
	errEmpty    streamError = "it was empty"
	errSilent   streamError = "the server is silent"
	errTooLarge streamError = "the limits are 16 MiB for a line or a message, 4096 parts, and 512 MiB for a stream"
)

// A parser builds a draft from one API's JSON.
type parser interface {
	// event takes one event's data, and reports whether it was the last.
	event(data []byte) (last bool, err error)
	// whole takes a reply that was not streamed.
	whole(data []byte) error
	// end reports whether the draft is a whole reply.
	end() error
}

// read fills the draft from a response's body: server-sent events, or plain JSON.
func read(body io.Reader, a api, d *draft) error {
	var p parser
	switch a {
	case chatAPI:
		p = &chatParser{draft: d}
	case responsesAPI:
		p = &responsesParser{draft: d}
	case messagesAPI:
		p = &messagesParser{draft: d}
	}
	limited := &io.LimitedReader{R: body, N: maxStream}
	in := bufio.NewReader(limited)
	first, _, err := in.ReadRune()
	for err == nil && (first <= ' ' || first == '\uFEFF') {
		first, _, err = in.ReadRune()
	}
	switch _ = in.UnreadRune(); {
	case errors.Is(err, io.EOF):
		err = errCut
	case err != nil:
	case first == '{':
		err = readWhole(in, p)
	default:
		err = readEvents(in, p, d)
	}
	if limited.N == 0 || d.tooLarge() {
		return errTooLarge
	}
	if err != nil {
		return err
	}
	return p.end()
}

func readWhole(in io.Reader, p parser) error {
	data, err := io.ReadAll(io.LimitReader(in, maxLine+1))
	if err != nil {
		return err
	}
	if len(data) > maxLine {
		return errTooLarge
	}
	return p.whole(data)
}

func readEvents(in io.Reader, p parser, d *draft) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxLine)
	var data []byte
	for more := true; more; {
		more = lines.Scan()
		if errors.Is(lines.Err(), bufio.ErrTooLong) || len(data) > maxLine || d.tooLarge() {
			return errTooLarge
		}
		if !more && lines.Err() != nil {
			return lines.Err()
		}
		if line := lines.Bytes(); more && len(line) > 0 {
			switch field, value, _ := bytes.Cut(line, []byte(":")); string(field) {
			case "data":
				data = append(append(data, value...), '\n')
			case "error": // llama.cpp's own field
				return complaint(value)
			}
			continue
		}
		if event := bytes.TrimSpace(data); len(event) > 0 {
			if last, err := p.event(event); last || err != nil {
				return err
			}
		}
		data = data[:0]
	}
	return nil
}

func decode[T any](data []byte, into *T) error {
	return json.Unmarshal(data, into, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// encode writes U+FFFD for each byte that is not UTF-8.
func encode[T any](request *T) ([]byte, error) {
	return json.Marshal(request, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

func present(v jsontext.Value) bool { return len(v) > 0 && v.Kind() != 'n' }

// object returns the text if it is a JSON object, or else an empty one, since
// servers refuse a history that holds broken arguments.
func object(text string) jsontext.Value {
	if v := jsontext.Value(text); v.Kind() == '{' && v.IsValid(jsontext.AllowDuplicateNames(true)) {
		return v
	}
	return jsontext.Value("{}")
}

func (t Tool) schema() jsontext.Value {
	if t.Schema == "" {
		return jsontext.Value(`{"type":"object"}`)
	}
	return jsontext.Value(t.Schema)
}
