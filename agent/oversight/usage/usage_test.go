package usage

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"rein/agent/builtin/sessions"
	"rein/internal/testenv"
	"rein/internal/tokens"
	"rein/project"
)

func readTexts(files ...string) Report {
	found := newTally()
	for i, file := range files {
		readClient(fmt.Sprint(i), strings.NewReader(file), func(string) bool { return true }, found)
	}
	return found.reading().Report()
}

func sample(t testing.TB, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func without(file, word string) (kept string) {
	for line := range strings.Lines(file) {
		if !strings.Contains(line, word) {
			kept += line
		}
	}
	return kept
}

func reply(id, usage string) string {
	return `{"type":"assistant","cwd":"/r","timestamp":"2026-03-02T10:00:00Z","message":{"id":"` + id + `","usage":{` + usage + "}}}\n"
}

func TestEachResponseCountsOnce(t *testing.T) {
	transcript, rollout := sample(t, "transcript.jsonl"), sample(t, "rollout.jsonl")
	older := without(rollout, "token_usage_record")
	another := strings.ReplaceAll(older, "01a2d4a0-39e5", "ffffffff-39e5")
	fork := strings.Replace(another, `"cwd"`, `"forked_from_id":"01a2d4a0-39e5-7a22-b6a0-efa8846cb99b","cwd"`, 1)
	later := strings.NewReplacer("T04:", "T05:", `"sessionId":"`, `"sessionId":"f`).Replace(transcript)
	claude, codex := tokens.Usage{Input: 200, CacheRead: 600, CacheWrite: 40, Output: 80}, tokens.Usage{Input: 200, CacheRead: 600, Output: 80}
	for name, c := range map[string]struct {
		files     []string
		responses int64
		want      tokens.Usage
	}{
		"a transcript":                 {[]string{transcript}, 2, claude},
		"resumed":                      {[]string{transcript, transcript}, 2, claude},
		"a BOM and CRLF":               {[]string{"\ufeff" + strings.ReplaceAll(transcript, "\n", "\r\n")}, 2, claude},
		"an unknown row of any shape":  {[]string{`{"type":"x","message":"usage","payload":3}` + "\n" + transcript}, 2, claude},
		"a rollout":                    {[]string{rollout}, 2, codex},
		"an older rollout":             {[]string{older}, 2, codex},
		"totals written twice":         {[]string{older + older}, 2, codex},
		"resumed by a newer Codex":     {[]string{without(rollout, "resp_001")}, 2, codex},
		"a fork":                       {[]string{older, fork}, 2, codex},
		"a fork that has only totals":  {[]string{fork, rollout}, 2, codex},
		"two threads with equal usage": {[]string{older, another}, 4, codex.Plus(codex)},
		"a fork with new times":        {[]string{transcript, later}, 2, claude},
		"a rollout behind a relay":     {[]string{strings.ReplaceAll(rollout, "resp_002", "resp_001")}, 2, codex},
		"a synthetic row":              {[]string{reply("a", `"input_tokens":0`)}, 0, tokens.Usage{}},
	} {
		if r := readTexts(c.files...); r.Total.Usage != c.want || r.Total.Responses != c.responses || r.DamagedLines != 0 {
			t.Errorf("%s: got %+v, %+v", name, r.Total, r.Damaged)
		}
	}
}

func TestTheLargestRecordCountsInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files, largest := make([]string, 3), map[int]int64{}
		for range rapid.IntRange(1, 30).Draw(t, "rows") {
			id, output := rapid.IntRange(0, 5).Draw(t, "id"), rapid.Int64Range(1, 99).Draw(t, "output")
			files[rapid.IntRange(0, 2).Draw(t, "file")] += reply(fmt.Sprint(id), fmt.Sprint(`"output_tokens":`, output))
			largest[id] = max(largest[id], output)
		}
		var want int64
		for _, output := range largest {
			want += output
		}
		r := readTexts(files...)
		if r.Total.Output != want || int(r.Total.Responses) != len(largest) || !reflect.DeepEqual(r, readTexts(files[2], files[1], files[0])) {
			t.Fatalf("got %+v, want %d", r.Total, want)
		}
	})
}

