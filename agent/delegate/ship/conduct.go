package ship

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rein/gate"
	"rein/gate/suite"
	"rein/githooks"
	"rein/internal/git"
	"rein/internal/known"
	"rein/project"
	"rein/project/identity"
)

// gateFiles decide, as a whole, what is checked and how.
func gateFiles() gate.Paths {
	patterns := []string{"/.rein/", ".husky/", "lefthook*.y*ml", ".lefthook*", ".pre-commit-config.yaml", ".githooks/",
		".github/workflows/", ".github/actions/", ".gitea/workflows/", ".forgejo/workflows/", ".gitlab-ci.yml",
		"makefile", "gnumakefile", "justfile", ".justfile", "taskfile*.y*ml", "mise.toml", ".mise.toml", "**/.config/mise/config.toml",
		"pytest.ini", ".pytest.ini", "conftest.py", "tox.ini", "setup.cfg", "noxfile.py", "mypy.ini", ".mypy.ini", "ruff.toml", ".ruff.toml", ".flake8", "pyrightconfig.json",
		"jest.config.*", "jest.setup.*", "vitest.config.*", "vitest.workspace.*", "vitest.setup.*", ".mocharc*", "playwright.config.*",
		".eslintrc*", ".eslintignore", "eslint.config.*", "biome.json*", "tsconfig*.json", ".golangci.*", "clippy.toml", ".clippy.toml", "**/.cargo/config*",
		"!**/testdata/**", "!**/fixtures/**"}
	return gate.NewPaths(append(patterns, known.Collect(func(c known.Client) []string { return c.ProjectSettings })...)...)
}

// workInSubmodules lists the submodules with edits or commits that only this worktree has.
func workInSubmodules(p *project.Project, changes []git.Change) ([]string, error) {
	found, err := p.Repo.EditedSubmodules()
	for _, c := range changes {
		dir := filepath.Join(p.Top, c.Path)
		if err != nil || c.New == "" || c.New.IsBlob() || slices.Contains(found, c.Path) {
			continue
		}
		if _, absent := os.Lstat(filepath.Join(dir, ".git")); absent != nil {
			continue
		}
		var sub *git.Repo
		if sub, err = git.OpenEnv(dir, git.CleanEnv(os.Environ())); err == nil {
			var holding []git.Ref
			if holding, err = sub.RefsHolding(c.New.ID(), "refs/remotes/", "refs/tags/"); len(holding) == 0 {
				found = append(found, c.Path)
			}
			sub.Close()
		}
	}
	return found, err
}

// undeclared lists the changes to the policy or a check's settings that the task has not announced.
func (y *yard) undeclared(p *project.Project, t *Task, changes []git.Change) (files []string, err error) {
	whole, declared := gateFiles(), gate.Paths{}
	for _, written := range t.GateConfig {
		var pattern gate.Pattern
		if pattern.UnmarshalText([]byte(written)) == nil {
			declared = append(declared, pattern)
		}
	}
	settings := func(file string, v git.Version) (o git.Object) {
		if v.IsBlob() && err == nil {
			o, err = p.Repo.Read(string(v.ID()))
		}
		o.Data = []byte(suite.CheckSettings(file, o.Data))
		return o
	}
	for _, c := range changes {
		isManifest := suite.IsManifest(c.Path)
		isScript := c.Old != "" && (t.isVerifiedBy(c.Path) ||
			slices.Contains(y.checkWords, c.Path) && (strings.HasSuffix(c.Path, ".sh") || strings.HasPrefix(string(c.Old), "100755")))
		if !declared.Match(c.Path) && (whole.Match(c.Path) || isScript || isManifest && !bytes.Equal(settings(c.Path, c.Old).Data, settings(c.Path, c.New).Data)) {
			files = append(files, c.Path)
		}
	}
	return files, err
}

// isVerifiedBy reports whether a verification names a file that, by its own name, judges
// work. It may also name the code under test, or a test that the task adds to.
func (t *Task) isVerifiedBy(file string) bool {
	stem := strings.ToLower(strings.TrimSuffix(path.Base(file), path.Ext(file)))
	words := strings.FieldsFunc(stem, func(r rune) bool { return strings.ContainsRune("-_.", r) })
	has := func(names ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(names, word) })
	}
	judges := has("verify", "verification", "check", "checks", "smoke", "acceptance", "ci") && !has("test", "spec") || has("test", "tests") && path.Ext(file) == ".sh"
	return judges && !slices.Contains(t.Area, file) && slices.ContainsFunc(t.Verification, func(command string) bool {
		return slices.ContainsFunc(strings.Fields(command), func(word string) bool { return path.Clean(strings.Trim(word, `"';`)) == file })
	})
}

