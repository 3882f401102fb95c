package git_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"rein/internal/git"
	"rein/internal/testenv"
)

func TestPeopleAreReadAsTheCommitSpellsThem(t *testing.T) {
	f := testenv.NewRepo(t)
	f.Write("../message", "Add\n\nauthor Eve <eve@x>\nSee Co-authored-by: Eve <eve@x>\n\nCo-authored-by: Zoë Ng <Zoe@x>\r\n"+
		"CO-AUTHORED-BY:<cat@x>\nco-authored-by : Dan dan@x\nCo-authored-by: Fay\nCo-authored-by:\nCo-authored-by: Fay\n")
	save(f, "echo 'Other <other@x> <ann@example.com>' >.mailmap")
	f.Sh(`git switch -qc topic; touch f; git add f; git commit -q --cleanup=verbatim --author 'Bob B <bob@x>' -F ../message
		git switch -q main; git merge -q --squash topic; git commit -q --no-edit`)
	ann := git.Person{Name: "ann", Email: "ann@example.com"}
	others := []git.Person{{Name: "Zoë Ng", Email: "Zoe@x"}, {Email: "cat@x"}, {Name: "Dan", Email: "dan@x"}, {Name: "Fay"}}
	want := []git.Credit{
		{Author: git.Person{Name: "Bob B", Email: "bob@x"}, Committer: ann, CoAuthors: others},
		{Author: ann, Committer: ann, CoAuthors: others, Squashed: []git.Person{{Name: "Bob B", Email: "bob@x"}}},
		{Author: ann, Committer: ann},
	}
	r := f.Open()
	if got := must(r.People([]git.ID{resolve(f, "topic"), resolve(f, "main"), resolve(f, "main~")})); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if _, err := r.People([]git.ID{resolve(f, "main^{tree}")}); err == nil {
		t.Error("a tree passed for a commit")
	}
}

// No message can change the author, or hide a co-author who follows it.
func FuzzCredit(f *testing.F) {
	f.Add("Add\n\n  co-authored-by: A <a@x>\nauthor B <b@x> 1 +0000\nCo-authored-by: c@x <")
	f.Fuzz(func(t *testing.T, message string) {
		git.ParseCredit(message)
		c := git.ParseCredit("author A <a@x> 1 +0000\n\n" + message + "\nCo-authored-by: Z <z@x>")
		if c.Author != (git.Person{Name: "A", Email: "a@x"}) || !slices.Contains(c.CoAuthors, git.Person{Name: "Z", Email: "z@x"}) {
			t.Errorf("got %+v", c)
		}
		for _, p := range c.CoAuthors {
			if p == (git.Person{}) || strings.Contains(p.Name+p.Email, "\n") {
				t.Errorf("got %q", p)
			}
		}
	})
}
