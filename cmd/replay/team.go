package main

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/testenv"
	"rein/notes"
)

const mainRef = "refs/heads/main"

// A place is a repository, and the environment that git runs in there.
type place struct {
	dir string
	env []string
}

func (p place) git(args ...string) *git.Command { return git.NewCommand(p.dir, p.env, args...) }

func (p place) with(env ...string) place { return place{p.dir, slices.Concat(p.env, env)} }

// at dates the commits that are made there.
func (p place) at(when int64) place {
	date := fmt.Sprintf("@%d +0000", when)
	return p.with("GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date)
}

func (p place) withGate(use func(*gate.Gate) error) error {
	repo, err := git.OpenEnv(p.dir, p.env)
	if err != nil {
		return err
	}
	defer repo.Close()
	return use(gate.New(repo))
}

func idOf(c *git.Command) (git.ID, error) {
	line, err := c.Line()
	return git.ID(line), err
}

// A team is Ann, who writes everything, and Bob and Cat, who review it.
type team struct {
	// The clone has every object. The server has those of main and of the records alone.
	clone, server place
	signers       map[string]notes.Signer
	policy        git.ID // the tree of the policy's folder
}

func newTeam(dir, objects string) (*team, error) {
	env, err := testenv.Env(dir, "ann")
	if err != nil {
		return nil, err
	}
	t := &team{clone: place{filepath.Join(dir, "clone"), env}, server: place{filepath.Join(dir, "server"), env}}
	for _, args := range [][]string{
		{"config", "--global", "gc.auto", "0"},
		{"config", "--global", "maintenance.auto", "false"},
		{"config", "--global", "receive.autoGC", "false"},
		{"init", "--initial-branch=main", t.clone.dir},
		{"init", "--initial-branch=main", "--bare", t.server.dir},
	} {
		if err := git.NewCommand(dir, env, args...).Run(); err != nil {
			return nil, err
		}
	}
	if err := os.WriteFile(filepath.Join(t.clone.dir, ".git/objects/info/alternates"), []byte(objects+"\n"), 0o600); err != nil {
		return nil, err
	}
	return t, t.writePolicy()
}

func (t *team) writePolicy() error {
	t.signers = map[string]notes.Signer{}
	var list strings.Builder
	for _, name := range []string{"ann", "bob", "cat"} {
		key, err := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(bytes.Repeat([]byte(name), ed25519.SeedSize)[:ed25519.SeedSize]))
		if err != nil {
			return err
		}
		t.signers[name] = notes.NewSigner(key)
		fmt.Fprintf(&list, "%s@example.com %s\n", name, t.signers[name].Key())
	}
	var entries []byte
	for path, text := range map[string]string{gate.PolicyFile: "profile = \"standard\"\n", gate.SignersFile: list.String()} {
		blob, err := t.clone.git("hash-object", "-w", "--stdin").Input([]byte(text)).Line()
		if err != nil {
			return err
		}
		entries = fmt.Appendf(entries, "100644 blob %s\t%s\n", blob, filepath.Base(path))
	}
	var err error
	t.policy, err = idOf(t.clone.git("mktree").Input(entries))
	return err
}

// grafted returns a real tree with the team's policy in it.
func (t *team) grafted(tree git.ID) (git.ID, error) {
	entries, err := t.clone.git("ls-tree", "-z", string(tree)).Output()
	if err != nil {
		return "", err
	}
	entries = fmt.Appendf(entries, "040000 tree %s\t%s\x00", t.policy, filepath.Dir(gate.PolicyFile))
	return idOf(t.clone.git("mktree", "-z", "--missing").Input(entries))
}

// copy commits a real commit's tree, with the policy, on other parents.
func (t *team) copy(c git.Commit, parents ...git.ID) (git.ID, error) {
	tree, err := t.grafted(c.Tree)
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", string(tree)}
	for _, parent := range parents {
		args = append(args, "-p", string(parent))
	}
	return idOf(t.clone.at(c.Committed).git(args...).Input([]byte(c.Subject)))
}

// approve has Bob approve a change, and Cat too if it is sensitive.
func (t *team) approve(name string, when int64) error {
	return t.clone.withGate(func(g *gate.Gate) error {
		change, err := g.Select(name)
		if err != nil || change.Empty() {
			return err
		}
		rules, err := g.RulesAt(change.Tip)
		if err != nil {
			return err
		}
		paths, err := t.clone.git("log", "--format=", "--name-only", "--no-renames", "-m", "-z", name).Output()
		if err != nil {
			return err
		}
		reviewers := []string{"bob"}
		if slices.ContainsFunc(strings.Split(string(paths), "\x00"), rules.IsSensitive) {
			reviewers = append(reviewers, "cat")
		}
		for _, reviewer := range reviewers {
			if err := t.sign(g, change, reviewer, when); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t *team) sign(g *gate.Gate, change gate.Change, reviewer string, when int64) error {
	records, err := g.Approval(change, t.signers[reviewer].Key())
	if err != nil {
		return err
	}
	signed := make([]notes.Signed, len(records))
	for i, r := range records {
		r.By, r.Time = reviewer+"@example.com", time.Unix(when, 0).UTC()
		if signed[i], err = notes.Sign(r, t.signers[reviewer], notes.Hand); err != nil {
			return err
		}
	}
	return g.Reviews().Append(signed...)
}

// offer returns the server as its hook sees it during a push of the tips: it has main and
// the records, and the tips' objects are in a folder that the next offer empties.
func (t *team) offer(tips ...git.ID) (place, error) {
	incoming := filepath.Join(t.server.dir, "incoming")
	if err := os.RemoveAll(incoming); err != nil {
		return place{}, err
	}
	if err := os.MkdirAll(filepath.Join(incoming, "pack"), 0o700); err != nil {
		return place{}, err
	}
	revisions := []byte("^" + mainRef + "\n")
	for _, tip := range tips {
		revisions = fmt.Appendln(revisions, tip)
	}
	if err := t.clone.git("pack-objects", "--quiet", "--revs", filepath.Join(incoming, "pack/pack")).Input(revisions).Run(); err != nil {
		return place{}, err
	}
	return t.server.with("GIT_ALTERNATE_OBJECT_DIRECTORIES=" + incoming), t.publish()
}

func (t *team) publish() error {
	return t.clone.git("push", "--quiet", t.server.dir, mainRef, string(notes.Reviews)).Run()
}
