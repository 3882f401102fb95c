// Package git is the one place that runs git.
//
// It works in batches and streams: a Repo keeps a few git processes open and
// asks them many questions, so call Close when done. Object ids are opaque, and
// replace refs and grafts are ignored, since they would let local state change
// a verdict.
package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"rein/internal/git/object"
)

// ErrNoRepository is returned by Open for a folder outside any repository.
var ErrNoRepository = errors.New("not a git repository")

// An ID names an object. The empty ID means "none".
type ID = object.ID

// ParseID accepts a full object id. Git's all-zero id becomes the empty ID.
func ParseID(s string) (ID, bool) {
	if len(s) != 40 && len(s) != 64 {
		return "", false
	}
	zero := true
	for _, c := range []byte(s) {
		if (c < '0' || c > '9') && (c < 'a' || c > 'f') {
			return "", false
		}
		zero = zero && c == '0'
	}
	if zero {
		return "", true
	}
	return ID(s), true
}

// isID reports whether id has the form of this repository's object ids.
func (r *Repo) isID(id ID) bool {
	parsed, _ := ParseID(string(id))
	return len(parsed) == len(r.EmptyTree)
}

// A Repo is an open repository. Its methods may be called concurrently.
type Repo struct {
	WorkTree  string // empty in a bare repository
	GitDir    string
	CommonDir string
	HooksDir  string // where git looks for hooks, core.hooksPath included
	Shallow   bool
	EmptyTree ID

	dir       string
	env       []string
	objectDir string
	indexFile string
	format    string

	objects, diffs pipe
	scratch        scratch
	private        privateRepo
	trees          treeCache
	listing        listing
	config         configCache
}

// Open finds the repository that holds dir. It honours GIT_DIR and
// GIT_INDEX_FILE, as a git hook must.
func Open(dir string) (*Repo, error) { return OpenEnv(dir, os.Environ()) }

// OpenEnv is Open with the environment that git will run in.
func OpenEnv(dir string, env []string) (*Repo, error) {
	r := &Repo{dir: dir, env: withHooks(slices.Concat(env, trueHistory, []string{"GIT_OPTIONAL_LOCKS=0"}))}
	// Nearly every caller reads objects. At the top of a work tree, where hooks
	// run, the reader can start up while git is still describing the repository.
	var starting sync.WaitGroup
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
		starting.Go(func() { r.objects.warm(r.catFile) })
	}
	f, err := r.revParse("--git-dir", "--git-common-dir", "--git-path hooks", "--git-path objects", "--git-path index",
		"--show-object-format", "--is-shallow-repository", "--is-inside-work-tree", "--show-cdup")
	starting.Wait()
	switch {
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		err = ErrNoRepository
	case err == nil && (len(f) < 9 || f[5] != "sha1" && f[5] != "sha256"):
		err = fmt.Errorf("cannot read the repository's layout; rein needs git %s or newer", oldest)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	r.GitDir, r.CommonDir, r.HooksDir, r.objectDir, r.indexFile, r.format = f[0], f[1], f[2], f[3], f[4], f[5]
	r.Shallow = f[6] == "true"
	r.EmptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
	if r.format == "sha256" {
		r.EmptyTree = "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
	}
	if f[7] == "true" {
		return r, r.moveToTop(f[8])
	}
	return r, nil
}

// trueHistory turns off grafts and replace refs. Before git 2.42,
// core.useReplaceRefs overrides the first variable, but not the second.
var trueHistory = []string{"GIT_NO_REPLACE_OBJECTS=1", "GIT_REPLACE_REF_BASE=refs/rein/no-replace/", "GIT_GRAFT_FILE="}

// revParse answers each query. Git has no -z for them, so where a path holds a
// newline they are asked one at a time.
func (r *Repo) revParse(queries ...string) ([]string, error) {
	ask := func(options string) *Command {
		return r.Command(strings.Fields("rev-parse --path-format=absolute " + options)...).With("LC_ALL=C")
	}
	out, err := ask(strings.Join(queries, " ")).Output()
	answers := strings.Split(string(out), "\n")
	if err != nil || len(answers) <= len(queries)+1 {
		return answers, err
	}
	for i, query := range queries {
		if answers[i], err = ask(query).Line(); err != nil {
			return nil, err
		}
	}
	return answers[:len(queries)], nil
}

// moveToTop makes later commands run at the top of the work tree, where paths
// mean the same as in a tree.
func (r *Repo) moveToTop(up string) error {
	here, err := filepath.Abs(r.dir)
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	if err != nil {
		return err
	}
	r.WorkTree = filepath.Join(here, up)
	r.dir = r.WorkTree
	if up != "" && r.Getenv("GIT_DIR") != "" {
		r.env = append(r.env, "GIT_DIR="+r.GitDir, "GIT_WORK_TREE="+r.WorkTree)
	}
	return nil
}

// Getenv reads the environment that git runs in.
func (r *Repo) Getenv(name string) string {
	for _, v := range slices.Backward(r.env) {
		if value, ok := strings.CutPrefix(v, name+"="); ok {
			return value
		}
	}
	return ""
}

// ExpectDiff lets git start up for a Diff that is soon to come.
func (r *Repo) ExpectDiff() { r.diffs.warm(r.diffTree) }

// StateDir is rein's private folder, which worktrees share and no push sends.
func (r *Repo) StateDir() string { return filepath.Join(r.CommonDir, "rein") }

// Close ends the repository's processes and removes its scratch objects.
func (r *Repo) Close() {
	r.objects.stop()
	r.diffs.stop()
	r.scratch.remove()
	if private := r.private.repo; private != nil {
		private.Close()
	}
}

const oldest = "2.39"

// CheckVersion returns git's version, with an error if it is too old for rein.
func (r *Repo) CheckVersion() (string, error) {
	line, err := r.Command("version").Line()
	if err != nil {
		return "", err
	}
	version := strings.TrimPrefix(line, "git version ")
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || major < 2 || major == 2 && minor < 39 {
		return version, fmt.Errorf("git %s is too old; rein needs %s or newer", version, oldest)
	}
	return version, nil
}
