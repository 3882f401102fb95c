package rebuild_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"rein/gate/history/rebuild"
	"rein/internal/git"
	"rein/internal/testenv"
)

func finds(base, from, to, approved []byte) bool {
	got, ok := rebuild.File(base, from, to, func(text []byte) bool { return bytes.Equal(text, approved) })
	return ok && bytes.Equal(got, approved)
}

// Each letter is a line.
func TestFileFindsTheApprovedText(t *testing.T) {
	for name, c := range map[string]struct{ base, from, to, approved string }{
		"separate edits":           {"abcde", "Abcde", "AbcdE", "abcdE"},
		"the target did nothing":   {"abc", "abc", "aBc", "aBc"},
		"the target made one hunk": {"abcdefg", "AbCdefg", "AbCdefG", "abCdefG"},
		"the target made them all": {"abcde", "AbCde", "AbCde", "AbCde"},
		"union, theirs last":       {"ab", "aXb", "aXYb", "aYb"},
		"union, theirs first":      {"ab", "aXb", "aYXb", "aYb"},
		"union with shared lines":  {"ab", "aHX_b", "aHXY_b", "aHY_b"},
		"union of new files":       {"", "X", "XY", "Y"},
		"emptied":                  {"a", "", "", ""},
	} {
		lines := func(letters string) (text []byte) {
			for _, letter := range []byte(letters) {
				text = append(text, letter, '\n')
			}
			return text
		}
		if !finds(lines(c.base), lines(c.from), lines(c.to), lines(c.approved)) {
			t.Errorf("%s: not found", name)
		}
	}
}

// A maker writes text that looks like code: many of its lines are blank or a brace.
type maker struct{ *rand.Rand }

func (m maker) lines(n int) []string {
	common := []string{"\n", "\n", "}\n", "\t}\n", "\treturn err\n"}
	lines := make([]string, n)
	for i := range lines {
		if lines[i] = fmt.Sprintln("line", m.Int()); m.IntN(5) < 2 {
			lines[i] = common[m.IntN(len(common))]
		}
	}
	return lines
}

// An edit replaces some lines of the base from a place on.
type edit struct {
	at, remove int
	add        []string
}

func (m maker) edits(n, size int) []edit {
	edits := make([]edit, n)
	for i := range edits {
		edits[i] = edit{m.IntN(size), m.IntN(3), m.lines(m.IntN(5))}
	}
	return edits
}

func apply(base []string, edits ...[]edit) string {
	all, lines := slices.Concat(edits...), slices.Clone(base)
	slices.SortStableFunc(all, func(a, b edit) int { return b.at - a.at })
	for _, e := range all {
		at := min(e.at, len(lines))
		lines = slices.Replace(lines, at, min(at+e.remove, len(lines)), e.add...)
	}
	return strings.Join(lines, "")
}

func TestFileUndoesGitsMerges(t *testing.T) {
	const files, size = 400, 120
	for _, c := range []struct {
		name          string
		shared, joins int
		leastPercent  int
	}{{"separate", 0, 0, 99}, {"shared", 2, 0, 97}, {"union", 0, 1, 95}} {
		t.Run(c.name, func(t *testing.T) {
			m, r := maker{rand.New(rand.NewPCG(1, 2))}, testenv.NewRepo(t).Open()
			var texts [3][files]string // base, from and approved
			for i := range files {
				base, shared := m.lines(size), m.edits(c.shared, size)
				target, approved := m.edits(1+m.IntN(5), size), m.edits(1+m.IntN(4), size)
				if c.joins > 0 {
					// Only the insertions at one place may conflict.
					at := m.IntN(size / 4)
					target, approved = shifted(m.edits(2, size/4), size/3), shifted(m.edits(2, size/4), 2*size/3)
					target = append(target, edit{at, 0, m.lines(1 + m.IntN(4))})
					approved = append(approved, edit{at, 0, m.lines(1 + m.IntN(4))})
				}
				texts[0][i], texts[1][i], texts[2][i] = apply(base), apply(base, target, shared), apply(base, approved, shared)
			}
			tree := func(texts []string, name func(int) string) git.ID {
				versions := map[string]git.Version{}
				for i, text := range texts {
					versions[name(i)] = git.Version("100644 " + must(r.ScratchBlob([]byte(text))))
				}
				return must(r.Edited(r.EmptyTree, versions))
			}
			name := func(i int) string { return fmt.Sprint(i) }
			merge := git.ThreeWay{Base: tree(texts[0][:], name), Ours: tree(texts[1][:], name), Theirs: tree(texts[2][:], name)}
			if c.joins > 0 {
				merge.Attributes = tree([]string{"* merge=union"}, func(int) string { return ".gitattributes" })
			}
			merged := must(r.MergeTrees(merge))[0]
			clean, found := 0, 0
			for i := range files {
				if slices.Contains(merged.Conflicts, name(i)) {
					continue
				}
				clean++
				to := must(r.Read(string(merged.Tree) + ":" + name(i))).Data
				if finds([]byte(texts[0][i]), []byte(texts[1][i]), to, []byte(texts[2][i])) {
					found++
				}
			}
			t.Logf("found %d of %d", found, clean)
			if clean < files/3 || found*100 < clean*c.leastPercent {
				t.Errorf("that is below %d%%", c.leastPercent)
			}
		})
	}
}

func shifted(edits []edit, by int) []edit {
	for i := range edits {
		edits[i].at += by
	}
	return edits
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestFileStaysWithinItsLimits(t *testing.T) {
	m := maker{rand.New(rand.NewPCG(1, 2))}
	for _, size := range []int{200, 20_000} {
		base := m.lines(size)
		target, approved := m.edits(60, size), m.edits(5, size)
		tries, total := 0, 0
		_, found := rebuild.File([]byte(apply(base)), []byte(apply(base, target)), []byte(apply(base, target, approved)), func(text []byte) bool {
			tries, total = tries+1, total+len(text)
			return false
		})
		if found || tries < 100 || tries > 4096 || total > 64<<20 {
			t.Errorf("%d lines: %d tries of %d bytes", size, tries, total)
		}
	}
}

// Whatever the texts, a side that alone changed the file is found.
func FuzzFile(f *testing.F) {
	f.Add([]byte("a\nb\n}\n\n}"), []byte("a\r\n}\n\nb\n"), []byte("\n\n}\na"))
	f.Fuzz(func(t *testing.T, a, b, c []byte) {
		if _, found := rebuild.File(a, b, c, func([]byte) bool { return false }); found {
			t.Error("it found a text that does not match")
		}
		if !finds(a, a, b, b) || !finds(a, b, b, a) {
			t.Error("not found")
		}
	})
}
