package identity

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"rein/notes"
)

// A gitKey signs as git does, through ssh-keygen or its configured stand-in, so
// that passphrases, agents and hardware keys work as the user has set them up.
type gitKey struct {
	public  notes.Key
	file    string // empty for a key that only an agent holds
	program string
}

// gitKey returns the SSH key that git signs with, or nil.
func (u *User) gitKey() (notes.Signer, error) {
	format, err := u.repo.Config("gpg.format")
	if err != nil || format != "ssh" {
		return nil, err
	}
	setting, err := u.repo.ConfigPath("user.signingkey")
	if err != nil || setting == "" {
		return nil, err
	}
	program, err := u.repo.ConfigPath("gpg.ssh.program")
	if err != nil {
		return nil, err
	}
	k := gitKey{program: cmp.Or(program, "ssh-keygen")}
	public, _, _, _, err := ssh.ParseAuthorizedKey([]byte(strings.TrimPrefix(setting, "key::")))
	if err != nil {
		k.file = setting
		if public, err = publicKeyIn(setting); err != nil {
			return nil, fmt.Errorf("cannot read git's user.signingkey: %w", err)
		}
	}
	k.public = notes.KeyOf(public)
	return k, nil
}

func publicKeyIn(file string) (ssh.PublicKey, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	beside, _ := os.ReadFile(file + ".pub")
	for _, text := range [][]byte{data, beside} {
		if public, _, _, _, err := ssh.ParseAuthorizedKey(text); err == nil {
			return public, nil
		}
	}
	private, err := ssh.ParsePrivateKey(data)
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok && locked.PublicKey != nil {
		return locked.PublicKey, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return private.PublicKey(), nil
}

func (k gitKey) Key() notes.Key { return k.public }

func (k gitKey) Sign(message []byte, namespace notes.Namespace) ([]byte, error) {
	dir, err := os.MkdirTemp("", "rein-sign-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	record, public := filepath.Join(dir, "record"), filepath.Join(dir, "key.pub")
	if err := errors.Join(os.WriteFile(record, message, 0o600), os.WriteFile(public, []byte(k.public.String()+"\n"), 0o600)); err != nil {
		return nil, err
	}
	cmd := exec.Command(k.program, "-Y", "sign", "-n", string(namespace), "-f", cmp.Or(k.file, public), record)
	cmd.Stdin = os.Stdin
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s: %s", k.program, cmp.Or(strings.TrimSpace(string(out)), err.Error()))
	}
	armoured, err := os.ReadFile(record + ".sig")
	if err != nil {
		return nil, err
	}
	signature, err := sshsig.Unarmor(armoured)
	if err != nil {
		return nil, err
	}
	return signature.Marshal(), nil
}