func TestDamageCostsOneLine(t *testing.T) {
	for _, line := range []string{
		"[1]\n", "null\n", `{"type":"assistant","message":{"id":"x"}` + "\n", `{"type":"user","mess` + "\n",
		reply("x", `"input_tokens":null`), reply("x", `"output_tokens":-1`), reply("x", `"output_tokens":"7"`), reply("x", `"output_tokens":1000000001`),
		`{"type":"token_usage_record","payload":{"usage":{"input_tokens":1,"cached_input_tokens":2}}}` + "\n",
		"{" + strings.Repeat(" ", MaxLine) + "}\n",
	} {
		r := readTexts(reply("a", `"output_tokens":1`) + line + reply("b", `"output_tokens":2`))
		if r.Total.Tokens() != 3 || r.DamagedLines != 1 || r.Damaged[0].First != 2 {
			t.Errorf("%.80s: got %+v, %+v", line, r.Total, r.Damaged)
		}
	}
}

// storeSession writes three replies of 1, 2 and 4 tokens, and returns where each ends.
func storeSession(t testing.TB, top, dir, id string) (data []byte, ends []int) {
	folder := sessions.Folder{Top: top, Name: sessionsDir}
	w, err := folder.Create(id)
	if err != nil {
		t.Fatal(err)
	}
	err = w.Append(sessions.Event{Kind: sessions.Opened, Header: &sessions.Header{Version: 1, ID: id, Dir: dir}})
	for i := range 3 {
		added := w.Append(sessions.Event{Kind: sessions.Replied, Model: "m", Usage: tokens.Usage{Output: 1 << i}})
		data, _ = os.ReadFile(folder.Path(id))
		ends, err = append(ends, len(data)), errors.Join(err, added)
	}
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return data, ends
}

func TestASessionIsReadPastDamage(t *testing.T) {
	data, ends := storeSession(t, t.TempDir(), "/r", "s")
	flipped := bytes.Clone(data)
	flipped[ends[1]-8] ^= 0xff
	for want, data := range map[int64][]byte{3: data[:len(data)-3], 5: flipped} {
		found := newTally()
		readJournal("s", data, func(string) bool { return true }, found)
		if r := found.reading().Report(); r.Total.Output != want || r.DamagedLines != 1 {
			t.Errorf("want %d, got %+v, %+v", want, r.Total, r.Damaged)
		}
	}
}

func FuzzReaders(f *testing.F) {
	session, _ := storeSession(f, f.TempDir(), "/r", "s")
	f.Add(session)
	f.Add([]byte(reply("a", `"input_tokens":1`)))
	for line := range strings.Lines(sample(f, "transcript.jsonl") + sample(f, "rollout.jsonl")) {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		read := func(times int) Totals {
			found := newTally()
			for range times {
				readClient("f", bytes.NewReader(data), func(string) bool { return true }, found)
				readJournal("f", data, func(string) bool { return true }, found)
			}
			r := found.reading()
			for _, response := range r.Responses {
				if !inRange(response.Usage) || total(response.Usage) == 0 {
					t.Fatalf("counted %+v", response)
				}
			}
			return r.Report().Total
		}
		if once, twice := read(1), read(2); once.Usage != twice.Usage || once.Responses != twice.Responses {
			t.Fatalf("once %+v, twice %+v", once, twice)
		}
	})
}