// unhooked returns a commit since from that rein's commit hook has not seen, or "".
func unhooked(p *project.Project, from, head git.ID) (git.ID, error) {
	if head == from || head == "" || slices.Contains(githooks.Missing(p.Repo), githooks.CommitMsg) {
		return "", nil
	}
	commits, err := p.Repo.FirstParents(head, from, -1)
	for _, c := range commits {
		message, err := p.Repo.Message(c.ID)
		if err != nil || !strings.Contains(message, "\n"+gate.TreeTrailer+": "+string(c.Tree)) {
			return c.ID, err
		}
	}
	return "", err
}

// hookState changes when the hooks that git would run in a worktree do.
func hookState(p *project.Project) string {
	state, _ := p.Repo.FindHooksDir()
	for _, name := range []githooks.Name{githooks.PreCommit, githooks.CommitMsg, githooks.PrePush} {
		if file := filepath.Join(p.Repo.HooksDir, string(name)); !strings.HasPrefix(file, p.Top+"/") {
			data, _ := os.ReadFile(file)
			info, err := os.Stat(file)
			state += fmt.Sprint(string(data), err == nil && info.Mode()&0o100 != 0)
		}
	}
	return state
}

// checkouts returns the state of each checkout of the run's repositories that is not a
// run's own: its uncommitted files, and its HEAD.
func (s *Shipper) checkouts() map[string]project.Changes {
	all := map[string]project.Changes{}
	for _, y := range s.yards {
		y.worktrees.Lock()
		dirs, _ := y.owner.Repo.Checkouts()
		y.worktrees.Unlock()
		work, _ := y.owner.WorkDir()
		for _, dir := range dirs {
			if !strings.HasPrefix(dir, work+"/") {
				all[dir] = y.stateOf(dir)
			}
		}
	}
	return all
}

func (y *yard) stateOf(dir string) project.Changes {
	p := y.owner
	if dir != y.Top {
		var err error
		if p, err = open(dir); err != nil {
			return nil
		}
		defer p.Close()
	}
	asked := p.Repo.StartStatus()
	changed, _ := p.Changed(asked)
	if status, err := asked(); err == nil && changed != nil {
		changed["(HEAD)"] = int64(crc32.ChecksumIEEE([]byte(status.Head)))
	}
	return changed
}

// trespass lists what the worker seems to have written in other checkouts. The owner
// may be working there too, so an agent is blamed only if its log leads there. A
// command's log need not show what it did.
func (s *Shipper) trespass(before map[string]project.Changes, logFile string) (written []string) {
	for dir, now := range s.checkouts() {
		then, known := before[dir]
		if !known || maps.Equal(now, then) {
			continue
		}
		var files []string
		for _, file := range slices.Concat(slices.Collect(maps.Keys(now)), slices.Collect(maps.Keys(then))) {
			a, isNow := now[file]
			if b, wasThen := then[file]; a != b || isNow != wasThen {
				files = append(files, filepath.Join(dir, file))
			}
		}
		if log, _ := os.ReadFile(logFile); s.Worker.Use == identity.Command || leadsTo(string(log), dir, files) {
			written = append(written, files...)
		}
	}
	slices.Sort(written)
	return slices.Compact(written)
}

func leadsTo(log, dir string, files []string) bool {
	// Every worktree borrows these from the owner's checkout.
	for _, lent := range []string{"/.git", "/.rein", "/.venv", "/venv", "/node_modules"} {
		log = strings.ReplaceAll(log, dir+lent+"/", "")
	}
	holds := func(word string) bool { return strings.Contains(log, word) }
	return holds(dir) || slices.ContainsFunc([]string{"../../", "common-dir", "worktree list", "~/", "$HOME"}, holds) &&
		slices.ContainsFunc(files, func(file string) bool { return holds(filepath.Base(file)) })
}
