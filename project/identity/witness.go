package identity

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/crypto/ssh"

	"rein/gate"
	"rein/internal/known"
	"rein/notes"
)

// WitnessVariable names the environment variable that may hold a witness's private key.
const WitnessVariable = known.WitnessKey

// Witness returns the key in WitnessVariable, or else rein's own. It is nil where there is neither.
func Witness() (notes.Signer, error) {
	written := strings.TrimSpace(os.Getenv(WitnessVariable))
	if written == "" {
		signer, err := readOwnKey()
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		return signer, err
	}
	key, err := ssh.ParsePrivateKey([]byte(written + "\n"))
	if err != nil {
		return nil, gate.Usagef("%s must hold the whole text of an SSH private key that has no passphrase: %v", WitnessVariable, err)
	}
	return notes.NewSigner(key), nil
}