func TestModelName(t *testing.T) {
	for name, want := range map[string]string{
		"claude-opus-4-20250514": "claude-opus-4", "claude-opus-4@20250514": "claude-opus-4", "gpt-5-2025-08-07": "gpt-5", "gpt-5.5": "gpt-5.5", "": "unknown",
	} {
		if got := modelName(name); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestDefinitionAt(t *testing.T) {
	at := func(n int64) time.Time { return time.Unix(n, 0) }
	a, b := &span{name: "a", start: at(10), end: at(30)}, &span{name: "b", start: at(20)}
	h := history{spans: map[string]*span{"a": a, "b": b}}
	for _, c := range []struct {
		time  int64
		stops []stop
		want  string
	}{
		{5, nil, "none"}, {15, nil, "a"}, {25, nil, "none"}, {35, nil, "b"},
		{25, []stop{{at(26), "b"}}, "b"}, {15, []stop{{at(26), "b"}}, "a"}, {5, []stop{{at(26), "a"}}, "none"},
		{31, []stop{{at(32), "a"}}, "a"}, {25, []stop{{at(22), "a"}}, "a"}, {25, []stop{{at(12), "a"}}, "none"},
	} {
		if got := h.definitionAt(at(c.time), c.stops, []*span{a, b}); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestParallelWritersLoseNoRun(t *testing.T) {
	l, report := Ledger{t.TempDir()}, readTexts(reply("a", `"output_tokens":1`))
	var writers sync.WaitGroup
	for i := range 20 {
		writers.Go(func() {
			if _, err := l.Add(fmt.Sprint(i%10), report, time.Now()); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if runs, damaged, err := l.Runs(); len(runs) != 10 || damaged != 0 || err != nil {
		t.Errorf("got %d runs, %d damaged, %v", len(runs), damaged, err)
	}
}

func TestRecordTakesOneFolder(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"} {
		t.Setenv(name, home)
	}
	place, _ := project.Find(testenv.NewRepo(t).Dir)
	p, err := place.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	work, err := p.WorkDir()
	storeSession(t, p.Top, work+"/cart/T1", "mine")
	storeSession(t, p.Top, work+"/cart-2/T1", "other")
	storeSession(t, p.Top, p.Top, "main")
	row := strings.Replace(reply("a", `"output_tokens":100`), `"/r"`, `"`+work+`/cart/removed"`, 1)
	if err := errors.Join(err, os.Mkdir(home+"/projects", 0o700), os.WriteFile(home+"/projects/s.jsonl", []byte(row), 0o600),
		Record(p, "cart", Query{Under: filepath.Join(work, "cart")})); err != nil {
		t.Fatal(err)
	}
	if run, err := LedgerOf(place).Find("cart"); err != nil || run.Total.Output != 107 {
		t.Errorf("got %+v, %v", run, err)
	}
	if r, err := Read(p, Query{}); err != nil || r.Report().Total.Output != 121 {
		t.Errorf("the project: got %+v, %v", r.Report().Total, err)
	}
	if err := Record(p, "idle", Query{Under: work + "/idle"}); !errors.Is(err, ErrNoUsage) {
		t.Errorf("got %v", err)
	}
}

func TestDamageNamesItsCause(t *testing.T) {
	good := reply("a", `"output_tokens":1`)
	for cause, file := range map[string]string{
		"CR alone":       strings.ReplaceAll(good+good, "\n", "\r"),
		"timestamp":      strings.Replace(good, "T10", " 10", 1),
		"not an integer": reply("a", `"output_tokens":1.0`),
		"/message/id":    strings.Replace(good, `"a"`, "7", 1),
	} {
		if r := readTexts(file); r.DamagedLines != 1 || !strings.Contains(r.Damaged[0].Reason, cause) {
			t.Errorf("%s: got %+v", cause, r.Damaged)
		}
	}
}

// However a relay names and streams its responses, each counts once, in a session and in its fork.
func TestResponsesBehindARelay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		oneID, earlyPrompt := rapid.Bool().Draw(t, "one id"), rapid.SampledFrom([]int64{-1, 0, 7}).Draw(t, "early prompt")
		var files []string
		var want Totals
		for session := range rapid.IntRange(1, 3).Draw(t, "sessions") {
			file, prompt := "", int64(100)
			for range rapid.IntRange(2, 5).Draw(t, "responses") {
				prompt += rapid.Int64Range(1, 3).Draw(t, "growth")
				want.Responses, want.Usage = want.Responses+1, want.Plus(tokens.Usage{Input: prompt, Output: 50})
				id := fmt.Sprint(want.Responses)
				if oneID {
					id = "relay"
				}
				for block := rapid.IntRange(0, 2).Draw(t, "blocks"); block >= 0; block-- {
					input := prompt
					if block > 0 && earlyPrompt >= 0 {
						input = earlyPrompt
					}
					file += fmt.Sprintf(`{"type":"assistant","sessionId":"s%d","uuid":"%d.%d","parentUuid":"%[2]d.%[4]d",`+
						`"timestamp":"2026-03-02T10:%02[2]d:0%[5]dZ",`+
						`"message":{"id":%[6]q,"usage":{"input_tokens":%[7]d,"output_tokens":%[8]d}}}`+"\n",
						session, want.Responses, block, block+1, 2-block, id, input, 50-block)
				}
			}
			files = append(files, file, strings.ReplaceAll(file, `"sessionId":"s`, `"sessionId":"fork`))
		}
		if got := readTexts(files...).Total; got.Usage != want.Usage || got.Responses != want.Responses {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}
