package audit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/collector/pdata/plog"
	"pgregory.net/rapid"

	"rein/gate"
	"rein/gate/guard"
	"rein/gate/guard/ledger"
	"rein/gate/guard/queue"
	"rein/internal/testenv"
	"rein/project/identity"
)

func must(t testenv.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// A sink is a collector that reads with OpenTelemetry's own decoder.
type sink struct {
	Collector
	// fail may answer in place of an acceptance, and reports whether it did.
	fail     func(w http.ResponseWriter, body string) bool
	requests int
	resource map[string]any
	records  []plog.LogRecord
}

func newSink(t testenv.T) *sink {
	s := &sink{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if s.requests++; s.fail != nil && s.fail(w, string(body)) {
			return
		}
		logs, err := new(plog.JSONUnmarshaler).UnmarshalLogs(body)
		if err != nil || r.URL.Path != "/v1/logs" || r.Header.Get("X-Key") != "k" {
			http.NotFound(w, r)
			return
		}
		s.resource = logs.ResourceLogs().At(0).Resource().Attributes().AsRaw()
		for _, record := range logs.ResourceLogs().At(0).ScopeLogs().At(0).LogRecords().All() {
			s.records = append(s.records, record)
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"partialSuccess":{}}`)
	}))
	t.Cleanup(server.Close)
	var err error
	s.Collector, err = NewCollector(identity.Audit{Endpoint: server.URL, Headers: map[string]string{"x-key": "k"}}, "v1")
	must(t, err)
	return s
}

func (s *sink) values(key string) (all []string) {
	for _, r := range s.records {
		if v, ok := r.Attributes().Get(key); ok {
			all = append(all, v.AsString())
		}
	}
	return all
}

func answering(status int, body string, header ...string) func(http.ResponseWriter, string) bool {
	return func(w http.ResponseWriter, _ string) bool {
		w.Header().Set("Content-Type", "application/json")
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		return true
	}
}

func hangUp(http.ResponseWriter, string) bool { panic(http.ErrAbortHandler) }

func add(t testenv.T, q queue.Queue, commands ...string) {
	for _, command := range commands {
		record := ledger.Record{Call: guard.Call{Command: command}, Verdict: guard.Verdict{Action: gate.Ask}}
		_, err := q.Add(ledger.Entry{Time: time.Now(), Event: ledger.Asked, Record: record})
		must(t, err)
	}
}

// flushed flushes, and returns the status and whether that went without an error.
func flushed(t testenv.T, q queue.Queue, s *sink) (queue.Status, bool) {
	sent, failure := q.Flush(s.Collector)
	status, err := q.Status()
	must(t, err)
	status.Sent = sent
	return status, failure == nil
}

func TestAnEntrySurvivesAnOutageAndDecodes(t *testing.T) {
	l, s, now := ledger.Ledger{Dir: t.TempDir()}, newSink(t), time.Unix(1_800_000_000, 5)
	q := queue.Of(l)
	l.Copy = func(e ledger.Entry) error { _, err := q.Add(e); return err }
	_, err := l.Settle(ledger.Case{Agent: "codex", Session: "one", Call: guard.Call{Dir: "/shop", Command: "PGPASSWORD=hunter2 dropdb app"},
		Verdict: guard.Verdict{Action: gate.Ask, Rule: "db.drop", Summary: "drops", Irreversibility: 80, Files: []string{"a", "\xff"}}}, now)
	must(t, err)
	for i, fail := range []func(http.ResponseWriter, string) bool{
		hangUp, answering(503, ""), answering(401, ""), answering(307, "", "Location", "/v1/logs"), answering(200, "null"),
		answering(200, "<html>Sign in", "Content-Type", "text/html"), answering(200, `{"error":"no"}`), answering(200, "", "Content-Type", "text/plain"),
	} {
		s.fail = fail
		if status, ok := flushed(t, q, s); ok || status.Waiting != 1 || status.LastError == "" || s.requests != i+1 {
			t.Fatalf("failure %d: %+v after %d requests", i, status, s.requests)
		}
	}
	s.fail = nil
	if status, ok := flushed(t, q, s); !ok || status.Sent != 1 || status.Waiting != 0 || len(s.records) != 1 {
		t.Fatalf("%+v", status)
	}
	r := s.records[0]
	if !r.Timestamp().AsTime().Equal(now) || r.SeverityNumber() != plog.SeverityNumberWarn || r.EventName() != "rein.guard.requested" ||
		r.Body().Str() != "requested: drops (db.drop)" || s.resource["service.name"] != "rein" {
		t.Errorf("%v %v %q %q %v", r.Timestamp(), r.SeverityNumber(), r.EventName(), r.Body().Str(), s.resource)
	}
	got := r.Attributes().AsRaw()
	if got["rein.guard.irreversibility"] != int64(80) || got["rein.call.redacted"] != true || got["session.id"] != "one" || got["log.record.uid"] == nil ||
		fmt.Sprint(got["rein.guard.files"]) != "[a \ufffd]" || strings.Contains(fmt.Sprint(got), "hunter2") {
		t.Error(got)
	}
}

func TestRetryAfterIsObeyed(t *testing.T) {
	for _, after := range []string{"120", time.Now().Add(time.Minute).UTC().Format(http.TimeFormat)} {
		q, s := queue.Of(ledger.Ledger{Dir: t.TempDir()}), newSink(t)
		add(t, q, "a")
		s.fail = answering(429, "", "Retry-After", after)
		flushed(t, q, s)
		if status, ok := flushed(t, q, s); ok || s.requests != 1 || status.Waiting != 1 {
			t.Errorf("%s: %+v after %d requests", after, status, s.requests)
		}
	}
}

func TestAPartlyRejectedBatchIsKeptAndNotSentAgainUnasked(t *testing.T) {
	q, s := queue.Of(ledger.Ledger{Dir: t.TempDir()}), newSink(t)
	add(t, q, "a", "b")
	s.fail = answering(200, `{"partialSuccess":{"rejectedLogRecords":"1","errorMessage":"too old"}}`)
	flushed(t, q, s)
	if status, _ := flushed(t, q, s); s.requests != 1 || status.Refused != 2 || !strings.Contains(status.LastError, "too old") {
		t.Fatalf("%+v after %d requests", status, s.requests)
	}
	s.fail = nil
	must(t, q.Requeue())
	if status, _ := flushed(t, q, s); status.Sent != 2 || status.Refused != 0 {
		t.Errorf("%+v", status)
	}
}

func TestEveryEntryArrivesInOrderOrIsKept(t *testing.T) {
	const batchBytes = 256 << 10
	rapid.Check(t, func(r *rapid.T) {
		q, s := queue.Of(ledger.Ledger{Dir: t.TempDir()}), newSink(r)
		var good []string
		bad, failAt := 0, 0
		s.fail = func(w http.ResponseWriter, body string) bool {
			return s.requests == failAt && answering(500, "")(w, "") || strings.Contains(body, "poison") && answering(400, "")(w, "")
		}
		for i, step := range rapid.SliceOfN(rapid.IntRange(0, 7), 0, 12).Draw(r, "steps") {
			switch {
			case step < 4:
				good = append(good, fmt.Sprint(i, strings.Repeat("x", step/3*batchBytes/2)))
				add(r, q, good[len(good)-1])
			case step == 4:
				bad++
				add(r, q, "poison")
			default:
				failAt = s.requests + step - 4
				flushed(r, q, s)
			}
		}
		failAt = 0
		status, ok := flushed(r, q, s)
		if !ok || status.Waiting != 0 || status.Refused != bad || !slices.Equal(s.values("rein.call.command"), good) {
			r.Fatalf("%+v; %d of %d arrived", status, len(s.records), len(good))
		}
	})
}

func TestEndpoints(t *testing.T) {
	for endpoint, want := range map[string]string{
		"https://otel.example.com/otlp/":    "https://otel.example.com/otlp/v1/logs",
		"https://otel.example.com/v1/logs/": "https://otel.example.com/v1/logs",
		"HTTP://LOCALHOST:4318":             "http://LOCALHOST:4318/v1/logs",
		"http://[::1]/v1/logs?a=b":          "http://[::1]/v1/logs?a=b",
		"http://named.example":              "http://named.example/v1/logs",
		"http://other.example":              "", "http://localhost@other.example": "", "http://127.0.0.1.example": "", "otel:4318": "",
	} {
		if c, _ := NewCollector(identity.Audit{Endpoint: endpoint, HTTPHosts: []string{"Named.example"}}, ""); c.address != want {
			t.Errorf("%s: got %q, want %q", endpoint, c.address, want)
		}
	}
}

func TestAReplyIsJudgedByWhatIsKnownOfIt(t *testing.T) {
	for body, want := range map[string]string{
		`{"partialSuccess":{},"requestId":"abc"}`: "accepted",
		`{"status":"ok","took":3,"ids":[1]}`:      "accepted",
		"\n":                                      "accepted",
		`{"partialSuccess":{"rejectedLogRecords":"0","hint":{}}}`: "accepted",
		`{"error":null,"errors":[ ],"ok":true}`:                   "accepted",
		`{"id":7,"partial_success":{"rejected_log_records":2}}`:   "refused",
		`{"errors":[{"code":1}]}`:                                 "failed",
		`{"success":false}`:                                       "failed",
		`{"partialSuccess":3}`:                                    "failed",
		`[]`:                                                      "failed",
	} {
		got := "accepted"
		err := judge(200, http.Header{"Content-Type": {"application/json"}}, []byte(body), time.Now())
		if errors.As(err, new(queue.Refusal)) {
			got = "refused"
		} else if err != nil {
			got = "failed"
		}
		if got != want {
			t.Errorf("%s: %s, want %s", body, got, want)
		}
	}
	if err := judge(200, http.Header{"Content-Type": {"application/x-protobuf"}}, []byte(emptyPartialSuccess), time.Now()); err != nil {
		t.Error(err)
	}
}

func FuzzJudge(f *testing.F) {
	f.Add([]byte(`{"partialSuccess":{"rejectedLogRecords":2}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		err := judge(200, http.Header{"Content-Type": {"application/json"}}, data, time.Now())
		if err == nil && len(bytes.TrimSpace(data)) > 0 && !slices.Contains(data, '{') {
			t.Error("taken for an acceptance")
		}
	})
}
