package git

import (
	"context"
	"io"
	"os/exec"
	"slices"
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

// NoSetting is a key that means nothing to git. In place of another in GIT_CONFIG_KEY_n, it drops that setting and keeps the rest.
const NoSetting = "rein-unset.hooks"

// withHooks drops an empty core.hooksPath from the variables. Gemini CLI puts one in its agent's shell,
// where git would then run no hook, and refuse to say where they are.
func withHooks(env []string) []string {
	for i, variable := range env {
		number, isKey := strings.CutPrefix(variable, "GIT_CONFIG_KEY_")
		number, key, _ := strings.Cut(number, "=")
		if isKey && strings.EqualFold(key, "core.hooksPath") && slices.Contains(env, "GIT_CONFIG_VALUE_"+number+"=") {
			env[i] = "GIT_CONFIG_KEY_" + number + "=" + NoSetting
		}
	}
	return env
}
