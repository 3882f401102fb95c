package sessions

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/zstd"

	"rein/internal/redact"
)

// MaxEvent is the largest line that is written or read.
const MaxEvent = 64 << 20

var encoder = sync.OnceValue(func() *zstd.Encoder {
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(128<<10), zstd.WithLowerEncoderMem(true))
	return e
})

var decoder = sync.OnceValue(func() *zstd.Decoder {
	d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(MaxEvent))
	return d
})

// frame encodes a value as one line in one frame, with no secret in it.
func frame[T any](value T, secrets []string) ([]byte, error) {
	line, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	if len(line) >= MaxEvent {
		return nil, errors.New("the message is larger than the limit of 64 MiB")
	}
	return encoder().EncodeAll(append(redact.Bytes(line, secrets), '\n'), nil), nil
}

// frameSize measures the frame that data starts with. One that breaks off is io.ErrUnexpectedEOF.
func frameSize(data []byte) (int, error) {
	var h zstd.Header
	if err := h.Decode(data); err != nil {
		return 0, err
	}
	size := h.HeaderSize
	for last := false; !last; {
		if size+3 > len(data) {
			return 0, io.ErrUnexpectedEOF
		}
		block := int(data[size]) | int(data[size+1])<<8 | int(data[size+2])<<16
		const repeatedByte = 1
		if last, size = block&1 == 1, size+3; block>>1&3 == repeatedByte {
			size++
		} else {
			size += block >> 3
		}
	}
	if h.HasCheckSum {
		size += 4
	}
	if size > len(data) {
		return 0, io.ErrUnexpectedEOF
	}
	return size, nil
}

const frameMagic = "\x28\xb5\x2f\xfd"

// Scan visits each event until visit returns false, and returns the length of the
// frames that it has read. A torn last frame is no error; any other damage is.
func Scan(data []byte, visit func(Event) bool) (whole int, err error) {
	var lines []byte
	for number := 1; whole < len(data); {
		rest := data[whole:]
		size, err := frameSize(rest)
		if err == nil {
			lines, err = decoder().DecodeAll(rest[:size], lines[:0])
		}
		// A power cut can leave zeros where the last write should be.
		if torn := errors.Is(err, io.ErrUnexpectedEOF) || rest[len(rest)-1] == 0; err != nil && torn && !holdsFrame(rest[1:]) {
			return whole, nil
		} else if err != nil {
			return whole, fmt.Errorf("line %d is damaged: %w", number, err)
		}
		whole += size
		for line := range bytes.Lines(lines) {
			var e Event
			if err := json.Unmarshal(line, &e); err != nil {
				return whole, fmt.Errorf("line %d is damaged: %w", number, err)
			}
			if number++; e.Header != nil && e.Header.Version > Version {
				return whole, fmt.Errorf("it has format %d, which needs a newer rein", e.Header.Version)
			}
			if !visit(e) {
				return whole, nil
			}
		}
	}
	return whole, nil
}

// holdsFrame tells damage with later events behind it from a torn end.
func holdsFrame(data []byte) bool {
	for {
		at := bytes.Index(data, []byte(frameMagic))
		if at < 0 {
			return false
		}
		if _, err := frameSize(data[at:]); err == nil {
			return true
		}
		data = data[at+1:]
	}
}
