package githooks

import (
	"bytes"
	"cmp"
	"errors"
	"os"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/identity"
	"rein/notes"
)

// A Hook answers git in one repository. Where there is no policy, it passes.
type Hook struct {
	Repo *git.Repo
	Gate *gate.Gate
	User *identity.User
}

// A CommitAnswer is the verdict on a commit, and on its eventual merge.
type CommitAnswer struct {
	Now, Later gate.Verdict
}

// PreCommit judges the staged tree before the user writes a message.
func (h Hook) PreCommit() (CommitAnswer, error) {
	_, v, err := h.judgeStaged()
	if errors.Is(err, gate.ErrNoPolicy) || v.OK() || !v.Enforced {
		v = gate.Verdict{} // commit-msg says whatever does not block
	}
	return CommitAnswer{Now: v}, unlessNoPolicy(err)
}

// CommitMsg judges the tree as every other hook has left it. Unlike pre-commit,
// git runs it for merges too. It then names the tree in the message.
func (h Hook) CommitMsg(messageFile string) (a CommitAnswer, err error) {
	c, v, err := h.judgeStaged()
	if a.Now = v; err != nil || v.Blocks() {
		return a, unlessNoPolicy(err)
	}
	trailer := make(chan error, 1)
	go func() { trailer <- h.addTrailer(messageFile, c.Tree) }()
	if v.OK() && !c.Empty() {
		a.Later, err = h.prepareMerge(c)
	}
	return a, errors.Join(err, <-trailer)
}

func unlessNoPolicy(err error) error {
	if errors.Is(err, gate.ErrNoPolicy) {
		return nil
	}
	return err
}

func (h Hook) judgeStaged() (c gate.Change, v gate.Verdict, err error) {
	// Reading a large index takes as long as loading the policy; do both at once.
	loaded := make(chan struct{})
	go func() {
		defer close(loaded)
		if rules, _ := h.Gate.RulesAt("HEAD"); rules != nil && rules.NeedsTwo(gate.AtMerge) {
			go func() { _, _ = h.User.Email() }()
		}
		_, _ = h.Gate.Reviews().HasObjections()
	}()
	tree, err := h.Repo.StagedTree()
	if <-loaded; err != nil {
		return c, v, err
	}
	if c, err = h.Gate.Pending(tree); err != nil {
		return c, v, err
	}
	v, err = h.Gate.Check(gate.AtCommit, c)
	return c, v, err
}

// prepareMerge signs for the committer where a merge will ask for that, and
// returns what else it will ask for.
func (h Hook) prepareMerge(c gate.Change) (gate.Verdict, error) {
	rules, err := h.Gate.RulesFor(c)
	if err != nil {
		return gate.Verdict{}, err
	}
	if rules.NeedsTwo(gate.AtMerge) {
		if err := h.signCommit(c, rules); err != nil {
			return gate.Verdict{}, err
		}
		me, _ := h.User.Email()
		c = c.By(cmp.Or(h.Repo.Getenv("GIT_AUTHOR_EMAIL"), me), me)
	}
	// What only a merge will trip over is no reason to stop the commit.
	v, err := h.Gate.Preview(c)
	if err != nil {
		v.Problems = []gate.Problem{{Code: "failed", Summary: err.Error()}}
	}
	return v, nil
}

func (h Hook) signCommit(c gate.Change, rules gate.Rules) error {
	var signer notes.Signer
	records, err := h.Gate.CommitRecord(c, func() notes.Key {
		if h.User.Member(rules.Team) == nil {
			return ""
		}
		var err error
		if signer, err = h.User.Automatic(); err != nil {
			return ""
		}
		return signer.Key()
	})
	if err != nil || len(records) == 0 {
		return err
	}
	records[0].By = rules.Member(signer.Key(), notes.Auto).Name()
	signed, err := notes.Sign(records[0], signer, notes.Auto)
	if err != nil {
		return err
	}
	return h.Gate.Reviews().Append(signed)
}

func (h Hook) addTrailer(file string, tree git.ID) error {
	if abandoned, err := h.isAbandoned(file); abandoned || err != nil {
		return err
	}
	return h.Repo.SetTrailers(file, gate.TreeTrailer+": "+string(tree))
}

// isAbandoned reports a message by which the user calls the commit off: an empty
// one, or the template untouched. A trailer would make git go ahead.
func (h Hook) isAbandoned(file string) (bool, error) {
	message, err := os.ReadFile(file)
	if err != nil {
		return false, err
	}
	if h.Repo.Getenv("GIT_EDITOR") == ":" {
		return isBlank(message), nil
	}
	if message, err = h.Repo.StripComments(message); err != nil || isBlank(message) {
		return true, err
	}
	name, err := h.Repo.ConfigPath("commit.template")
	if err != nil || name == "" {
		return false, err
	}
	template, _ := os.ReadFile(name)
	template, err = h.Repo.StripComments(template)
	rest, untouched := bytes.CutPrefix(message, template)
	return untouched && isBlank(rest), err
}

// isBlank follows git, to which sign-offs alone are no message.
func isBlank(message []byte) bool {
	for line := range bytes.Lines(message) {
		if len(bytes.TrimSpace(line)) > 0 && !bytes.HasPrefix(line, []byte("Signed-off-by: ")) {
			return false
		}
	}
	return true
}
