package git

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// privateRepo is opened when it is first asked for, and closed with its owner.
type privateRepo struct {
	once sync.Once
	repo *Repo
}

// Private returns the bare repository in git's folder that holds the trail while it is
// not shared. It has its own refs and objects, so no push, clone or bundle of r takes
// anything from it. It exists once Create has been called.
func (r *Repo) Private() *Repo {
	r.private.once.Do(func() {
		dir := filepath.Join(r.CommonDir, "rein-trail")
		r.private.repo = &Repo{
			GitDir: dir, CommonDir: dir, EmptyTree: r.EmptyTree,
			dir: dir, env: r.isolatedEnv(dir), objectDir: filepath.Join(dir, "objects"), format: r.format,
			config: configCache{entries: []string{}}, // it has no remotes, and the user's settings do not reach it
		}
	})
	return r.private.repo
}

// isolatedEnv is the environment for a repository of rein's own, free of the user's git settings.
func (r *Repo) isolatedEnv(gitDir string) []string {
	env := slices.DeleteFunc(slices.Clone(r.env), func(v string) bool { return strings.HasPrefix(v, "GIT_") })
	return append(env, "GIT_DIR="+gitDir, "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1")
}

// initBare makes a folder a bare repository, without a process. settings continue the [core] section.
func (r *Repo) initBare(dir, settings string) error {
	config := "[extensions]\nobjectformat = " + r.format + "\n[core]\nrepositoryformatversion = 1\nbare = true\n" + settings
	return errors.Join(
		os.Mkdir(filepath.Join(dir, "objects"), 0o777),
		os.Mkdir(filepath.Join(dir, "refs"), 0o777),
		os.WriteFile(filepath.Join(dir, "HEAD"), []byte("ref: refs/heads/none\n"), 0o666),
		os.WriteFile(filepath.Join(dir, "config"), []byte(config), 0o666),
	)
}

// Create makes a Private repository, all at once, unless it exists.
func (r *Repo) Create() error {
	exists := func() bool { _, err := os.Stat(r.GitDir); return err == nil }
	if exists() {
		return nil
	}
	owner, err := os.Stat(filepath.Dir(r.GitDir))
	if err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(r.GitDir), "rein-draft-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	if err := errors.Join(os.Chmod(draft, owner.Mode()), r.initBare(draft, "")); err != nil {
		return err
	}
	if err := os.Rename(draft, r.GitDir); err != nil && !exists() {
		return err
	}
	return nil
}

// HasPrivateRef reports, without a process, whether a Private repository has the ref.
func (r *Repo) HasPrivateRef(name string) bool {
	if _, err := os.Stat(filepath.Join(r.CommonDir, name)); err == nil {
		return true
	}
	packed, _ := os.ReadFile(filepath.Join(r.CommonDir, "packed-refs"))
	return strings.Contains(string(packed), " "+name+"\n")
}

// Compact packs a Private repository once it has about 2,000 loose objects, which
// it estimates from one folder in 256, as git does. No git command of the user's would.
func (r *Repo) Compact() error {
	if sample, _ := os.ReadDir(filepath.Join(r.objectDir, "17")); len(sample) < 8 {
		return nil
	}
	return r.write("gc", "--quiet").Run()
}
