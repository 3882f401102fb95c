package notes_test

import (
	"crypto/ed25519"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"

	"golang.org/x/crypto/ssh"

	"rein/notes"
)

// Sign a record on a tree, store it, and read it back with its signature checked.
func Example() {
	dir, sh := scratch()
	defer func() { _ = os.RemoveAll(dir) }()
	base := notes.ID(sh("git write-tree"))
	tree := notes.ID(sh("echo 'total = 0' >cart.py; git add cart.py; git write-tree"))

	_, key, _ := ed25519.GenerateKey(nil)
	ann := notes.NewSigner(sure(ssh.NewSignerFromKey(key)))

	store := sure(notes.Open(dir, notes.Reviews))
	defer store.Close()
	record := notes.Record{Kind: notes.Reject, Base: base, Tree: tree, By: "ann@example.com", Reason: "no tax"}
	if err := store.Append(sure(notes.Sign(record, ann, notes.Hand))); err != nil {
		log.Panic(err)
	}

	// By is the signer's own word. Trust the key.
	for _, entry := range sure(store.Read(tree)) {
		fmt.Printf("%s %s %q; Ann's key: %t\n", entry.State, entry.Kind, entry.Reason, entry.Key == ann.Key())
	}
	// Output: valid reject "no tax"; Ann's key: true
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
