package ledger

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"rein/gate"
	"rein/gate/guard"
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func asking(command string) Case {
	return Case{Agent: "codex", Call: guard.Call{Dir: "/app", Command: command}, Verdict: guard.Verdict{Action: gate.Ask, Rule: "db.destroy"}}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func filed(l Ledger, c Case) Request { return must(l.Request(must(l.Settle(c, start)).Request, start)) }

func TestAnswersExpire(t *testing.T) {
	for _, row := range []struct {
		answer            func(Ledger, Request, time.Time) (Request, error)
		after             time.Duration
		approved, refused bool
	}{
		{Ledger.Approve, ApprovalLife - time.Second, true, false},
		{Ledger.Approve, ApprovalLife, false, false},
		{Ledger.Refuse, RequestLife - time.Second, false, true},
		{Ledger.Refuse, RequestLife, false, false},
	} {
		l, c := Ledger{Dir: t.TempDir()}, asking("dropdb app")
		must(row.answer(l, filed(l, c), start))
		if o := must(l.Settle(c, start.Add(row.after))); o.Approved != row.approved || o.Refused != row.refused {
			t.Errorf("after %v: %+v", row.after, o)
		}
	}
}

func TestRequestsExpireAndAreRemoved(t *testing.T) {
	l, later := Ledger{Dir: t.TempDir()}, start.Add(RequestLife)
	r := filed(l, asking("dropdb app"))
	if _, err := l.Approve(r, later); !errors.Is(err, ErrNoRequest) || len(must(l.Pending(later))) != 0 {
		t.Errorf("the request is still open: %v", err)
	}
	must(l.Settle(asking("dropdb other"), later))
	if ids := must(l.ids()); len(ids) != 1 || ids[0] == r.ID {
		t.Errorf("stored: %v", ids)
	}
}

func TestApprovalFitsOneCall(t *testing.T) {
	l, c := Ledger{Dir: t.TempDir()}, asking("TOKEN=a dropdb app")
	must(l.Approve(filed(l, c), start))
	for name, change := range map[string]func(*Case){
		"secret": func(c *Case) { c.Call.Command = "TOKEN=b dropdb app" },
		"folder": func(c *Case) { c.Call.Dir = "/" },
		"reads":  func(c *Case) { c.Call.Reads = []string{"a"} },
		"writes": func(c *Case) { c.Call.Writes = []string{"a"} },
		"tool":   func(c *Case) { c.Call.Tool = "a" },
		"input":  func(c *Case) { c.Call.Input = "a" },
		"rule":   func(c *Case) { c.Verdict.Rule = "git.discard" },
		"action": func(c *Case) { c.Verdict.Action = gate.Deny },
	} {
		other := c
		change(&other)
		if must(l.Settle(other, start)).Approved {
			t.Errorf("approved with another %s", name)
		}
	}
	if !must(l.Settle(c, start)).Approved {
		t.Error("the call itself is not approved")
	}
}

func TestParallelHooksShareOneApproval(t *testing.T) {
	const hooks = 16
	l, c := Ledger{Dir: t.TempDir()}, asking("dropdb app")
	must(l.Approve(filed(l, c), start))
	var passed atomic.Int32
	var all sync.WaitGroup
	for range hooks {
		all.Go(func() {
			if must(l.Settle(c, start)).Approved {
				passed.Add(1)
			}
		})
	}
	all.Wait()
	entries, damaged, err := l.Entries()
	if passed.Load() != 1 || len(entries) != hooks+2 || damaged != 0 || err != nil {
		t.Errorf("%d passed, %d entries, %d damaged, %v", passed.Load(), len(entries), damaged, err)
	}
}

func TestLogIsBounded(t *testing.T) {
	l := Ledger{Dir: t.TempDir()}
	const written = 8 * logFiles
	for i := range written {
		e := Entry{Time: start.Add(time.Duration(i)), Event: Asked, Record: Record{Session: strings.Repeat("x", maxLogSize/5)}}
		if err := l.log(e); err != nil {
			t.Fatal(err)
		}
	}
	files := must(filepath.Glob(filepath.Join(l.Dir, "log*")))
	for _, file := range files {
		if size := must(os.Stat(file)).Size(); size > maxLogSize || len(files) != logFiles {
			t.Errorf("%s has %d bytes, and is one of %d", file, size, len(files))
		}
	}
	entries, _, _ := l.Entries()
	for i, e := range entries {
		if want := start.Add(time.Duration(written - len(entries) + i)); !e.Time.Equal(want) {
			t.Errorf("entry %d is of %v", i, e.Time)
		}
	}
}
