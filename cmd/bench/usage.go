package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const transcriptResponses = 20_000

// longTranscript writes some 250 MB as Claude Code does: three rows for each
// response, then a tool's result, which every fiftieth time is large.
func longTranscript(_ *lab, top string) error {
	const (
		common = `"uuid":"e959a743-8e70-4ae9-9d68-%012d","timestamp":"2026-03-02T%02d:%02d:%02d.831Z","userType":"external","entrypoint":"cli",` +
			`"cwd":"/repo","sessionId":"57e89bbf-7b8a-422b-8753-d9423d6f5f69","version":"2.1.358","gitBranch":"main"}` + "\n"
		reply = `{"parentUuid":"d4bb6a07-7aab-4219-8fd1-cade8b83884d","isSidechain":false,"message":{"id":"msg_%024d","type":"message","role":"assistant",` +
			`"model":"claude-opus-5-6","content":[{"type":"text","text":"%s"}],"stop_reason":"tool_use","stop_sequence":null,"usage":{"input_tokens":100,` +
			`"cache_creation_input_tokens":20,"cache_read_input_tokens":30000,"output_tokens":40,"server_tool_use":{"web_search_requests":0,"web_fetch_requests":0},` +
			`"service_tier":"standard","cache_creation":{"ephemeral_1h_input_tokens":0,"ephemeral_5m_input_tokens":20}}},"type":"assistant",%s`
		result = `{"parentUuid":"0e8dae67-b737-44a9-b294-b4121006f693","isSidechain":false,"type":"user","message":{"role":"user","content":` +
			`[{"tool_use_id":"toolu_002","type":"tool_result","content":"%[1]s"}]},"toolUseResult":{"stdout":"%[1]s"},%[2]s`
		code = `\tif err := s.save(\"user_cart: %d\", max_sum); err != nil {\n\t\treturn err\n\t}\n`
	)
	file, err := os.Create(filepath.Join(top, "../transcript.jsonl"))
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	for i := range transcriptResponses {
		end, lines := fmt.Sprintf(common, i, i/3600, i/60%60, i%60), 30
		if i%50 == 0 {
			lines = 1200
		}
		for block := range 3 {
			_, _ = fmt.Fprintf(w, reply, i, strings.Repeat(code, 1+4*block), end)
		}
		_, _ = fmt.Fprintf(w, result, strings.Repeat(code, lines), end)
	}
	return errors.Join(w.Flush(), file.Close())
}

func tokenReportRow() row {
	return row{
		name: fmt.Sprintf("token-report, %d responses", transcriptResponses), shape: toolCallShape, rounds: 5, memory: true, fill: longTranscript,
		rein: contender{command: "rein token-report --json ../transcript.jsonl", says: fmt.Sprintf(`"responses":%d`, transcriptResponses)},
		peer: contender{name: "git hash-object", command: "git hash-object ../transcript.jsonl"},
	}
}
