package undo

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"rein/internal/disk"
	"rein/internal/testenv"
)

var seeds = flag.Uint64("seeds", uint64(testenv.Size(4, 25)), "how many histories each property test plays")

// A desk is a repository in which an agent works.
type desk struct {
	testenv.Folder
	t       *testing.T
	tree    Tree
	session Session
}

func newDesk(t *testing.T, options ...string) *desk {
	t.Parallel()
	repo := testenv.NewRepo(t, options...)
	top := disk.Resolve(repo.Dir)
	tree := Tree{Top: top, store: storeOf(t.TempDir(), top), env: repo.Env, limits: limits{age: time.Hour, total: 1 << 30}}
	return &desk{repo, t, tree, Session{Agent: "test", ID: "one", Here: tree}}
}

// step runs a script as an agent's call, and returns the notice after it.
func (d *desk) step(script string) string {
	call := Call{Command: script, Opaque: true}
	d.session.Before(call, false)
	d.Sh(script)
	notice, _ := d.session.After(call)
	if strings.Contains(notice, "snapshot-failed") {
		d.t.Fatal(notice)
	}
	return notice
}

func (d *desk) undo(r Request) Outcome {
	d.t.Helper()
	plan, err := d.tree.Plan(r)
	if err != nil {
		d.t.Fatal(err)
	}
	outcome, err := d.tree.Apply(plan)
	if err != nil {
		d.t.Fatal(err)
	}
	return outcome
}

// files returns each file's mode and content, without the help of the code under test.
func (d *desk) files() map[string]string {
	all := map[string]string{}
	err := filepath.WalkDir(d.Dir, func(path string, e fs.DirEntry, err error) error {
		if err == nil && e.Name() == ".git" {
			return fs.SkipDir
		} else if err != nil || e.IsDir() {
			return err
		}
		info, _ := e.Info()
		content, err := os.Readlink(path)
		if err != nil {
			data, _ := os.ReadFile(path)
			content = string(data)
		}
		all[strings.TrimPrefix(path, d.Dir+"/")] = info.Mode().String() + " " + content
		return nil
	})
	if err != nil {
		d.t.Fatal(err)
	}
	return all
}

func (d *desk) expect(when string, want map[string]string) {
	d.t.Helper()
	if got := d.files(); !maps.Equal(got, want) {
		d.t.Fatalf("%s, the files are\n%q, and should be\n%q", when, got, want)
	}
}

// A player makes up what people and agents do. Each file that it writes has new content.
type player struct {
	*rand.Rand
	written int
}

var playedPaths = []string{"a", "b", "c", "src/d", "src/e", "src/deep/f", "notes/g", ".env", "new/h"}

func (p *player) path() string { return playedPaths[p.IntN(len(playedPaths))] }

func (p *player) write(path string) string {
	p.written++
	return fmt.Sprintf("rm -rf %s; mkdir -p $(dirname %[1]s); echo version %d >%[1]s", path, p.written)
}

func (p *player) script() string {
	const moveFolder = "mv src/deep notes/"
	var lines []string
	for range 1 + p.IntN(3) {
		a, b := p.path(), p.path()
		choices := []string{
			p.write(a), p.write(b), "rm -rf " + a, "rm -rf " + filepath.Dir(a) + "/deep notes", "mv " + a + " " + b, moveFolder,
			"test -L " + a + " || chmod +x " + a, "ln -sfn nowhere " + a, "git add " + a, "git rm -qf --cached " + a, "git mv -f " + a + " " + b,
			"git reset -q --hard", "git clean -qfdx", "git checkout -q .", "git stash -qu", "git stash pop -q", "git reset -q",
			"rm -rf new; echo file >new", "echo src/ >>.gitignore", "rm .gitignore",
		}
		choice := choices[p.IntN(len(choices))]
		lines = append(lines, "{ "+choice+"; } 2>/dev/null || true")
		if choice == moveFolder {
			break // once the old place is filled again, nothing proves that the new one was empty
		}
	}
	return strings.Join(lines, "\n")
}

func (d *desk) seed(p *player) {
	d.Sh("printf 'notes/\n.env\n' >.gitignore")
	for _, path := range playedPaths[:6] {
		d.Sh(p.write(path))
	}
	d.Sh("git add -A; git commit -qm start")
	for range 3 {
		d.Sh(p.write(p.path()))
	}
}

