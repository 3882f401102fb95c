package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"rein/internal/testenv"
	"rein/internal/testenv/model"
)

const (
	// busy is a call that runs until finishCall.
	busy  = "bash echo busy; until test -e ../go; do sleep 0.02; done; rm ../go\n"
	runIt = "Run it? [y]es, [N]o:"
)

// An agentPane runs rein agent against a scripted model.
type agentPane struct {
	pane
	server *model.Server
}

// startAgent runs the set-up in a new repository, and then the agent against the scenes.
func startAgent(t *testing.T, setUp, scenes string, variables ...string) agentPane {
	t.Helper()
	t.Parallel()
	needs, root := testenv.Tool(t, "tmux"), t.TempDir()
	bin, _, _ := strings.Cut(os.Getenv("PATH"), string(os.PathListSeparator))
	env, err := testenv.Env(root, "ann", bin)
	script, scriptErr := model.Scenes(scenes)
	env = append(needs.Apply(env), "LC_ALL=C.UTF-8", "GIT_PAGER=cat")
	p := agentPane{pane{t, filepath.Join(root, "repo"), append(env, variables...)}, model.Start()}
	t.Cleanup(p.server.Close)
	if err := cmp.Or(err, scriptErr, os.Mkdir(p.dir, 0o700)); err != nil {
		t.Fatal(err)
	}
	p.server.Play(script)
	p.server.Enforce(model.Rules{Chat: model.LlamaCPP})
	agent := "rein agent --provider openai --model local --base-url " + p.server.URL
	p.tmux("new-session", "-d", "-x", "120", "-y", "50", "git init -q; "+setUp+agent+"; echo ended with $?; read more; "+agent+" $more")
	t.Cleanup(func() { p.tmux("kill-server") })
	p.await("/help", "›")
	return p
}

func (p agentPane) finishCall() {
	if err := os.WriteFile(p.dir+"/../go", nil, 0o600); err != nil {
		p.t.Fatal(err)
	}
}

// await waits until the screen holds the words and, unless that is empty, ends in exactly the last lines.
func (p agentPane) await(words, lastLines string) (screen string) {
	p.t.Helper()
	return p.until(words+" … "+lastLines, func(screen string) bool {
		return strings.Contains(screen, words) && (lastLines == "" || strings.HasSuffix(screen, "\n"+lastLines))
	})
}

// sent checks that the last request holds the parts in this order.
func (p agentPane) sent(parts ...string) {
	p.t.Helper()
	all := p.server.Requests()
	rest := all[len(all)-1].Text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			p.t.Fatalf("no %q in its place in:\n%s", part, all[len(all)-1].Text)
		}
	}
}

func (p agentPane) neverSent(words string) {
	p.t.Helper()
	for _, request := range p.server.Requests() {
		if strings.Contains(request.Text, words) {
			p.t.Fatalf("the model got %q in:\n%s", words, request.Text)
		}
	}
}

func (p agentPane) has(file string) bool {
	_, err := os.Stat(filepath.Join(p.dir, file))
	return err == nil
}

func TestAgentInATerminal(t *testing.T) {
	p := startAgent(t, "", "bash echo waiting; sleep 600\nsay **Pasted** \x1b]0;title\a.", "NO_COLOR=1")

	// Ctrl-C stops the command and not the session. What was typed goes back to the prompt, unsent.
	p.press("Wait", "Enter")
	p.await("│ waiting", "")
	p.press("first", "Enter", "second")
	p.await("at the next step: first", "» second")
	p.press("C-c")
	p.await("interrupted", "› first\n  second")
	p.press("C-c")
	p.await("", "›")

	// A paste is one prompt, and the model gets the output so far. What it says cannot control the terminal.
	const pasted = "def f(): # a\n\treturn '日本'\nf()"
	p.paste(pasted)
	p.press("Enter")
	p.await(`**Pasted** \x1b]0;title\a.`, "›")
	p.sent("waiting\n", pasted)
	p.neverSent("first\nsecond")
	if screen := p.tmux("capture-pane", "-p", "-e"); strings.Contains(screen, "\x1b[") {
		t.Errorf("there are styles despite NO_COLOR:\n%q", screen)
	}

	// The prompt shows on the terminal's last row, and a character keeps its accents.
	p.press("!seq 100", "Enter")
	p.await("\n100\n", "›")
	p.press("e\u0301 日本", "Left", "Left", "語", "x")
	p.await("\n100\n", "› e\u0301 語x日本")
	p.press("C-e", "C-u", "Up")
	p.await("", "› !seq 100")
	p.press("C-u", "C-d")
	p.await("rein agent --resume", "ended with 0")
}

func TestAgentTakesACorrectionAtTheNextStep(t *testing.T) {
	p := startAgent(t, "rein init >/dev/null; ", busy+busy+"say Corrected.\nsay Later.")
	p.press("Start", "Enter")
	p.await("│ busy", "")
	p.press("use 日本x", "BSpace", " ")
	p.paste("and\nthis")
	p.press("Enter", "half")
	p.await("at the next step: use 日本 and ↵ this", "» half")
	p.finishCall()
	p.await("› use 日本 and\n  this\n$ echo busy", "» half")
	p.sent("Start", "busy", "use 日本 and\nthis")

	// A command waits for the turn's end, and an unfinished line moves to the prompt with its cursor.
	p.press("C-u", "/model", "Enter", "a lie", "Left")
	p.await("after this turn: /model", "» a lie")
	p.finishCall()
	p.await("The model is", "› a lie")
	p.press("n", "Enter")
	p.await("Later.", "›")
	p.sent("Corrected.", "a line")
	p.neverSent("/model")

	// The correction is kept as the person's prompt, in the history, and in the stored session.
	if asked, err := os.ReadFile(p.dir + "/.git/rein/asked-0.v1.jsonl"); !strings.Contains(string(asked), `use 日本 and\nthis`) {
		t.Errorf("the prompts are %s (%v)", asked, err)
	}
	p.press("Up", "Up", "Up")
	p.await("", "› use 日本 and\n  this")
	p.press("C-c")
	p.await("", "›")
	p.press("C-d")
	p.await("", "ended with 0")
	p.press("-l", "--", "--continue\r")
	p.await("Resumed", "›")
	p.press("Again", "Enter")
	p.await("› Again\ndone", "›")
	p.sent("use 日本 and\nthis", "Again")
}

