package modeltest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"rein/gate"
	"rein/gate/problem"
	"rein/internal/git"
	"rein/internal/testenv"
	"rein/notes"
)

// onGit asks the gate. People sign in a clone, and every judgement is made on a bare server
// that has only what was pushed: the records, the branches, and the commits in question.
type onGit struct {
	objectWriter
	game          *game
	random        *rand.Rand
	clone, server testenv.Folder
	hasNewRecords bool
	envs          [people][]string
}

func newOnGit(t *testing.T, g *game, seed uint64) *onGit {
	clone := testenv.NewRepo(t)
	clone.Git("init", "--quiet", "--bare", "--template=", "../server")
	o := &onGit{
		objectWriter: objectWriter{clone.In(".git"), map[git.ID]bool{}, map[*commit]git.ID{}},
		game:         g, random: rand.New(rand.NewPCG(seed, 1<<32)), clone: clone, server: clone.In("../server"),
	}
	g.breaksSignatures = true
	for p := range people {
		o.envs[p] = must(testenv.Env(filepath.Dir(clone.Dir), p.String()))
	}
	o.gitDir.Write("HEAD", "ref: refs/heads/work\n")
	o.gitDir.Write("refs/remotes/origin/main", string(o.beforePolicy()))
	adopters := []person{ann, bob}
	if g.hasRules() {
		adopters = append(adopters, cat, dan) // the first commit adds files that have owners
	}
	for _, p := range adopters {
		use(clone.Dir, o.envs[p], func(desk *gate.Gate) {
			adoption := must(desk.Select("origin/main.." + string(o.id(g.root))))
			o.store(desk, &review{kind: byHand, by: p}, must(desk.Approval(adoption, signers[p].Key())))
		})
	}
	o.push(g.root)
	o.move(g.main())
	return o
}

func use(dir string, env []string, do func(*gate.Gate)) {
	repo := must(git.OpenEnv(dir, env))
	defer repo.Close()
	do(gate.New(repo))
}

func (o *onGit) onServer(do func(*gate.Gate)) {
	if o.random.IntN(2) == 0 && damageIndex(o.server.Dir, o.random) {
		o.game.note("damage to the index", func() string { return "on the server" })
	}
	use(o.server.Dir, o.server.Env, do)
}

// push sends a commit and the records, unless the server has both.
func (o *onGit) push(c *commit) {
	isLanded := slices.ContainsFunc(o.game.branches, func(b *branch) bool { return b.tip.holds(c) })
	if isLanded && !o.hasNewRecords {
		return
	}
	o.hasNewRecords = false
	o.clone.Git("push", "--quiet", "../server", "+"+string(o.id(c))+":refs/heads/topic", string(notes.Reviews))
}

func (o *onGit) move(b *branch) {
	o.gitDir.Write("refs/remotes/origin/"+b.name, string(o.id(b.tip)))
	o.server.Write("refs/heads/"+b.name, string(o.id(b.tip)))
}

// argument returns what the reviewer types after `rein review approve`.
func (o *onGit) argument(r *review) string {
	tip := string(o.id(r.commits.last()))
	switch {
	case r.kind == uncommitted || r.kind == commitRecord:
		o.gitDir.Write("refs/heads/work", string(o.id(r.base)))
		return string(o.treeOf(r.after))
	case r.isNamed:
		return "origin/" + r.branch.name + ".." + tip
	case len(r.commits) == 1 && !r.commits.hasMerge():
		return tip
	}
	return string(o.id(r.base)) + ".." + tip
}

func (o *onGit) sign(r *review) bool {
	var records []notes.Record
	key, argument := signers[r.by].Key(), o.argument(r)
	use(o.clone.Dir, o.envs[r.by], func(desk *gate.Gate) {
		change := must(desk.Select(argument))
		switch r.kind {
		case rejection:
			records = append(records, must(desk.Rejection(change)))
		case commitRecord:
			records = must(desk.CommitRecord(change, func() notes.Key { return key }))
		case override, automaticOverride, silentOverride:
			records = o.override(desk, change, r)
		default:
			records = must(desk.Approval(change, key))
		}
		if len(records) > 0 && (records[0].Branch != r.branch.name || records[0].Late != r.isLate) {
			panic(fault(fmt.Sprintf("the %s of %s..%s is for %s, late=%t; want %s, late=%t",
				r.kind, r.base, r.commits.last(), records[0].Branch, records[0].Late, r.branch.name, r.isLate)))
		}
		o.store(desk, r, records)
	})
	return len(records) > 0
}