// Whatever a step does, an undo gives the files as they were, a second one gives them as the
// step left them, and going back to the first step gives the start. The index is never written.
func TestAnyStepCanBeTakenBack(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d, p := newDesk(t), &player{Rand: rand.New(rand.NewPCG(seed, 1))}
			d.seed(p)
			start, staged := d.files(), false
			for range 6 {
				before, last, script := d.files(), d.tree.NewestStep().ID, p.script()
				t.Log(script)
				d.step(script)
				after, index := d.files(), d.Sh("cksum .git/index")
				if maps.Equal(before, after) {
					staged = staged || d.tree.NewestStep().changesFiles() && d.tree.NewestStep().ID != last
					continue
				}
				d.undo(Request{})
				staged = d.expectOrStaged("after an undo", before) || staged
				d.undo(Request{})
				if d.expect("after undoing the undo", after); d.Sh("cksum .git/index") != index {
					t.Fatal("the index was written")
				}
			}
			if d.tree.NewestStep().ID > 0 && !staged {
				d.undo(Request{To: 1})
				d.expect("after going back to the first step", start)
			}
		})
	}
}

// expectOrStaged allows for one thing more than expect: work that only the index had comes back as a file.
func (d *desk) expectOrStaged(when string, want map[string]string) (staged bool) {
	d.t.Helper()
	want = maps.Clone(want)
	got := d.files()
	for step := range d.tree.Steps() {
		for _, c := range step.Changes {
			if step.Agent != Undo && c.Before.isStored() && c.Before.FromGit && got[string(c.Path)] != want[string(c.Path)] {
				want[string(c.Path)], staged = got[string(c.Path)], true
			}
		}
	}
	d.expect(when, want)
	return staged
}

// A person works between an agent's turns. No version of theirs is ever lost, and no undo changes
// a file that they wrote last.
func TestAPersonsWorkIsKeptAndLeftAlone(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d, p := newDesk(t), &player{Rand: rand.New(rand.NewPCG(seed, 2))}
			d.seed(p)
			var theirs []string
			for range 4 {
				d.step(p.script())
				d.session.Stop(false)
				path := p.path()
				d.Sh("test ! -f new || rm new; " + p.write(path))
				written := d.files()[path]
				theirs = append(theirs, fmt.Sprintf("version %d\n", p.written))
				if newest := d.tree.NewestStep().ID; newest > 0 && p.IntN(2) == 0 {
					d.undo(Request{To: 1 + p.IntN(newest), Paths: [][]Path{nil, {Path(path)}}[p.IntN(2)]})
					if got := d.files()[path]; got != written {
						t.Fatalf("an undo made %q of %s, which was %q", got, path, written)
					}
				}
			}
			d.step("git reset -q --hard; git clean -qfdx; git stash clear; git gc -q --prune=now")
			d.tree.limits.total = 16 << 20
			if err := d.tree.keep(func(k *keeper) error { k.Pruned = time.Time{}; return k.retake(false) }); err != nil {
				t.Fatal(err)
			}
			kept := d.Sh("cat " + d.tree.store.path(objectsDir) + "/*; echo .")
			for _, version := range theirs {
				if !strings.Contains(kept, version) {
					t.Errorf("%q is lost", version)
				}
			}
		})
	}
}

func TestOrdinaryCallsStartNoProcess(t *testing.T) {
	d := newDesk(t)
	d.Sh("echo a >a; git add a; git commit -qm a; echo b >b")
	d.step("true")
	d.session.Here.env = append(slices.Clone(d.Env), "GIT_TRACE="+d.Dir+"/../trace")
	edit := Call{Command: "write", Paths: []string{d.Dir + "/a", d.Dir + "/b"}}
	command := Call{Command: "make", Opaque: true}
	d.session.Before(edit, true)
	d.Sh("echo more >>a; echo more >>b")
	d.session.Before(command, true)
	if disk.Exists(d.Dir + "/../trace") {
		t.Errorf("git ran before a call:\n%s", d.Sh("cat ../trace"))
	}
	d.Sh("echo again >>a; echo c >c")
	d.session.After(command)
	if runs := d.Sh("grep -c built-in ../trace"); runs != "1" {
		t.Errorf("git ran %s times after a call:\n%s", runs, d.Sh("cat ../trace"))
	}
}

