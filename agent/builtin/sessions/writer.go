package sessions

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"rein/agent/builtin/llm"
	"rein/internal/state"
)

// A Writer is the one process that may add to a session. Its lock ends with Close,
// or with the process.
type Writer struct {
	// Secrets returns the strings that must not be stored.
	Secrets func() []string

	folder      Folder
	id          string
	mu          sync.Mutex
	file, trace *os.File
	size        int64
}

// Create starts a session's file. Its first event must hold the header.
func (f Folder) Create(id string) (*Writer, error) {
	return f.writer(id, os.O_CREATE|os.O_EXCL)
}

func (f Folder) writer(id string, flag int) (*Writer, error) {
	file, err := f.open(id+suffix, os.O_RDWR|os.O_APPEND|flag)
	if err != nil {
		return nil, err
	}
	if err := state.TryLockOpen(file); err != nil {
		if _ = file.Close(); errors.Is(err, syscall.EWOULDBLOCK) {
			err = Error("the session " + id + " is open in another process")
		}
		return nil, err
	}
	return &Writer{Secrets: func() []string { return nil }, folder: f, id: id, file: file}, nil
}

// Resume reads a session, and cuts off a last event that a kill has torn.
func (f Folder) Resume(id string) (*Writer, State, error) {
	var state State
	w, err := f.writer(id, 0)
	if err != nil {
		return nil, state, err
	}
	data, err := io.ReadAll(w.file)
	if err != nil {
		return nil, state, errors.Join(err, w.file.Close())
	}
	whole, err := Scan(data, func(e Event) bool { state.Apply(e); return true })
	if err == nil && state.Header.ID == "" {
		err = errors.New("it has no header")
	}
	if err != nil {
		return nil, state, errors.Join(Error(fmt.Sprintf("cannot resume %s: %v", f.Path(id), err)), w.file.Close())
	}
	if w.size = int64(whole); whole < len(data) {
		if err := w.file.Truncate(w.size); err != nil {
			return nil, state, errors.Join(err, w.file.Close())
		}
	}
	return w, state, nil
}

// Append stores an event. If that fails, as on a full disk, the file is as it was.
func (w *Writer) Append(e Event) error {
	e.Time = time.Now().UTC()
	data, err := frame(e, w.Secrets())
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, err := w.file.Write(data); err != nil {
		return errors.Join(fmt.Errorf("cannot save the session: %w", err), w.file.Truncate(w.size))
	}
	w.size += int64(len(data))
	return nil
}

// A Span is one line of a trace: a request, or a tool call.
type Span struct {
	Request *llm.Attempt `json:"request,omitzero"`
	Tool    *ToolSpan    `json:"tool,omitzero"`
}

// A ToolSpan says how a tool call went.
type ToolSpan struct {
	Time   time.Time `json:"time"`
	Name   string    `json:"name"`
	Call   string    `json:"call"`
	Millis float64   `json:"ms"`
	Failed bool      `json:"failed"`
}

// Trace adds a line to the session's trace, which nothing depends on.
func (w *Writer) Trace(s Span) {
	data, err := frame(s, w.Secrets())
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil && w.trace == nil {
		w.trace, err = w.folder.open(w.id+traceSuffix, os.O_WRONLY|os.O_APPEND|os.O_CREATE)
	}
	if err == nil {
		_, _ = w.trace.Write(data)
	}
}

// Close releases the session.
func (w *Writer) Close() error {
	if w.trace != nil {
		_ = w.trace.Close()
	}
	return w.file.Close()
}
