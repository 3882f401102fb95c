// Package demo plays rein's main flow with real git and real hooks. It runs in
// a throwaway folder with its own home, so it reads none of the user's settings
// and leaves nothing behind.
package demo

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A scene is one point of the story, and the commands that make it.
type scene struct {
	title string
	steps []step
}

// A step is a shell command. One that is refused must be so with that reason code.
type step struct{ command, refused string }

const setUp = `
git config --global user.name Ann
git config --global user.email ann@example.com
git config --global init.defaultBranch main
git config --global advice.pushUpdateRejected false
git init -q --bare ../server.git
rein -C ../server.git init
git init -q
git remote add origin ../server.git
`

var story = []scene{
	{"Ann sets rein up. The server has rein's hook too.", []step{
		{command: "rein init"},
		{command: `git commit -qm "Add rein"`},
	}},
	{"An agent writes some code. Nobody has reviewed it, so it cannot be committed.", []step{
		{command: "echo 'def total(items): return sum(items)' > cart.py"},
		{command: "git add cart.py"},
		{`git commit -qm "Add the cart"`, "review-missing"},
	}},
	{"Ann reads it and approves it. Now it commits.", []step{
		{command: "rein review diff"},
		{command: "rein review approve"},
		{command: `git commit -qm "Add the cart"`},
	}},
	{"She approves a second change, but the agent edits it afterwards.", []step{
		{command: "echo 'def count(items): return len(items)' >> cart.py"},
		{command: "rein review approve"},
		{command: "echo 'DISCOUNT = 1.0' >> cart.py"},
		{`git commit -qam "Count the items"`, "review-stale"},
	}},
	{"She reads only what is new, approves that, and pushes.", []step{
		{command: "rein review diff"},
		{command: "rein review approve"},
		{command: `git commit -qam "Count the items"`},
		{command: "git push -q origin main"},
	}},
	{"Anyone can verify that from a fresh clone.", []step{
		{command: "git clone -q ../server.git ../audit"},
		{command: "rein -C ../audit verify"},
		{command: "rein -C ../audit log"},
	}},
	{"The agent skips the hooks. The server catches it.", []step{
		{command: "echo 'import backdoor' >> cart.py"},
		{command: `git commit --no-verify -qam "Tidy up"`},
		{"git push --no-verify -q origin main", "review-missing"},
	}},
}

// Play tells the story with the given rein binary. It fails if a step does not
// go as the story says.
func Play(binary string, out io.Writer, colour bool) error {
	root, err := os.MkdirTemp("", "rein-demo-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(root) }()
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return err
	}
	run, err := stage(root, binary)
	if err != nil {
		return err
	}
	if output, err := run(setUp); err != nil {
		return fmt.Errorf("cannot set the demo up: %w: %s", err, output)
	}
	bold := func(s string) string {
		if colour {
			return "\x1b[1m" + s + "\x1b[m"
		}
		return s
	}
	for i, scene := range story {
		_, _ = fmt.Fprintf(out, "%s\n\n", bold(fmt.Sprintf("%d. %s", i+1, scene.title)))
		for _, s := range scene.steps {
			output, err := run(s.command)
			_, _ = fmt.Fprintf(out, "   $ %s\n", s.command)
			for line := range strings.Lines(strings.ReplaceAll(string(output), root+"/shop/", "")) {
				_, _ = fmt.Fprintf(out, "   %s\n", strings.TrimRight(line, " \n"))
			}
			if (err != nil) != (s.refused != "") || !bytes.Contains(output, []byte(s.refused)) {
				return fmt.Errorf("the demo's step %q did not go as it should", s.command)
			}
		}
		_, _ = fmt.Fprintln(out)
	}
	_, err = fmt.Fprintln(out, "That was a throwaway folder, now removed. To start in a repository of your own, run: rein init")
	return err
}

// stage builds the folders, and returns a function that runs a command there.
func stage(root, binary string) (func(command string) ([]byte, error), error) {
	git, err := exec.LookPath("git")
	if err != nil {
		return nil, err
	}
	bin, home, work := filepath.Join(root, "bin"), filepath.Join(root, "home"), filepath.Join(root, "shop")
	err = errors.Join(os.Mkdir(bin, 0o700), os.Mkdir(home, 0o700), os.Mkdir(work, 0o700), os.Symlink(binary, filepath.Join(bin, "rein")))
	env := []string{
		"HOME=" + home, "TMPDIR=" + root, "PATH=" + bin + ":" + filepath.Dir(git) + ":/usr/bin:/bin",
		"GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C",
	}
	return func(command string) ([]byte, error) {
		cmd := exec.Command("/bin/sh", "-ec", command)
		cmd.Dir, cmd.Env = work, env
		return cmd.CombinedOutput()
	}, err
}
