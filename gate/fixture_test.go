package gate_test

import (
	"bytes"
	"crypto/ed25519"

	"golang.org/x/crypto/ssh"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/testenv"
	"rein/notes"
)

// A project is a repository with a policy and no hooks, driven through the library.
type project struct {
	testenv.Folder
	t testenv.T
}

// keyOf returns the same key for the same name.
func keyOf(name string) notes.Signer {
	key, err := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(bytes.Repeat([]byte(name), 32)[:32]))
	if err != nil {
		panic(err)
	}
	return notes.NewSigner(key)
}

func newProject(t testenv.T, people ...string) project {
	p := project{testenv.NewRepo(t), t}
	var signers string
	for _, name := range people {
		signers += name + "@example.com " + keyOf(name).Key().String() + "\n"
	}
	p.Write(gate.PolicyFile, "")
	p.Write(gate.SignersFile, signers)
	p.commit("Add rein")
	return p
}

func (p project) commit(message string) {
	p.t.Helper()
	p.Git("add", "--all")
	p.Git("commit", "--quiet", "--allow-empty", "-m", message)
}

func (p project) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatalf("%v", err)
	}
}

func (p project) withGate(f testenv.Folder, use func(*gate.Gate)) {
	p.t.Helper()
	repo, err := git.OpenEnv(f.Dir, f.Env)
	p.check(err)
	defer repo.Close()
	use(gate.New(repo))
}

// sign records a verdict on what a review command's argument names. The edit, if
// any, tampers with the record before it is signed.
func (p project) sign(name string, namespace notes.Namespace, kind notes.Kind, what string, edit ...func(*notes.Record)) {
	p.t.Helper()
	p.withGate(p.Folder, func(g *gate.Gate) {
		c, err := g.Select(what)
		if p.check(err); c.Empty() {
			return
		}
		records, err := g.Approval(c, keyOf(name).Key())
		if kind == notes.Reject {
			records = records[:1]
			records[0], err = g.Rejection(c)
		}
		p.check(err)
		for _, r := range records {
			r.By = name + "@example.com"
			for _, e := range edit {
				e(&r)
			}
			signed, err := notes.Sign(r, keyOf(name), namespace)
			p.check(err)
			p.check(g.Reviews().Append(signed))
		}
	})
}

// verify judges main..topic in a repository that holds those and the notes alone.
func (p project) verify() (v gate.Verdict) {
	p.t.Helper()
	p.Sh(`rm -rf ../verifier; git init -q --bare --template= ../verifier
		git -C ../verifier fetch -q ../repo main:main topic:topic 'refs/notes/*:refs/notes/*'`)
	p.withGate(p.In("../verifier"), func(g *gate.Gate) {
		target, tip, err := g.Ends("main..topic")
		p.check(err)
		v, err = g.Range(gate.AtMerge, target, tip)
		p.check(err)
	})
	return v
}
