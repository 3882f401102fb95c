package git

import (
	"context"
	"io"
	"os/exec"
	"strings"
)

// FindHooksDir asks git where it looks for hooks now. HooksDir is where it did when the repository was opened.
func (r *Repo) FindHooksDir() (string, error) {
	return r.Command("rev-parse", "--path-format=absolute", "--git-path", "hooks").Line()
}

// CommitOnly commits the paths and nothing else, as the user and through their hooks.
func (r *Repo) CommitOnly(message string, paths []string) error {
	args := []string{"commit", "--quiet", "--only", "--message", message, "--"}
	// Each path is marked, since GIT_LITERAL_PATHSPECS would reach the hooks.
	for _, path := range paths {
		args = append(args, ":(literal)"+path)
	}
	return r.Command(args...).Run()
}

// CommitCommand prepares a commit of the index in dir, through the user's hooks. The caller
// runs it, and can so stop a hook that hangs. It starts no maintenance that would outlive it.
func CommitCommand(ctx context.Context, dir string, env []string, message string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
		"commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-")
	cmd.Dir, cmd.Env, cmd.Stdin = dir, env, strings.NewReader(message)
	return cmd
}

// CommitAsUser is git commit as the user would type it, with their hooks, their signing and their terminal.
func (r *Repo) CommitAsUser(message string, all bool, stdin io.Reader, stdout, stderr io.Writer) error {
	args := []string{"commit", "--quiet"}
	if message != "" {
		args = append(args, "--message="+message)
	}
	if all {
		args = append(args, "--all")
	}
	c := r.Command(args...)
	c.cmd.Stdin = stdin
	return c.Stream(stdout, stderr)
}
