package git_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"rein/internal/git"
	"rein/internal/testenv"
)

func TestOnlyTheNamedAttributesGiveTheUnionDriver(t *testing.T) {
	inEachFormat(t, func(t *testing.T, f testenv.Folder) {
		const each = `mkdir -p d/e; for f in log d/log d/e/log 'd/[a]* "é"' d/a; do echo %s >>"$f"; done; `
		m := fork(f, fmt.Sprintf(each, "base")+"seq 9 >clean", fmt.Sprintf(each, "ours")+"sed -i s/1/one/ clean",
			fmt.Sprintf(each, "theirs")+"sed -i s/9/nine/ clean")
		const odd = `d/[a]* "é"`
		all := []string{odd, "d/a", "d/e/log", "d/log", "log"}
		cases := []struct {
			script    string
			conflicts []string
		}{
			{``, all},
			{`echo '* merge=union' >.gitattributes`, nil},
			{`printf '\357\273\277* merge=union\r\n' >.gitattributes`, nil},
			{`printf '* merge=union\nclean binary\n' >.gitattributes`, nil},
			{`echo '/log merge=union' >.gitattributes`, all[:4]},
			{`echo '*é* merge=union' >.gitattributes`, all[1:]},
			{`echo 'log merge=union' >d/.gitattributes`, []string{odd, "d/a", "log"}},
			{`echo '[attr]both merge=union' >.gitattributes; echo '* both' >d/e/.gitattributes`, []string{odd, "d/a", "d/log", "log"}},
			{`echo '* merge=union' >.gitattributes; echo '* !merge' >d/e/.gitattributes`, []string{"d/e/log"}},
			{`echo '* merge=reunion' >.gitattributes`, all},
			{`ln -s '* merge=union' .gitattributes`, all},
		}
		var threeWays []git.ThreeWay
		var joins []git.Join
		for _, c := range cases {
			m.Attributes = save(f, "git switch -q --detach main 2>/dev/null; "+c.script)
			threeWays = append(threeWays, m)
			joins = append(joins, git.Join{Parents: []git.ID{resolve(f, "ours"), resolve(f, "theirs")}, Attributes: resolve(f, "HEAD")})
		}
		f.Sh(`git switch -q ours; mkdir -p .git/info; echo '* merge=union' | tee .gitattributes .git/info/attributes ~/attributes
			git config --global core.attributesFile ~/attributes; git config merge.reunion.driver true; git config merge.union.driver true`)
		r := f.Open()
		for i, got := range append(must(r.MergeTrees(threeWays...)), must(r.Join(joins...))...) {
			c := cases[i%len(cases)]
			if !slices.Equal(got.Conflicts, c.conflicts) || got.Clean != (c.conflicts == nil) {
				t.Errorf("%s: got %+v", c.script, got)
			}
			if text := content(r, got.Tree, "d/e/log"); got.Clean && text != "base\nours\ntheirs\n" {
				t.Errorf("%s: got %q", c.script, text)
			}
		}
	})
}

