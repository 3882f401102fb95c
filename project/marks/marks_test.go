package marks

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/testenv"
	"rein/project"
)

// A desk is a repository whose branch, topic, has changed line 5 of the file a, and added b.
type desk struct {
	testenv.Folder
	t testenv.T
}

func newDesk(t testenv.T) desk {
	d := desk{testenv.NewRepo(t), t}
	d.Write(gate.PolicyFile, "protected = [\"main\"]\n")
	signer, err := project.Of(d.Open()).User.Automatic()
	d.must(err)
	d.Write(gate.SignersFile, "ann@example.com "+signer.Key().String()+"\n")
	d.Sh(`seq 30 >a; git add .; git commit -qm Start
		git switch -qc topic; sed -i s/^5$/five/ a; echo b >b; git add .; git commit -qm Work`)
	return d
}

func (d desk) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatalf("%v", err)
	}
}

func (d desk) open(name string) (*project.Project, gate.Change, []git.FileDiff) {
	p := project.Of(d.Open())
	c, err := p.Gate.Select(name)
	d.must(err)
	diffs, err := p.Repo.FileDiffs(c.Base, c.Tree)
	d.must(err)
	return p, c, diffs
}

func (d desk) markAll(name string) Book {
	p, c, diffs := d.open(name)
	book, err := Of(p, c)
	d.must(err)
	d.must(book.Add(diffs...))
	return book
}

// left says what there is to read of each file, and any warning.
func (d desk) left() string {
	p, c, diffs := d.open("main..HEAD")
	var all []string
	memory, err := Recall(p, c, func(line string) { all = append(all, line) })
	d.must(err)
	progress, err := memory.Progress(diffs)
	d.must(err)
	for i, p := range progress {
		state := "all"
		switch {
		case p.Done():
			state = "none"
		case p.Stale:
			state = "stale"
		case p.Rest != nil:
			state = ""
			for _, h := range p.Rest.Edits {
				state += fmt.Sprint(h.Removed, h.Added)
			}
		}
		all = append(all, diffs[i].Path+": "+state)
	}
	return strings.Join(all, ", ")
}

const rebase = "git commit -qam Base; git switch -q topic; git rebase -q -X theirs main"

func TestWhatIsLeftToRead(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"nothing has happened":   {"", "a: none, b: none"},
		"the commit is reworded": {"git commit -q --amend -m Other", "a: none, b: none"},
		"a clean rebase":         {"git switch -q main; sed -i s/^20$/twenty/ a; " + rebase, "a: none, b: none"},
		"the next round":         {"sed -i s/^9$/nine/ a; git commit -qam More", "a: [9] [nine], b: none"},
		"a rebase and a new round": {
			"git switch -q main; sed -i s/^20$/twenty/ a; " + rebase + "; echo c >>b; sed -i s/^9$/nine/ a; git commit -qam More",
			"a: [9] [nine], b: [] [c]",
		},
		"a rebase with a conflict": {"git switch -q main; sed -i s/^5$/V/ a; " + rebase, "a: stale, b: none"},
		"a rebase that undoes the base's work": {
			"git switch -q main; sed -i s/^20$/twenty/ a; " + rebase + "; sed -i s/twenty/20/ a; git commit -q --amend -am Work",
			"a: [twenty] [20], b: none",
		},
		"only the mode changes":      {"chmod +x b; git commit -qam Mode", "a: none, b: "},
		"the file becomes a link":    {"rm b; ln -s a b; git commit -qam Link", "a: none, b: [b] [][] [a]"},
		"the file is moved":          {"git mv a c; git commit -qm Move", "b: none, c: all"},
		"the file is deleted":        {"git rm -q a; git commit -qm Delete", "a: stale, b: none"},
		"another branch has its own": {"git switch -qc other; git commit -q --allow-empty -m Other", "a: all, b: all"},
		"git has thrown the marked version away": {
			"echo c >b; git commit -q --amend -am Work; git reflog expire --expire=now --all; git gc -q --prune=now", "a: none, b: stale",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			d.markAll("main..HEAD")
			d.Sh(c.script)
			if got := d.left(); got != c.want {
				t.Errorf("left to read: %s\nwant: %s", got, c.want)
			}
		})
	}
}

func TestMarksOfCommitsAddUp(t *testing.T) {
	d := newDesk(t)
	d.Sh("sed -i s/^9$/nine/ a; git commit -qam More")
	d.markAll("HEAD")
	if got := d.left(); got != "a: [5] [five], b: all" {
		t.Errorf("after the second commit: %s", got)
	}
	book := d.markAll("HEAD~")
	if got := d.left(); got != "a: none, b: none" {
		t.Errorf("after both: %s", got)
	}
	d.must(book.Clear("a"))
	if got := d.left(); got != "a: all, b: none" {
		t.Errorf("after clearing: %s", got)
	}
}

func TestDamagedMarksCostAWarning(t *testing.T) {
	d := newDesk(t)
	book := d.markAll("main..HEAD")
	for content, want := range map[string]string{`{"v":1,"fil`: "damaged", `{"v":2,"files":{}}`: "newer"} {
		d.must(os.WriteFile(book.file, []byte(content), 0o600))
		if got := d.left(); !strings.Contains(got, want) || !strings.HasSuffix(got, "a: all, b: all") {
			t.Errorf("with %s: %s", content, got)
		}
		if book.Clear("a") == nil {
			t.Errorf("%s was overwritten", content)
		}
	}
}

// A way joins only steps that were marked, in whatever order and with whatever loops.
func TestAWayIsMadeOfMarks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		version := rapid.SampledFrom([]git.Version{"", "a", "b", "c", "d"})
		marks := rapid.SliceOf(rapid.Custom(func(t *rapid.T) mark {
			return mark{Old: version.Draw(t, "old"), New: version.Draw(t, "new")}
		})).Draw(t, "marks")
		end := version.Draw(t, "end")
		way, ok := wayTo(marks, end, version.Draw(t, "start"))
		reached := map[git.Version]bool{way.Old: true}
		for range marks {
			for _, m := range marks {
				reached[m.New] = reached[m.New] || reached[m.Old]
			}
		}
		if ok && (way.New != end || !reached[end]) {
			t.Fatalf("no marks lead from %q to %q", way.Old, end)
		}
	})
}
