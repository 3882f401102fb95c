package audit

import (
	"fmt"
	"os"
	"os/user"
	"runtime"
	"slices"
	"time"

	"rein/gate/guard"
	"rein/gate/guard/ledger"
	"rein/gate/guard/queue"
)

// The messages of OTLP's JSON encoding, as far as rein fills them in.
type (
	exportRequest struct {
		ResourceLogs [1]resourceLogs `json:"resourceLogs"`
	}
	resourceLogs struct {
		Resource struct {
			Attributes []attribute `json:"attributes"`
		} `json:"resource"`
		ScopeLogs [1]scopeLogs `json:"scopeLogs"`
	}
	scopeLogs struct {
		Scope struct {
			Name string `json:"name"`
		} `json:"scope"`
		LogRecords []logRecord `json:"logRecords"`
	}
	logRecord struct {
		Time     uint64 `json:"timeUnixNano,string"`
		Observed uint64 `json:"observedTimeUnixNano,string"`
		severity
		EventName  string      `json:"eventName"`
		Body       value       `json:"body"`
		Attributes []attribute `json:"attributes"`
	}
	severity struct {
		Number int    `json:"severityNumber"`
		Text   string `json:"severityText"`
	}
	attribute struct {
		Key   string `json:"key"`
		Value value  `json:"value"`
	}
	value struct {
		String *string `json:"stringValue,omitempty"`
		Int    *int    `json:"intValue,omitempty,string"`
		Bool   bool    `json:"boolValue,omitempty"`
		Array  *array  `json:"arrayValue,omitempty"`
	}
	array struct {
		Values []value `json:"values"`
	}
)

var (
	info    = severity{9, "INFO"}
	warning = severity{13, "WARN"}
	failure = severity{17, "ERROR"}
)

func word[S ~string](s S) value { return value{String: new(string(s))} }

func words(list []string) value {
	if len(list) == 0 {
		return value{}
	}
	var a array
	for _, s := range list {
		a.Values = append(a.Values, word(s))
	}
	return value{Array: &a}
}

// filled leaves out the attributes that say nothing.
func filled(all []attribute) []attribute {
	return slices.DeleteFunc(all, func(a attribute) bool {
		return a.Value == value{} || a.Value.String != nil && *a.Value.String == ""
	})
}

func export(items []queue.Item, version string) (r exportRequest) {
	host, _ := os.Hostname()
	var login string
	if u, err := user.Current(); err == nil {
		login = u.Username
	}
	r.ResourceLogs[0].Resource.Attributes = filled([]attribute{
		{"service.name", word("rein")}, {"service.version", word(version)},
		{"host.name", word(host)}, {"os.type", word(runtime.GOOS)}, {"user.name", word(login)},
	})
	logs := &r.ResourceLogs[0].ScopeLogs[0]
	logs.Scope.Name = "rein.guard"
	for _, it := range items {
		record := lossRecord(it.Dropped)
		if it.Entry != nil {
			record = entryRecord(it.Entry)
		}
		record.Time, record.Observed = uint64(it.Time.UnixNano()), uint64(time.Now().UnixNano())
		record.Attributes = append(record.Attributes, attribute{"log.record.uid", word(it.ID)})
		logs.LogRecords = append(logs.LogRecords, record)
	}
	return r
}

func lossRecord(n int) logRecord {
	return logRecord{severity: failure, EventName: "rein.audit.dropped", Body: word(fmt.Sprint("entries dropped from the queue: ", n)),
		Attributes: []attribute{{"rein.audit.dropped", value{Int: &n}}}}
}

func entryRecord(e *ledger.Entry) logRecord {
	v, c := e.Verdict, e.Call
	return logRecord{
		severity: severityOf(e), EventName: "rein.guard." + string(e.Event), Body: word(fmt.Sprintf("%s: %s (%s)", e.Event, v.Summary, v.Rule)),
		Attributes: filled([]attribute{
			{"session.id", word(e.Session)}, {"gen_ai.agent.name", word(e.Agent)}, {"gen_ai.tool.name", word(c.Tool)},
			{"rein.guard.event", word(e.Event)}, {"rein.guard.request", word(e.Request)}, {"rein.guard.action", word(v.Action)},
			{"rein.guard.rule", word(v.Rule)}, {"rein.guard.severity", word(v.Severity)}, {"rein.guard.irreversibility", value{Int: &v.Irreversibility}},
			{"rein.guard.files", words(v.Files)}, {"rein.guard.steps", words(v.Steps)},
			{"rein.call.dir", word(c.Dir)}, {"rein.call.command", word(c.Command)}, {"rein.call.input", word(c.Input)},
			{"rein.call.reads", words(c.Reads)}, {"rein.call.writes", words(c.Writes)}, {"rein.call.deletes", words(c.Deletes)},
			{"rein.call.redacted", value{Bool: e.Redacted}}, {"rein.call.cut", value{Bool: e.Cut}},
		}),
	}
}

func severityOf(e *ledger.Entry) severity {
	switch {
	case e.Verdict.Severity == guard.Critical:
		return failure
	case e.Event == ledger.Allowed || e.Event == ledger.Approved || e.Event == ledger.Passed:
		return info
	default:
		return warning
	}
}
