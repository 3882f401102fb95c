package script

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"rein/internal/testenv/model"
)

// Key is what the scripted model takes for an API key.
const Key = "sk-test-0123456789abcdef"

// A stage holds a script's model server, once it has one.
type stage struct{ *model.Server }

type stageKey struct{}

// model FILE [WINDOW] [openai|gemini|ollama] plays the scenes in $WORK/FILE, under each API's rules. Its first
// use starts the server, and sets $MODEL, the key and the user's agent.base_url.
func playModel(ts *testscript.TestScript, _ bool, args []string) {
	s := ts.Value(stageKey{}).(*stage)
	if s.Server == nil {
		s.Server = model.Start()
		ts.Defer(s.Close)
		ts.Setenv("MODEL", s.URL)
		ts.Setenv("DEEPSEEK_API_KEY", Key)
		dir := filepath.Join(ts.Getenv("XDG_CONFIG_HOME"), "rein")
		ts.Check(os.MkdirAll(dir, 0o700))
		ts.Check(os.WriteFile(filepath.Join(dir, "config.toml"), fmt.Appendf(nil, "[agent]\nbase_url = %q\n", s.URL), 0o600))
	}
	rules := model.Rules{Key: Key}
	services := map[string]model.Service{"openai": model.OpenAIReasoning, "gemini": model.GoogleChat, "ollama": model.Ollama}
	for _, arg := range args[1:] {
		if service, named := services[arg]; named {
			rules.Chat = service
			continue
		}
		var err error
		rules.Window, err = strconv.Atoi(arg)
		ts.Check(err)
	}
	script, err := model.Scenes(ts.ReadFile(filepath.Join(ts.Getenv("WORK"), args[0])))
	ts.Check(err)
	s.Play(script)
	s.Enforce(rules)
}

// sent [first|all|body|refused] prints the text of the last request, or what the word names.
func sent(ts *testscript.TestScript, _ bool, args []string) {
	s := ts.Value(stageKey{}).(*stage)
	requests, out := s.Requests(), ""
	switch what := strings.Join(args, ""); {
	case what == "refused":
		out = strings.Join(s.Refusals(), "\n")
	case what == "all":
		for _, r := range requests {
			out += "request for " + r.Model + "\n" + r.Text + "\n"
		}
	case len(requests) == 0:
		ts.Fatalf("the model got no request")
	case what == "first":
		out = requests[0].Text
	case what == "body":
		out = string(requests[len(requests)-1].Body)
	default:
		out = requests[len(requests)-1].Text
	}
	_, _ = io.WriteString(ts.Stdout(), out)
}