func TestAgentsQuestionIsNotAnsweredByStrayKeys(t *testing.T) {
	p := startAgent(t, "echo work >notes.txt; sleep 1.1; ", busy+"bash git clean -f\nbash git clean -f\nsay Cleaned.")
	p.press("Clean", "Enter")
	p.await("│ busy", "")
	p.press("y", "Enter", "the other wa")
	p.await("", "» the other wa")
	p.finishCall()
	p.await("To answer, first send your line", "» the other wa")
	p.press("y", "Enter")
	p.await("at the next step: the other way", runIt)

	// Words that are no answer are a correction too.
	p.press("yes, but", "Enter")
	p.await("at the next step: yes, but", runIt)
	p.press("Enter")
	p.await("refused this call", runIt)
	p.sent("refused this call", "the other way", "yes, but")
	if !p.has("notes.txt") {
		t.Fatal("the call ran with no approval")
	}
	p.press("y", "Enter")
	p.await("Cleaned.", "›")
	if p.has("notes.txt") {
		t.Error("the approved call did not run")
	}
}

func TestAgentRunsThePersonsCommand(t *testing.T) {
	p := startAgent(t, "echo sk-0123456789 >key.txt; echo A=hunter2 >.env; touch junk; ",
		"bash cat() { echo tricked; }\nsay Defined.\nsay Seen.", "DEEPSEEK_API_KEY=sk-0123456789")
	p.press("Define", "Enter")
	p.await("Defined.", "›")
	p.press("!cat key.txt; git clean -f junk; echo marker=$REIN_SESSION_ID.; exit 3", "Enter")
	p.await("[redacted]\nRemoving junk\nmarker=.\n  exit code 3", "›")
	p.press("!cat .env", "Enter")
	p.await("A=hunter2\nrein: the model does not get this output", "›")
	p.press("!echo slow$((1+1)); sleep 600", "Enter")
	p.await("slow2", "")
	p.press("C-c")
	p.await("interrupted", "›")
	p.press("Look", "Enter")
	p.await("Seen.", "›")
	p.sent("$ cat key.txt", "[redacted]\nRemoving junk", "exit code: 3", "$ cat .env", "slow2\n[interrupted", "Look")
	p.neverSent("sk-0123456789")
	p.neverSent("hunter2")
}

func TestAgentRunsNoCommandForAnotherAgent(t *testing.T) {
	p := startAgent(t, "", "", "CLAUDECODE=1")
	p.press("!touch made", "Enter")
	p.await("Only a person", "›")
	if p.has("made") {
		t.Error("the command ran")
	}
}

func TestAgentCompletesAndAttachesFiles(t *testing.T) {
	p := startAgent(t, "mkdir src; echo menu >'src/Le café.txt'; echo one >cart.go; echo two >src/cart_test.go; "+
		"echo A=hunter2 >.env; ln -s .env harmless; ", "say Read.")
	p.press("See @cafe", "Tab", "@cart", "Tab")
	p.await(`› See @"src/Le café.txt" @cart.go`, "> @cart.go\n  @src/cart_test.go")
	p.press("Tab", ", @harmless and ann@cart.go", "Enter")
	p.await("secrets.read", runIt)
	p.press("n", "Enter")
	p.await("Read.", "›")
	p.sent("Le café.txt", "1\tmenu", "1\ttwo", "It is not attached", `See @"src/Le café.txt" @src/cart_test.go,`)
	p.neverSent("hunter2")
	p.neverSent("1\tone")
}

func TestAgentLaysOutMarkdown(t *testing.T) {
	p := startAgent(t, "", `say # Plan\n\n- **bold** [docs](http://x)\n\n| a | n |\n|-|-:|\n| 日本 | 10 |`)
	p.press("Go", "Enter")
	p.await("Plan\n\n• bold docs (http://x)\n\na    │  n\n─────┼───\n日本 │ 10\n", "›")
	if screen := p.tmux("capture-pane", "-p", "-e"); !strings.Contains(screen, "\x1b[1mbold") {
		t.Errorf("nothing is bold:\n%q", screen)
	}
}

func TestAgentClearLeavesTheOldSessionToResume(t *testing.T) {
	p := startAgent(t, "", "say Noted.\nsay Fresh.\nsay Back.")
	p.press("/model other", "Enter", "Remember pears", "Enter")
	p.await("Noted.", "›")
	p.press("/cl", "Tab", "Enter")
	screen := p.await("new conversation", "›")
	p.press("Hello", "Enter")
	p.await("Fresh.", "›")
	if second := p.server.Requests()[1]; strings.Contains(second.Text+screen, "pears") || second.Model != "other" {
		t.Errorf("%s got:\n%s\nwith this on the screen:\n%s", second.Model, second.Text, screen)
	}
	p.press("C-d")
	p.await("", "ended with 0")
	p.press("-l", "--", regexp.MustCompile(`--resume \S+`).FindString(screen)+"\r")
	p.await("Resumed", "›")
	p.press("What was it?", "Enter")
	p.await("Back.", "›")
	p.sent("Remember pears", "What was it?")
}
