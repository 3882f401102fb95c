// Package audit sends the guard's log, which waits in gate/guard/queue, to an OpenTelemetry collector.
package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"rein/gate/guard/queue"
	"rein/internal/text"
	"rein/project/identity"
)

const (
	logsPath  = "/v1/logs"
	maxAnswer = 64 << 10
)

// A Collector takes logs by OTLP/HTTP. Its address and headers may be secrets, and
// are in no error.
type Collector struct {
	address string
	header  http.Header
	version string
}

// NewCollector checks the user's settings. The version is rein's.
func NewCollector(a identity.Audit, version string) (Collector, error) {
	u, err := url.Parse(strings.TrimSpace(a.Endpoint))
	if err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http" {
		return Collector{}, errors.New("audit.endpoint must be a URL such as https://otel.example.com:4318")
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	isHost := func(host string) bool { return strings.EqualFold(host, u.Hostname()) }
	if u.Scheme == "http" && !ip.IsLoopback() && !isHost("localhost") && !slices.ContainsFunc(a.HTTPHosts, isHost) {
		return Collector{}, fmt.Errorf("audit.endpoint must use https, unless audit.http_hosts lists %q", u.Hostname())
	}
	if !strings.HasSuffix(u.Path, logsPath) {
		u.Path = strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), logsPath) + logsPath
	}
	c := Collector{u.String(), http.Header{"User-Agent": {"rein/" + version}}, version}
	for name, value := range a.Headers {
		c.header.Set(name, value)
	}
	c.header.Set("Content-Type", "application/json")
	return c, nil
}

// Send posts the items in one request.
func (c Collector) Send(items []queue.Item) error {
	body, err := json.Marshal(export(items, c.version))
	if err != nil {
		return err
	}
	request, err := http.NewRequest(http.MethodPost, c.address, bytes.NewReader(body))
	if err != nil {
		return errors.Unwrap(err)
	}
	request.Header = c.header.Clone()
	client := http.Client{Timeout: 20 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("cannot reach the collector: %w", errors.Unwrap(err))
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err != nil {
		return fmt.Errorf("cannot read the collector's answer: %w", err)
	}
	return judge(response.StatusCode, response.Header, answer, time.Now())
}

// judge returns nil only for an answer that accepts every record. A status that points
// at the address or the credentials is no refusal: the entries wait for their repair.
func judge(status int, header http.Header, body []byte, now time.Time) error {
	failed := fmt.Errorf("the collector answered %d %s", status, http.StatusText(status))
	switch status {
	case http.StatusNoContent:
		return nil
	case http.StatusOK, http.StatusCreated, http.StatusAccepted:
		return judgeSuccess(header, body, failed)
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return queue.Refusal{Err: failed}
	}
	after := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 32); err == nil {
		return queue.Busy{Err: failed, Until: now.Add(min(time.Duration(seconds)*time.Second, queue.MaxPause))}
	}
	if until, err := http.ParseTime(after); err == nil {
		return queue.Busy{Err: failed, Until: now.Add(min(until.Sub(now), queue.MaxPause))}
	}
	return failed
}

// A reply is the answer to an export. OTLP has a client ignore the fields that it does not know.
type reply struct {
	Partial      *partialSuccess `json:"partialSuccess"`
	PartialSnake *partialSuccess `json:"partial_success"`

	// With these, a server that is no collector reports a failure under the status 200.
	Error   json.RawMessage `json:"error"`
	Errors  json.RawMessage `json:"errors"`
	OK      json.RawMessage `json:"ok"`
	Success json.RawMessage `json:"success"`
}

type partialSuccess struct {
	Rejected      json.Number `json:"rejectedLogRecords"`
	RejectedSnake json.Number `json:"rejected_log_records"`
	Message       string      `json:"errorMessage"`
	MessageSnake  string      `json:"error_message"`
}

func (r *reply) reportsFailure() bool {
	isSet := func(value json.RawMessage) bool {
		bare := strings.Trim(string(value), "[]{}\" \t\r\n")
		return !slices.Contains([]string{"", "null", "false", "0"}, bare)
	}
	return isSet(r.Error) || isSet(r.Errors) || string(r.OK) == "false" || string(r.Success) == "false"
}

// emptyPartialSuccess is {"partialSuccess":{}} in protobuf, in which some collectors always answer.
const emptyPartialSuccess = "\x0a\x00"

func judgeSuccess(header http.Header, body []byte, answered error) error {
	kind, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	switch {
	case kind == "application/x-protobuf" && (len(body) == 0 || string(body) == emptyPartialSuccess):
		return nil
	case kind == "application/json" && len(bytes.TrimSpace(body)) == 0:
		return nil
	}
	var r *reply
	if kind != "application/json" || json.Unmarshal(body, &r) != nil || r == nil || r.reportsFailure() {
		return fmt.Errorf("%w, but not in OTLP; check audit.endpoint", answered)
	}
	for _, partial := range []*partialSuccess{r.Partial, r.PartialSnake} {
		if partial == nil {
			continue
		}
		if n := partial.Rejected + partial.RejectedSnake; strings.Trim(string(n), "0") != "" {
			err := fmt.Errorf("the collector rejected %.20s of a batch: %q", n, text.Cut(partial.Message+partial.MessageSnake, 200))
			return queue.Refusal{Err: err, Partial: true}
		}
	}
	return nil
}
