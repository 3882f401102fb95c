package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/git"
	"rein/internal/testenv"
)

// inEachFormat runs the test in a SHA-1 repository and in a SHA-256 one.
func inEachFormat(t *testing.T, test func(*testing.T, testenv.Folder)) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			test(t, testenv.NewRepo(t, "--object-format="+format))
		})
	}
}

// save runs the script, commits everything, and returns the tree.
func save(f testenv.Folder, script string) git.ID {
	return git.ID(f.Sh(script + "\n{ git add -A; git commit -q --allow-empty -m change; } 2>/dev/null; git rev-parse HEAD^{tree}"))
}

func resolve(f testenv.Folder, name string) git.ID { return git.ID(f.Git("rev-parse", name)) }

// fork commits base, and then each side on a branch of its name. It ends on ours.
func fork(f testenv.Folder, base, ours, theirs string) git.ThreeWay {
	return git.ThreeWay{
		Base:   save(f, base),
		Theirs: save(f, "git switch -qc theirs; "+theirs),
		Ours:   save(f, "git switch -qc ours main; "+ours),
	}
}

// traced opens the repository, with a function that counts the runs of a git command so far.
func traced(t *testing.T, f testenv.Folder) (*git.Repo, func(command string) int) {
	trace := filepath.Join(t.TempDir(), "trace")
	// GIT_TRACE would not reach the processes of the scratch repository.
	wrapper := "#!/bin/sh\necho \"$*\" >>" + trace + "\nexec " + f.Sh("command -v git") + " \"$@\"\n"
	f.Sh("cat >" + filepath.Dir(trace) + "/git <<'END'\n" + wrapper + "END\nchmod +x " + filepath.Dir(trace) + "/git")
	t.Setenv("PATH", filepath.Dir(trace)+":"+os.Getenv("PATH"))
	return f.Open(), func(command string) int {
		text, _ := os.ReadFile(trace)
		return strings.Count(string(text), command)
	}
}

// must ends the test run on an error that no test expects.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func content(r *git.Repo, tree git.ID, path string) string {
	return string(must(r.Read(string(tree) + ":" + path)).Data)
}