func TestCommittedFilesComeBackAsGitChecksThemOut(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			d := newDesk(t, "--object-format="+format)
			d.Sh(`echo '*.txt text eol=crlf' >.gitattributes; printf 'one\r\n' >a.txt; printf 'two\r\n' >b.txt; printf 'three\r\n' >c.txt
				git add -A; git commit -qm start; chmod 600 c.txt; printf 'mine\r\nmixed\n' >mine.txt; git add mine.txt; sleep 0.02`)
			before := d.files()
			d.step("rm a.txt; echo x >c.txt; git rm -qf mine.txt")
			d.session.Before(Call{Command: "write", Paths: []string{d.Dir + "/b.txt"}}, true)
			d.Sh("echo x >b.txt")
			d.step("git commit -qm moved --allow-empty")
			d.undo(Request{To: 1})
			d.expect("after an undo", before)
		})
	}
}

// A step may move HEAD. What it leaves uncommitted is compared with the HEAD that it found.
func TestStepsThatMoveHead(t *testing.T) {
	d := newDesk(t)
	d.Sh("echo 1 >a; git add a; git commit -qm 1; echo 2 >a; echo b >b; git add -A; git commit -qm 2; echo mine >mine")
	before := d.files()
	if d.step("git reset -q HEAD~"); d.tree.NewestStep().ID != 0 {
		t.Errorf("a reset that changed no file is a step: %v", d.tree.NewestStep())
	}
	if d.step("git add a b; git commit -qm again"); d.tree.NewestStep().ID != 0 {
		t.Errorf("a commit is a step: %v", d.tree.NewestStep())
	}
	d.step("git reset -q HEAD~; echo 3 >a; echo other >b; rm mine")
	d.undo(Request{})
	d.expect("after an undo", before)
}

func TestFoldersPastTheLimitsAreNamed(t *testing.T) {
	d := newDesk(t)
	d.Sh(fmt.Sprintf(`echo data/ >.gitignore; mkdir data node_modules; echo mine >mine
		(cd data; seq %d | xargs touch); (cd node_modules; seq %d | xargs touch)`, maxIgnoredFolder+1, maxToolFolder+1))
	if notice := d.session.Start(); notice != "rein undo keeps no copy of: data/ (it holds more than 2000 files)" {
		t.Errorf("the notice is %q", notice)
	}
	notice := d.step("rm -r data node_modules mine")
	if !strings.Contains(notice, "files: mine\n  gone, with no copy: data/ (") || strings.Contains(notice, "node_modules") {
		t.Errorf("the notice is %q", notice)
	}
}

func TestSessionsAtOnceLoseNothing(t *testing.T) {
	d := newDesk(t)
	const sessions = 8
	d.Sh(fmt.Sprintf("for i in $(seq %d); do echo work $i >$i; done", sessions))
	before := d.files()
	d.session.Start()
	var all sync.WaitGroup
	for i := range sessions {
		all.Go(func() {
			own := *d
			own.session.ID = fmt.Sprint(i)
			own.step(fmt.Sprintf("rm %d", i+1))
		})
	}
	all.Wait()
	d.undo(Request{To: 1})
	d.expect("after an undo", before)
}

func TestRewriteIsToldFromAnEdit(t *testing.T) {
	const base, added = "func total() int {\n\treturn sum(items)\n}\n", "func tax() int {\n\treturn total() * rate\n}\n"
	for after, want := range map[string]bool{
		base + added + "more\n":                             false,
		base + strings.ReplaceAll(added, "\t", "    "):      false,
		base + strings.Replace(added, "rate", "percent", 1): false,
		added:                    false,
		base + "// generated\n":  true,
		"something else again\n": true,
		"":                       true,
	} {
		if got := remainingShare([]byte(base), []byte(base+added), []byte(after)) < 1.0/3; got != want {
			t.Errorf("%q: got %t", after, got)
		}
	}
}

func TestOneCharacterOfAnUnspacedLineIsAnEdit(t *testing.T) {
	const line = "我们今天讨论如何保存尚未提交的工作"
	if share := remainingShare(nil, []byte(line), []byte(strings.Replace(line, "今", "明", 1))); share < 0.75 {
		t.Errorf("%.2f remains", share)
	}
}

func FuzzPathSurvivesTheStore(f *testing.F) {
	for _, name := range []string{"a/b", "caf\xe9", `"quoted"`, "é\n"} {
		f.Add(name)
	}
	s := store{f.TempDir()}
	unlock, err := s.lock(time.Second)
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(unlock)
	f.Fuzz(func(t *testing.T, name string) {
		if err := save(s, snapshotFile, snapshot{Files: map[Path]file{Path(name): {Kind: named}}}); err != nil {
			t.Fatal(err)
		}
		if got, err := s.loadSnapshot(); err != nil || got.Files[Path(name)].Kind != named {
			t.Errorf("%q came back as %v, %v", name, got.Files, err)
		}
	})
}
