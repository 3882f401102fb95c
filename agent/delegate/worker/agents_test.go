package worker

import (
	"errors"
	"strings"
	"testing"

	"rein/agent/client/all"
)

// Whatever a coding agent prints, its work gets an ending; and one that prints nothing has not finished.
func FuzzStreams(f *testing.F) {
	f.Add(`{"type":"assistant","message":{"id":"a","usage":{"input_tokens":3}}}` + "\n" + `{"type":"result","result":"Done"}`)
	f.Add(`{"type":"item.completed","item":{"type":"agent_message","text":"Done"}}` + "\n" + `{"type":"turn.completed","usage":{"input_tokens":3}}`)
	f.Add(`{"type":"message","role":"assistant","content":"Done"}` + "\n" + `{"type":"result","status":"success","stats":{"cached":3}}`)
	f.Add(`{"type":"assistant.message","data":{"content":"Done"}}` + "\n" + `{"type":"result","exitCode":0}`)
	f.Add(`{"type":"text","part":{"text":"Done"}}` + "\n" + `{"type":"step_finish","part":{"reason":"stop","tokens":{"input":3}}}`)
	f.Add(`{"type":"message_end","message":{"role":"assistant","stopReason":"stop","content":[{"type":"text","text":"Done"}]}}`)
	f.Add(`{"status":"done","answer":"Done"}`)
	f.Add(QuestionMark + " Which?")
	f.Add("")
	f.Fuzz(func(t *testing.T, output string) {
		for _, exit := range []error{nil, errors.New("killed")} {
			readers := []reader{&builtIn{}}
			for _, c := range all.Headless() {
				readers = append(readers, &stream{read: c.Headless.Stream()})
			}
			for _, r := range readers {
				for line := range strings.Lines(output) {
					r.line([]byte(line))
				}
				report := r.report(exit)
				if report.Ending == "" || report.Ending == Finished && !strings.Contains(output, "{") {
					t.Errorf("%T: %+v", r, report)
				}
				if question, asks := questionIn(report.Words); !asks && question != "" {
					t.Errorf("%T: %q is no question", r, question)
				}
			}
		}
	})
}