func TestPreferTheirsTakesTheirVersionOfOtherConflicts(t *testing.T) {
	for name, c := range map[string]struct{ base, ours, theirs, want string }{
		"both add":              {"", "echo 1 >f", "echo 2 >f; chmod +x f", "echo 2 >f; chmod +x f"},
		"they delete":           {"echo 0 >f", "echo 1 >f", "rm f", ""},
		"we delete":             {"echo 0 >f", "rm f", "echo 2 >f", "echo 2 >f"},
		"binary":                {`printf '0\0' >f`, `printf '1\0\n<<<<<<<\n' >f`, `printf '2\0' >f`, `printf '2\0' >f`},
		"links":                 {"ln -s 0 f", "ln -sf 1 f", "ln -sf 2 f", "ln -s 2 f"},
		"their link, our file":  {"", "echo 1 >f", "ln -s 2 f", "ln -s 2 f"},
		"their file, our link":  {"", "ln -s 1 f", "echo 2 >f", "echo 2 >f"},
		"their file, our dir":   {"", "mkdir f; echo 1 >f/g", "echo 2 >f", "echo 2 >f"},
		"their dir, our file":   {"", "echo 1 >f", "mkdir f; echo 2 >f/g", "mkdir f; echo 2 >f/g"},
		"our mode, both's text": {"echo 0 >f", "echo 1 >f; chmod +x f", "echo 2 >f", "echo 2 >f; chmod +x f"},
		"we rename":             {"seq 30 >f", "rm f; seq 0 31 >g", "seq 30 >f; echo x >>f", "seq 0 30 >g; echo x >>g"},
		"both rename":           {"seq 30 >f", "rm f; seq 31 >g", "mv f h; echo x >>h", "seq 30 >h; echo x >>h"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := testenv.NewRepo(t)
			m := fork(f, c.base+"\n", c.ours+"; echo kept >other", c.theirs)
			m.PreferTheirs = true
			want := git.Merged{Tree: save(f, "rm -r *; echo kept >other; "+c.want), Clean: true}
			r := f.Open()
			if got := must(r.MergeTrees(m))[0]; !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, which differs in %v", got, must(r.Diff(want.Tree, got.Tree)))
			}
		})
	}
}

// The lines include markers of several sizes, both line endings and a missing last newline.
func TestPreferTheirsMergesTextAsGitDoes(t *testing.T) {
	inEachFormat(t, func(t *testing.T, f testenv.Folder) {
		const files = 300
		random := rand.New(rand.NewPCG(1, 2))
		words := []string{"a", "b", "c", "d", "e", "f", "", "=======", "<<<<<<< x", ">>>>>>> x", "========", ">>>>>>>>>"}
		word := func() string { return words[random.IntN(len(words))] }
		bases := make([][]string, files)
		for i := range bases {
			for range 1 + random.IntN(20) {
				bases[i] = append(bases[i], word())
			}
		}
		write := func(edits int) git.ID {
			for i, lines := range bases {
				for range edits {
					at := random.IntN(len(lines) + 1)
					end := min(len(lines), at+random.IntN(3))
					lines = slices.Concat(lines[:at], []string{word(), word()}[:random.IntN(3)], lines[end:])
				}
				newline := []string{"\n", "\r\n"}[i%2]
				f.Write(fmt.Sprint(i), strings.Join(lines, newline)+strings.Repeat(newline, random.IntN(2)))
			}
			f.Write(".gitattributes", "*0 merge=union\n")
			return save(f, "")
		}
		m := git.ThreeWay{Base: write(0), PreferTheirs: true}
		f.Git("switch", "-qc", "theirs")
		m.Theirs, m.Attributes = write(2), m.Base
		f.Git("switch", "-q", "main")
		m.Ours = write(2)
		want := git.ID(f.Sh("git merge -q -X theirs theirs >/dev/null; git rev-parse HEAD^{tree}"))
		r := f.Open()
		for _, c := range must(r.Diff(want, must(r.MergeTrees(m))[0].Tree)) {
			t.Errorf("%s: got %q, want %q", c.Path, must(r.Read(string(c.New.ID()))).Data, content(r, want, c.Path))
		}
	})
}

