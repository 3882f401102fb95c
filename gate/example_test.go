package gate_test

import (
	"crypto/ed25519"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"

	"golang.org/x/crypto/ssh"

	"rein/gate"
	"rein/notes"
)

// Ask whether a branch may be merged, before and after its approval.
func Example() {
	_, key, _ := ed25519.GenerateKey(nil)
	ann := notes.NewSigner(sure(ssh.NewSignerFromKey(key)))

	dir, sh := scratch()
	defer func() { _ = os.RemoveAll(dir) }()
	sh(`mkdir .rein; echo 'profile = "standard"' >.rein/config.toml
		echo 'ann@example.com ` + ann.Key().String() + `' >.rein/allowed_signers
		git add .rein; git commit -m 'Add rein'
		git switch -c topic; echo 'total = 0' >cart.py; git add cart.py; git commit -m 'Add the cart'`)

	g := sure(gate.Open(dir))
	defer g.Close()
	change := sure(g.Select("main..topic"))

	// An error means "cannot tell", and is never a pass.
	verdict := sure(g.Check(gate.AtMerge, change))
	fmt.Println(verdict.OK(), verdict.Problems[0].Code, verdict.Problems[0].Files)

	for _, record := range sure(g.Approval(change, ann.Key())) {
		record.By = "ann@example.com"
		if err := g.Reviews().Append(sure(notes.Sign(record, ann, notes.Hand))); err != nil {
			log.Panic(err)
		}
	}

	verdict = sure(g.Check(gate.AtMerge, change))
	fmt.Println(verdict.OK(), verdict.Commits[0].Subject, verdict.Commits[0].State)
	// Output:
	// false review-missing [cart.py]
	// true Add the cart approved
}

// scratch makes an empty repository, and returns a function that runs a script in it.
func scratch() (dir string, sh func(script string) string) {
	dir = sure(os.MkdirTemp("", "example"))
	sh = func(script string) string {
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		return strings.TrimSpace(string(sure(cmd.Output())))
	}
	sh("git init -qb main; git config user.name Ann; git config user.email ann@example.com")
	return dir, sh
}

func sure[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}
