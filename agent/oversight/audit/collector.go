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
	case http.StatusOK, http.StatusAccepted:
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

func judgeSuccess(header http.Header, body []byte, answered error) error {
	kind, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	if len(body) == 0 && (kind == "application/json" || kind == "application/x-protobuf") {
		return nil
	}
	var fields map[string]*struct {
		Rejected      json.Number `json:"rejectedLogRecords"`
		RejectedSnake json.Number `json:"rejected_log_records"`
		Message       string      `json:"errorMessage"`
	}
	notOTLP := fmt.Errorf("%w, but not in OTLP; check audit.endpoint", answered)
	if kind != "application/json" || json.Unmarshal(body, &fields) != nil || fields == nil {
		return notOTLP
	}
	for name, partial := range fields {
		if name != "partialSuccess" && name != "partial_success" {
			return notOTLP
		}
		if partial == nil {
			continue
		}
		if n := partial.Rejected + partial.RejectedSnake; strings.Trim(string(n), "0") != "" {
			err := fmt.Errorf("the collector rejected %.20s of a batch: %q", n, text.Cut(partial.Message, 200))
			return queue.Refusal{Err: err, Partial: true}
		}
	}
	return nil
}
