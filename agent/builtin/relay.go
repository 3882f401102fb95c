package builtin

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"net"
	"strings"
	"time"

	"rein/agent/builtin/llm"
	"rein/agent/builtin/sessions"
)

// The shell has no key, yet `rein review run` in it needs the model. So the session
// passes that command's requests on, over loopback, for whoever has this variable.
const relayVariable = "REIN_REVIEWER"

type relay struct {
	listener net.Listener
	token    string
	reader   Reader
}

// A relayed is one line of the exchange. The caller sends its token, and gets the
// Reader; it may then send a Request, and gets Progress until a Reply or an Error.
type relayed struct {
	Reader   *Reader       `json:"reader,omitempty"`
	Progress *llm.Progress `json:"progress,omitempty"`
	Reply    *llm.Reply    `json:"reply,omitempty"`
	Error    *llm.Error    `json:"error,omitempty"`
}

// startRelay returns nil where nothing can listen. A review then needs a key of its own.
func startRelay(reader Reader) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil
	}
	r := &relay{listener, rand.Text(), reader}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go r.serve(conn)
		}
	}()
	return r
}

func (r *relay) variable() string {
	return relayVariable + "=" + r.listener.Addr().String() + "/" + r.token
}

func (r *relay) close() { _ = r.listener.Close() }

func (r *relay) serve(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	token := make([]byte, len(r.token))
	_ = conn.SetReadDeadline(time.Now().Add(10 * time.Second))
	if _, err := io.ReadFull(conn, token); err != nil || subtle.ConstantTimeCompare(token, []byte(r.token)) != 1 {
		return
	}
	_ = conn.SetReadDeadline(time.Time{})
	out := json.NewEncoder(conn)
	var request llm.Request
	if out.Encode(relayed{Reader: &r.reader}) != nil || json.NewDecoder(io.LimitReader(conn, sessions.MaxEvent)).Decode(&request) != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() { _, _ = io.Copy(io.Discard, conn); cancel() }()
	request.Model = r.reader.Name
	reply, err := r.reader.Model.Send(ctx, request, func(p llm.Progress) { _ = out.Encode(relayed{Progress: &p}) })
	if failed, ok := errors.AsType[*llm.Error](err); ok {
		_ = out.Encode(relayed{Error: failed})
	} else if err == nil {
		_ = out.Encode(relayed{Reply: &reply})
	}
}

// A remote is the model behind a relay's address.
type remote string

var errNoRelay = &llm.Error{Fault: llm.Unreachable, Message: "the agent's session in " + relayVariable + " has ended"}

func dialRelay(address string) (Reader, error) {
	conn, _, reader, err := remote(address).dial()
	if err != nil {
		return Reader{}, err
	}
	reader.Model = remote(address)
	return reader, conn.Close()
}

func (r remote) dial() (net.Conn, *json.Decoder, Reader, error) {
	address, token, _ := strings.Cut(string(r), "/")
	_, port, _ := strings.Cut(address, ":")
	conn, err := net.Dial("tcp", "127.0.0.1:"+port)
	if err != nil {
		return nil, nil, Reader{}, errNoRelay
	}
	var first relayed
	in := json.NewDecoder(conn)
	_ = conn.SetDeadline(time.Now().Add(10 * time.Second))
	if _, err := io.WriteString(conn, token); err != nil || in.Decode(&first) != nil || first.Reader == nil {
		_ = conn.Close()
		return nil, nil, Reader{}, errNoRelay
	}
	return conn, in, *first.Reader, conn.SetDeadline(time.Time{})
}

func (r remote) Send(ctx context.Context, request llm.Request, tell func(llm.Progress)) (llm.Reply, error) {
	conn, in, _, err := r.dial()
	if err != nil {
		return llm.Reply{}, err
	}
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	for err = json.NewEncoder(conn).Encode(request); err == nil; {
		var line relayed
		switch err = in.Decode(&line); {
		case line.Reply != nil && err == nil:
			return *line.Reply, nil
		case line.Error != nil:
			return llm.Reply{}, line.Error
		case line.Progress != nil:
			tell(*line.Progress)
		}
	}
	if ctx.Err() != nil {
		return llm.Reply{}, ctx.Err()
	}
	return llm.Reply{}, errNoRelay
}
