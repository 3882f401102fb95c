package githooks

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"time"

	"rein/gate"
	"rein/internal/text"
	"rein/notes"
	"rein/project"
	"rein/project/asked"
	"rein/trail"
	"rein/trail/dod"
)

// A Hook answers git in one repository. Where there is no policy, it passes.
type Hook struct{ *project.Project }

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
	h.noteSetbacks(v)
	return CommitAnswer{Now: h.OfferRetry(v)}, unlessNoPolicy(err)
}

// CommitMsg judges the tree as every other hook has left it. Unlike pre-commit,
// git runs it for merges too. It then names the tree, the definition of done and
// the agent in the message.
func (h Hook) CommitMsg(messageFile string) (a CommitAnswer, err error) {
	c, v, err := h.judgeStaged()
	if err != nil {
		return a, unlessNoPolicy(err)
	}
	rules, err := h.Gate.RulesFor(c)
	if err != nil {
		return a, err
	}
	subject, err := h.subject(messageFile)
	if err != nil {
		return a, err
	}
	if problem := gate.CheckSubject(rules.Commit, subject); problem != nil && subject != "" {
		v.Problems = append(v.Problems, *problem)
	}
	a.Now = h.OfferRetry(v)
	if v.Blocks() || subject == "" {
		h.noteSetbacks(v)
		return a, nil
	}
	var task *dod.Task
	if !c.Empty() {
		// One that cannot be read has blocked the commit already, if it was needed.
		task, _ = h.TaskOf(rules, c)
	}
	trailers, err := h.trailers(c, task)
	if err != nil {
		return a, err
	}
	written := make(chan error, 1)
	go func() { written <- h.Repo.SetTrailers(messageFile, trailers...) }()
	_ = asked.Committing(h.Project, c) // a commit does not fail for want of its prompts
	if task != nil {
		err = h.link(rules, c, task)
	}
	if err == nil && v.OK() && !c.Empty() {
		a.Later, err = h.prepareMerge(c)
	}
	return a, errors.Join(err, <-written)
}

func (h Hook) noteSetbacks(v gate.Verdict) {
	for _, p := range v.Problems {
		trail.NoteSetback(h.Repo.StateDir(), trail.SetbackOf(p, string(v.Tree), time.Now()))
	}
}

// trailers returns the commit's trailers. A reworded commit keeps those that say
// whose work it was.
func (h Hook) trailers(c gate.Change, task *dod.Task) ([]string, error) {
	trailers := []string{gate.TreeTrailer + ": " + string(c.Tree)}
	if c.Empty() {
		tasks, err := h.Gate.Linked(c.Tree)
		for _, task := range tasks[max(0, len(tasks)-1):] {
			if trailers = append(trailers, "Rein-DoD: "+text.Safe(task.Name)); task.Agent != "" {
				trailers = append(trailers, "Rein-Agent: "+text.Safe(task.Agent))
			}
		}
		return trailers, err
	}
	if agent := h.User.Agent().ID(); agent != "" {
		trailers = append(trailers, "Rein-Agent: "+agent)
	}
	if task != nil {
		trailers = append(trailers, "Rein-DoD: "+text.Safe(task.Name))
	}
	return trailers, nil
}

// link ties the tree to its definition of done.
func (h Hook) link(rules gate.Rules, c gate.Change, task *dod.Task) error {
	agent := h.User.Agent().ID()
	signer, email, err := h.Signer()
	if err != nil {
		return err
	}
	linked := &notes.Task{Name: task.Name, Title: task.Title, Digest: task.Digest(), Agent: agent}
	for _, command := range task.Commands() {
		linked.Criteria = append(linked.Criteria, notes.CriterionDigest(command))
	}
	signed, err := notes.Sign(notes.Record{Kind: notes.Link, Tree: c.Tree, By: email, Task: linked}, signer, notes.Auto)
	if err != nil {
		return err
	}
	t := h.Trail(rules)
	if task.Counts() && !task.Begun {
		err = t.Tasks.Begin(task)
	}
	return errors.Join(err, h.Gate.Runs().Append(signed), t.RecordTask(task, h.Branch(), agent))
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
		if h.User.Agent() != nil {
			go notes.ExpectSigning()
		}
		// A commit that may get a record of its own needs the user's email and a diff.
		if rules, _ := h.Gate.Current(); (rules != nil && rules.TakesCommitRecords()) || h.User.Agent() != nil {
			go h.Repo.ExpectDiff()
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
	if h.Is(project.Assembly) {
		rules, err := h.Gate.RulesFor(c)
		return c, gate.Verdict{Stage: gate.AtCommit, Tree: c.Tree, Enforced: rules.Enforce}, err
	}
	v, err = h.Check(gate.AtCommit, c)
	return c, v, err
}

// prepareMerge signs for the committer where a merge will ask for that, and
// returns what else it will ask for, if the commit's next push is that merge.
func (h Hook) prepareMerge(c gate.Change) (gate.Verdict, error) {
	rules, err := h.Gate.RulesFor(c)
	if err != nil {
		return gate.Verdict{}, err
	}
	if rules.TakesCommitRecords() {
		if err := h.signCommit(c, rules); err != nil {
			return gate.Verdict{}, err
		}
	}
	if h.Is(project.Assembly) || !rules.Protects(h.Branch()) {
		return gate.Verdict{}, nil
	}
	// What only a merge will trip over is no reason to stop the commit.
	v, err := h.Gate.Preview(c)
	if err != nil {
		v.Problems = []gate.Problem{{Code: "failed", Summary: err.Error()}}
	}
	return v, nil
}

func (h Hook) signCommit(c gate.Change, rules gate.Rules) error {
	records, err := h.Gate.CommitRecord(c, func() notes.Key {
		if h.User.Member(rules.Team) == nil && h.User.Bot(rules) == nil {
			return ""
		}
		signer, err := h.User.Automatic()
		if err != nil {
			return ""
		}
		return signer.Key()
	})
	if err != nil || len(records) == 0 {
		return err
	}
	signer, email, err := h.Signer()
	if err != nil {
		return err
	}
	signed := make([]notes.Signed, len(records))
	for i, r := range records {
		r.By = email
		if signed[i], err = notes.Sign(r, signer, notes.Auto); err != nil {
			return err
		}
	}
	return h.Gate.Reviews().Append(signed...)
}

// subject returns the message's first line. It is "" where the user is calling the
// commit off, with no message or the template untouched: a trailer would make git
// go ahead.
func (h Hook) subject(file string) (string, error) {
	message, err := os.ReadFile(file)
	edited := h.Repo.Getenv("GIT_EDITOR") != ":"
	if err == nil && edited {
		message, err = h.Repo.StripComments(message)
	}
	if err != nil || isBlank(message) {
		return "", err
	}
	if edited {
		if untouched, err := h.isTemplate(message); untouched || err != nil {
			return "", err
		}
	}
	subject, _, _ := strings.Cut(strings.TrimSpace(string(text.WithoutBOM(message))), "\n")
	return strings.TrimSpace(subject), nil
}

func (h Hook) isTemplate(message []byte) (bool, error) {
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
