package git

import (
	"bytes"
	"strconv"
	"strings"
	"time"

	"rein/internal/git/object"
)

// A Commit is a commit's place in history and who made it.
type Commit = object.Commit

func revisions(tips, not []ID) []byte {
	var b bytes.Buffer
	for _, id := range tips {
		b.WriteString(string(id) + "\n")
	}
	for _, id := range not {
		if id != "" {
			b.WriteString("^" + string(id) + "\n")
		}
	}
	return b.Bytes()
}

// Commits lists what tips hold and not does not, parents before children.
func (r *Repo) Commits(tips, not []ID) ([]Commit, error) {
	return r.revList(revisions(tips, not), "--topo-order", "--reverse")
}

// FirstParents lists the newest n commits on tip's first-parent line that not
// does not hold, newest first. A negative n means all.
func (r *Repo) FirstParents(tip, not ID, n int) ([]Commit, error) {
	return r.revList(revisions([]ID{tip}, []ID{not}), "--first-parent", "--max-count="+strconv.Itoa(n))
}

// NewestTrees lists the trees of the newest n commits that tip holds.
func (r *Repo) NewestTrees(tip ID, n int) ([]ID, error) {
	list := r.Command("rev-list", "--stdin", "--no-commit-header", "--format=%T", "--max-count="+strconv.Itoa(n))
	return list.Input(revisions([]ID{tip}, nil)).With("GIT_FLUSH=0").ids()
}

// Touching lists the commits on tip's first-parent line that change any of the
// paths and that not does not hold, oldest first.
func (r *Repo) Touching(tip, not ID, paths ...string) ([]Commit, error) {
	return r.revList(revisions([]ID{tip}, []ID{not}), append([]string{"--first-parent", "--reverse", "--"}, paths...)...)
}

// TouchingAfter is Touching that leaves out only the other commit's own first-parent line.
func (r *Repo) TouchingAfter(tip, other ID, paths ...string) ([]Commit, error) {
	options := []string{"--first-parent", "--exclude-first-parent-only", "--reverse", "--"}
	return r.revList(revisions([]ID{tip}, []ID{other}), append(options, paths...)...)
}

func (r *Repo) revList(input []byte, options ...string) ([]Commit, error) {
	args := []string{"rev-list", "--stdin", "--no-commit-header", "--encoding=UTF-8",
		"--format=%H%x00%T%x00%P%x00%ae%x00%ce%x00%at%x00%ct%x00%s%x00"}
	out, err := r.Command(append(args, options...)...).Input(input).With("GIT_FLUSH=0").Output()
	if err != nil {
		return nil, err
	}
	f := splitNUL(out)
	commits := make([]Commit, 0, len(f)/8)
	for ; len(f) >= 8; f = f[8:] {
		authored, _ := strconv.ParseInt(f[5], 10, 64)
		committed, _ := strconv.ParseInt(f[6], 10, 64)
		commits = append(commits, Commit{ID: ID(strings.TrimPrefix(f[0], "\n")), Tree: ID(f[1]), Parents: splitIDs(f[2]),
			Author: f[3], Committer: f[4], Time: authored, Committed: committed, Subject: f[7]})
	}
	return commits, nil
}

// Summary returns when a commit object was committed, and its subject.
func (o Object) Summary() (when time.Time, subject string) {
	header, message, _ := strings.Cut(string(o.Data), "\n\n")
	_, committer, _ := strings.Cut(header, "\ncommitter ")
	_, stamp, _ := strings.Cut(committer, "> ")
	stamp, _, _ = strings.Cut(stamp, " ")
	seconds, _ := strconv.ParseInt(stamp, 10, 64)
	subject, _, _ = strings.Cut(message, "\n")
	return time.Unix(seconds, 0), subject
}

// IsAncestor reports whether tip holds the commit.
func (r *Repo) IsAncestor(commit, tip ID) (bool, error) {
	err := r.Command("merge-base", "--is-ancestor", string(commit), string(tip)).Run()
	if saidNo(err) {
		return false, nil
	}
	return err == nil, err
}

// Independent drops the commits that others among them hold.
func (r *Repo) Independent(commits []ID) ([]ID, error) {
	args := []string{"merge-base", "--independent"}
	for _, id := range commits {
		args = append(args, string(id))
	}
	return r.Command(args...).ids()
}

// IsCutOff reports whether a commit has parents that a shallow clone lacks.
func (r *Repo) IsCutOff(c Commit) (bool, error) {
	if !r.Shallow || len(c.Parents) > 0 {
		return false, nil
	}
	o, err := r.Read(string(c.ID))
	header, _, _ := bytes.Cut(o.Data, []byte("\n\n"))
	return bytes.Contains(header, []byte("\nparent ")), err
}