// override makes the records by hand where the desk refuses to, as the server must not rely on that.
func (o *onGit) override(desk *gate.Gate, change gate.Change, r *review) []notes.Record {
	records, err := desk.Override(change, signers[r.by].Key())
	if _, isRefused := errors.AsType[*problem.Refusal](err); !isRefused {
		return must(records, err)
	}
	o.game.tally["override that the desk refuses"]++
	records = must(desk.Approval(change, signers[r.by].Key()))
	for i := range records {
		records[i].Kind = notes.Override
	}
	return records
}

func (o *onGit) store(desk *gate.Gate, r *review, records []notes.Record) {
	for _, record := range records {
		record.By, record.Time, record.Reason = r.by.email(), clock(r.time), r.kind.reason()
		signed := must(notes.Sign(record, signers[r.by], r.kind.namespace()))
		if r.isBroken {
			signed.Line = withWrongSignature(signed.Line, o.random)
		}
		check(desk.Reviews().Append(signed))
		o.hasNewRecords = true
	}
}

func (o *onGit) receives(update gate.Update) (passed bool) {
	o.onServer(func(server *gate.Gate) {
		outcomes := must(server.Receive([]gate.Update{update}))
		if len(outcomes) != 1 {
			panic(fault(fmt.Sprintf("the update of %s has %d outcomes", update.Ref, len(outcomes))))
		}
		passed = outcomes[0].OK()
	})
	return passed
}

func (o *onGit) mayLand(l *landing) bool {
	o.push(l.tip)
	return o.receives(gate.Update{Ref: "refs/heads/" + l.branch.name, Old: o.id(l.old), New: o.id(l.tip)})
}

func (o *onGit) refusesSettings(old, tip *commit) (isRefused bool) {
	o.push(tip)
	o.onServer(func(server *gate.Gate) {
		_, err := server.Range(gate.AtMerge, o.id(old), o.id(tip))
		isRefused = isSettingsError(err)
	})
	return isRefused
}

func (o *onGit) mayStart(ref string, at *commit) bool {
	o.push(at)
	return o.receives(gate.Update{Ref: ref, New: o.id(at)})
}

func (o *onGit) history(b *branch) (found findings) {
	o.push(b.tip)
	o.onServer(func(server *gate.Gate) {
		verdict := must(server.RangeOnto(gate.AtMerge, b.name, "", o.id(b.tip)))
		found = o.findings(b, verdict.Commits)
		fails := false
		for _, f := range found {
			fails = fails || f.state.fails()
		}
		if verdict.OK() == fails {
			panic(fault(fmt.Sprintf("all of %s has the problems %v, and the states %v", b.name, verdict.Problems, found)))
		}
	})
	return found
}

func (o *onGit) parts(b *branch) map[string]findings {
	from := o.random.IntN(len(b.landings))
	start, end := b.landings[from].old, b.landings[from+o.random.IntN(len(b.landings)-from)].tip
	inner := added(o.game.root, b.tip)
	anywhere, n := inner[o.random.IntN(len(inner))], 1+o.random.IntN(4)
	parts := map[string]findings{}
	ask := func(question string, answer func(*gate.Gate) []gate.Finding) {
		o.onServer(func(server *gate.Gate) { parts[question] = o.findings(b, answer(server)) })
	}
	ask(fmt.Sprintf("verify %s..%s", start, end), func(server *gate.Gate) []gate.Finding {
		if start == o.game.main().tip {
			// That id would ask whether the commits may land on main.
			return must(server.RangeOnto(gate.AtMerge, b.name, o.id(start), o.id(end))).Commits
		}
		return must(server.Range(gate.AtMerge, o.id(start), o.id(end))).Commits
	})
	ask(fmt.Sprintf("log %s..%s", start, end), func(server *gate.Gate) []gate.Finding {
		return must(server.Log(o.id(start), o.id(end), 0))
	})
	ask(fmt.Sprintf("log -n %d %s", n, anywhere), func(server *gate.Gate) []gate.Finding {
		return must(server.Log("", o.id(anywhere), n))
	})
	return parts
}

// findings leaves out the commits that set the game up.
func (o *onGit) findings(b *branch, all []gate.Finding) findings {
	found := findings{}
	for _, c := range added(o.game.root, b.tip) {
		for _, f := range all {
			if f.ID != o.id(c) {
				continue
			}
			one := finding{state: state(f.State)}
			for _, r := range f.Reviewers {
				one.reviewers = append(one.reviewers, r.Email)
			}
			found[c] = one
		}
	}
	return found
}
