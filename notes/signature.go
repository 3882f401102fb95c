package notes

import (
	"bytes"
	"encoding/base64"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
)

// A Namespace is the purpose of an SSH signature. A key can be listed for one
// and not the other.
type Namespace string

// The namespaces that rein signs in.
const (
	Hand Namespace = "rein-hand" // a person's own approval or rejection
	Auto Namespace = "rein-auto" // what a program records: commits, checks, model reviews
)

// A Key is an SSH public key in its wire format.
type Key string

// KeyOf returns the Key for an SSH public key.
func KeyOf(public ssh.PublicKey) Key { return Key(public.Marshal()) }

// String writes the key as in an authorized_keys file.
func (k Key) String() string {
	public, err := ssh.ParsePublicKey([]byte(k))
	if err != nil {
		return ""
	}
	return public.Type() + " " + base64.StdEncoding.EncodeToString([]byte(k))
}

// Fingerprint is the one that `ssh-keygen -l` prints.
func (k Key) Fingerprint() string {
	public, err := ssh.ParsePublicKey([]byte(k))
	if err != nil {
		return ""
	}
	return ssh.FingerprintSHA256(public)
}

// A Signer makes SSHSIG signatures, without the armour.
type Signer interface {
	Key() Key
	Sign(message []byte, namespace Namespace) ([]byte, error)
}

// NewSigner signs with a key that is held in memory.
func NewSigner(key ssh.Signer) Signer { return memorySigner{key} }

type memorySigner struct{ key ssh.Signer }

func (s memorySigner) Key() Key { return KeyOf(s.key.PublicKey()) }

func (s memorySigner) Sign(message []byte, namespace Namespace) ([]byte, error) {
	signature, err := sshsig.Sign(bytes.NewReader(message), s.key, sshsig.HashSHA512, string(namespace))
	if err != nil {
		return nil, err
	}
	return signature.Marshal(), nil
}

// checkSignatures fills in who signed each record, or marks it as damaged.
// A record that names another tree is checked too: an edit to that field must
// not make a rejection vanish.
func checkSignatures(entries []*Entry) {
	for _, e := range entries {
		if (e.State == Valid || e.State == Misplaced) && !e.checkSignature() {
			e.State = Damaged
		}
	}
}

func (e *Entry) checkSignature() bool {
	message, blob, ok := e.split()
	if !ok {
		return false
	}
	s, err := sshsig.ParseSignature(blob)
	if err != nil || sshsig.Verify(bytes.NewReader(message), s, s.PublicKey, s.HashAlgorithm, s.Namespace) != nil {
		return false
	}
	e.Key, e.Namespace = KeyOf(s.PublicKey), Namespace(s.Namespace)
	return true
}
