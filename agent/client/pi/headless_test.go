package pi

import (
	"strings"
	"testing"

	"rein/agent/client"
	"rein/internal/tokens"
)

func TestStream(t *testing.T) {
	const (
		reply = `{"type":"message_update"}` + "\n" +
			`{"type":"message_end","message":{"role":"assistant","model":"m","stopReason":"stop",` +
			`"content":[{"type":"thinking"},{"type":"text","text":"{}"}],` +
			`"usage":{"input":10,"output":3,"cacheRead":5,"cacheWrite":4}}}` + "\n"
		result = `{"type":"message_end","message":{"role":"toolResult","content":[{"type":"text","text":"a file"}]}}` + "\n"
		fault  = `{"type":"message_end","message":{"role":"assistant","stopReason":"error","errorMessage":"no credit","content":[]}}` + "\n"
	)
	read := func(output string) (run client.Run) {
		for line := range strings.Lines(output) {
			readEvent([]byte(line), &run)
		}
		return run
	}
	total := tokens.Usage{Input: 10, CacheRead: 5, CacheWrite: 4, Output: 3}
	if run := read(fault + reply + result); !run.Completed || string(run.Answer) != "{}" || run.Usage != total || run.Model != "m" {
		t.Errorf("a run that was retried: %+v", run)
	}
	for _, output := range []string{reply + fault, strings.Replace(reply, `"stop"`, `"length"`, 1)} {
		if run := read(output); run.Completed || !run.Spoke || run.Fault == "" {
			t.Errorf("%s\ngives %+v", output, run)
		}
	}
	if run := read(fault); run.Spoke || run.Fault != "no credit" {
		t.Errorf("a refused request: %+v", run)
	}
}
