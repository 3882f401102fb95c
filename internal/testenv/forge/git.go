package forge

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"rein/internal/git"
)

// git runs as the forge itself, which no hook stops.
func (s *Server) git(dir string, env []string, args ...string) (string, error) {
	return git.NewCommand(dir, s.env, append([]string{"-c", "core.hooksPath=" + os.DevNull}, args...)...).With(env...).Line()
}

func (s *Server) resolve(revision string) (string, error) {
	if len(s.pullsAt(revision)) > 0 {
		return revision, nil
	}
	return s.git(s.dir, nil, "rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
}

func (s *Server) headRef(p *pull) string {
	if s.kind == GitLab {
		return fmt.Sprintf("refs/merge-requests/%d/head", p.number)
	}
	return fmt.Sprintf("refs/pull/%d/head", p.number)
}

// noticePushes brings each open pull request up to date with its branch. It runs before each request and each action.
func (s *Server) noticePushes() error {
	for _, p := range s.pulls {
		if p.state != open {
			continue
		}
		if tip := s.tip(cmp.Or(p.fork, s.dir), p.source); tip != "" && tip != p.head {
			if err := s.takePush(p, tip); err != nil {
				return err
			}
		}
	}
	return nil
}

// tip returns a branch's commit, or "" if there is no such branch. A branch that was pushed is a file, which saves a process.
func (s *Server) tip(dir, branch string) string {
	if loose, err := os.ReadFile(filepath.Join(dir, "refs/heads", branch)); err == nil {
		return strings.TrimSpace(string(loose))
	}
	tip, _ := s.git(dir, nil, "rev-parse", "-q", "--verify", "refs/heads/"+branch)
	return tip
}

func (s *Server) takePush(p *pull, tip string) error {
	args := []string{"update-ref", s.headRef(p), tip}
	if p.fork != "" {
		args = []string{"fetch", "-q", "--no-tags", p.fork, "+" + tip + ":" + s.headRef(p)}
	}
	if _, err := s.git(s.dir, nil, args...); err != nil {
		return err
	}
	e := event{kind: opened, by: p.author, from: p.head, to: tip}
	if p.head != "" {
		e.kind = pushed
		if _, err := s.git(s.dir, nil, "merge-base", "--is-ancestor", p.head, tip); err != nil {
			e.kind = forcePushed
		}
	}
	p.head = tip
	return s.recordVersion(p, e)
}

// recordVersion notes an event that changes the pull request's diff.
func (s *Server) recordVersion(p *pull, e event) error {
	e.head, e.targetTip = p.head, s.tip(s.dir, p.target)
	if e.targetTip == "" {
		return fmt.Errorf("there is no branch %s", p.target)
	}
	args := []string{"rev-list", "--reverse", p.head, "^" + e.targetTip}
	if e.kind == pushed {
		args = append(args, "^"+e.from)
	}
	added, err := s.git(s.dir, nil, args...)
	e.added = strings.Fields(added)
	s.record(p, e)
	return err
}

// merge lands a pull request as one of the buttons does: merge, squash or rebase.
func (s *Server) merge(p *pull, button string, by *account) error {
	target, message := "refs/heads/"+p.target, fmt.Sprintf("%s (#%d)", p.title, p.number)
	author := fmt.Sprintf("%[1]s <%[1]s@example.com>", p.author.Login)
	steps, ok := map[string][][]string{
		"merge":  {{"merge", "-q", "--no-ff", "-m", "Merge " + message, p.head}},
		"squash": {{"merge", "-q", "--squash", p.head}, {"commit", "-q", "--author", author, "-m", message}},
		"rebase": {{"rebase", "-q", "--force-rebase", target, p.head}},
	}[button]
	if !ok || p.state != open {
		return fmt.Errorf("#%d is %s, and cannot be landed by %q", p.number, p.state, button)
	}
	scratch, err := os.MkdirTemp("", "rein-forge-")
	if err != nil {
		return err
	}
	work := filepath.Join(scratch, "merge")
	defer func() {
		_ = os.RemoveAll(scratch)
		_, _ = s.git(s.dir, nil, "worktree", "prune")
	}()
	if _, err := s.git(s.dir, nil, "worktree", "add", "-q", "--detach", work, target); err != nil {
		return err
	}
	now := s.touch(p, false)
	var env []string
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		env = append(env, role+"NAME="+by.Login, role+"EMAIL="+by.Login+"@example.com", role+"DATE="+now.Format(time.RFC3339))
	}
	for _, step := range steps {
		if _, err := s.git(work, env, step...); err != nil {
			return err
		}
	}
	landed, err := s.git(work, nil, "rev-parse", "HEAD")
	if err == nil && s.kind == GitLab && button == "rebase" {
		// GitLab rebases the merge request itself, and then fast-forwards.
		from := p.head
		p.head = landed
		_, err = s.git(s.dir, nil, "update-ref", s.headRef(p), landed)
		err = errors.Join(err, s.recordVersion(p, event{kind: forcePushed, by: by, from: from, to: landed}))
	}
	if err != nil {
		return err
	}
	p.state, p.button, p.landed, p.mergedAt = merged, button, landed, p.updated
	_, err = s.git(s.dir, nil, "update-ref", target, landed)
	return err
}

// isInDiff reports whether the pull request's diff at a commit shows a line, with so many lines of context.
func (s *Server) isInDiff(p *pull, commit string, line Line, context int) bool {
	diff, _ := s.git(s.dir, nil, "diff", fmt.Sprint("-U", context), "refs/heads/"+p.target+"..."+commit, "--", line.Path)
	for text := range strings.Lines(diff) {
		if !strings.HasPrefix(text, "@@ ") {
			continue
		}
		side := strings.Fields(text)[2]
		if line.IsRemoved {
			side = strings.Fields(text)[1]
		}
		start, count := 0, 1
		_, _ = fmt.Sscanf(side[1:], "%d,%d", &start, &count) // a count of 1 is left out
		if line.Number >= start && line.Number < start+count {
			return true
		}
	}
	return false
}
