package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
)

// An Operation is a git command that has stopped half way. Its zero value is none.
type Operation struct {
	Command string `json:"command"` // rebase, am, merge, cherry-pick or revert
	// Pending is set where it has begun a commit, which continuing makes. Otherwise it has
	// stopped between two commits, as a rebase does for "edit", and new ones are in order.
	Pending bool `json:"pending"`
	// keepsEmpty is set where it can continue with nothing staged.
	keepsEmpty bool
}

// Continue returns the command that takes it on.
func (o Operation) Continue() string { return "git " + o.Command + " --continue" }

// Replays reports whether the pending commit has an author or a message that "git commit -m" would replace.
func (o Operation) Replays() bool { return o.Pending && o.Command != "merge" }

// SkipsHooks reports whether git makes the pending commit without the commit hooks.
func (o Operation) SkipsHooks() bool {
	return o.Pending && (o.Command == "rebase" || o.Command == "am")
}

// NeedsChange reports whether git refuses to continue with nothing staged.
func (o Operation) NeedsChange() bool { return o.Pending && !o.keepsEmpty }

// OperationIn returns what has stopped in the worktree that has the given git folder. Where one
// was begun during a pause of another, it is the inner one.
func OperationIn(gitDir string, env []string) Operation {
	has := func(name string) bool { return disk.Exists(filepath.Join(gitDir, name)) }
	hasRef := func(name string) bool {
		// With reftable, these refs are no files. Their message is one, so git is rarely asked.
		if has("MERGE_MSG") && has("reftable") {
			return NewCommand(gitDir, env, "--git-dir=.", "rev-parse", "--quiet", "--verify", name).Run() == nil
		}
		return has(name)
	}
	isRebasing := has("rebase-merge")
	switch {
	case isRebasing && !isRebasePaused(gitDir):
		return Operation{Command: "rebase", Pending: true, keepsEmpty: true}
	case has("rebase-apply/applying"):
		return Operation{Command: "am", Pending: true}
	case has("rebase-apply"):
		return Operation{Command: "rebase", Pending: true}
	case has("MERGE_HEAD"):
		return Operation{Command: "merge", Pending: true, keepsEmpty: true}
	case hasRef("REVERT_HEAD"):
		return Operation{Command: "revert", Pending: true}
	case hasRef("CHERRY_PICK_HEAD"):
		return Operation{Command: "cherry-pick", Pending: true}
	}
	switch todo := stepsIn(gitDir, "sequencer/todo"); {
	case slices.Contains(todo, "revert"):
		return Operation{Command: "revert"}
	case len(todo) > 0:
		return Operation{Command: "cherry-pick"}
	case isRebasing:
		return Operation{Command: "rebase"}
	default:
		return Operation{}
	}
}

// isRebasePaused reports whether the rebase's last step has made its commit, or makes none.
func isRebasePaused(gitDir string) bool {
	done := stepsIn(gitDir, "rebase-merge/done")
	if len(done) == 0 {
		return true
	}
	switch done[len(done)-1] {
	case "pick", "p", "fixup", "f", "squash", "s", "merge", "m", "revert":
		return false
	case "edit", "e", "reword", "r":
		// After a conflict there is no commit to amend yet.
		return disk.Exists(filepath.Join(gitDir, "rebase-merge", "amend"))
	default:
		return true
	}
}

// stepsIn returns the first word of each line in one of git's lists of steps.
func stepsIn(gitDir, file string) (steps []string) {
	data, _ := os.ReadFile(filepath.Join(gitDir, file))
	for line := range strings.Lines(string(data)) {
		if words := strings.Fields(line); len(words) > 0 {
			steps = append(steps, words[0])
		}
	}
	return steps
}

// Underway returns the git command that has stopped half way in the worktree
// that has the given git folder, or "". That may also be a bisection.
func Underway(gitDir string) string {
	command := OperationIn(gitDir, CleanEnv(os.Environ())).Command
	if command == "" && disk.Exists(filepath.Join(gitDir, "BISECT_LOG")) {
		return "bisect"
	}
	return command
}