func TestJoinMakesWhatGitMergeDoes(t *testing.T) {
	inEachFormat(t, func(t *testing.T, f testenv.Folder) {
		fork(f, "seq 20 >f", "sed -i 1d f", "sed -i 10d f")
		save(f, "git switch -qc third main; sed -i 20d f")
		save(f, "git switch -qc clash main; sed -i 1s/1/one/ f")
		two := save(f, "git switch -q --detach ours; git merge -q theirs >/dev/null")
		three := save(f, "git switch -q --detach ours; git merge -q theirs third >/dev/null")
		join := func(names string) (j git.Join) {
			for name := range strings.FieldsSeq(names) {
				j.Parents = append(j.Parents, resolve(f, name))
			}
			return j
		}
		got := must(f.Open().Join(join("ours theirs third"), join("ours theirs"), join("ours clash third")))
		want := []git.Merged{{Tree: three, Clean: true}, {Tree: two, Clean: true}, {Tree: got[2].Tree, Conflicts: []string{"f"}}}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}

// manyMerges makes n merges of different trees, which all change the file f on both sides.
func manyMerges(r *git.Repo, m git.ThreeWay, n int) []git.ThreeWay {
	merges := make([]git.ThreeWay, n)
	for i := range merges {
		add := map[string]git.Version{fmt.Sprint("new", i): must(r.VersionAt(m.Base, "f"))}
		merges[i] = m
		for _, tree := range []*git.ID{&merges[i].Base, &merges[i].Ours, &merges[i].Theirs, &merges[i].Attributes} {
			if *tree != "" {
				*tree = must(r.Edited(*tree, add))
			}
		}
	}
	return merges
}

func TestABatchOfMergesSharesItsProcesses(t *testing.T) {
	f := testenv.NewRepo(t)
	m := fork(f, "echo ======= >f; echo 0 >log; echo '* text' >.gitattributes", "echo 1 | tee -a f log >/dev/null", "echo 2 | tee -a f log >/dev/null")
	m.Attributes = m.Base
	union := save(f, "echo 'log merge=union' >.gitattributes")
	r, runs := traced(t, f)
	must(r.MergeTrees(manyMerges(r, m, 20)...))
	if runs("merge-tree") != 1 || runs("check-attr") != 0 {
		t.Errorf("without union: %d processes", runs("\n"))
	}
	before := runs("\n")
	m.Attributes, m.PreferTheirs = union, true
	for _, got := range must(r.MergeTrees(manyMerges(r, m, 20)...)) {
		if text := content(r, got.Tree, "f") + content(r, got.Tree, "log"); text != "=======\n2\n0\n1\n2\n" {
			t.Fatalf("got %q", text)
		}
	}
	if n := runs("\n") - before; n != 5 {
		t.Errorf("with union and theirs: %d processes", n)
	}
}

// A server's hook sees new objects only through its environment, and may write none.
func TestMergesWorkInQuarantineAndLeaveNothing(t *testing.T) {
	f := testenv.NewRepo(t)
	m := fork(f, "echo 0 | tee f log >/dev/null; echo 'log merge=union' >.gitattributes", "echo 1 | tee -a f log >/dev/null",
		"echo 2 | tee -a f log >/dev/null")
	m.Attributes, m.PreferTheirs = m.Ours, true
	f.Sh("git init -q --bare ../server; git push -q ../server main; cp -r .git/objects ../server/objects/incoming")
	server := f.In("../server")
	server.Env = append(slices.Clip(server.Env), "GIT_DIR=.", "GIT_QUARANTINE_PATH="+server.Dir+"/objects/incoming",
		"GIT_OBJECT_DIRECTORY="+server.Dir+"/objects/incoming", "GIT_ALTERNATE_OBJECT_DIRECTORIES="+server.Dir+"/objects")
	before := server.Sh("find .")
	r := server.Open()
	tree := must(r.MergeTrees(m))[0].Tree
	if got := content(r, tree, "f") + content(r, tree, "log"); got != "0\n2\n0\n1\n2\n" {
		t.Errorf("got %q", got)
	}
	if got := must(r.CountLines(m.Base, tree)); !slices.Equal(got, []git.LineCount{{Path: "f", Added: 1}, {Path: "log", Added: 2}}) {
		t.Errorf("got %v", got)
	}
	if after := server.Sh("find ."); after != before {
		t.Errorf("the repository changed:\n%s", after)
	}
}

func BenchmarkMergeTrees(b *testing.B) {
	f := testenv.NewRepo(b)
	m := fork(f, "seq 100 >f", "sed -i 1d f", "sed -i 90d f")
	for _, n := range []int{1, 1000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				r := f.Open()
				merges := manyMerges(r, m, n)
				b.StartTimer()
				must(r.MergeTrees(merges...))
			}
		})
	}
}
