package notes

import (
	"bytes"
	"crypto/ed25519"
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

// ExpectSigning builds the tables of a process's first Ed25519 signature, which
// takes a millisecond or two. Call it while waiting for something else.
func ExpectSigning() { ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)) }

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
	byHeader := map[string][]signedEntry{}
	for _, e := range entries {
		if e.State != Valid && e.State != Misplaced {
			continue
		}
		message, blob, ok := e.split()
		if !ok {
			e.State = Damaged
			continue
		}
		s := signedEntry{e, message, blob}
		header := string(blob[:max(0, len(blob)-ed25519.SignatureSize)])
		byHeader[header] = append(byHeader[header], s)
	}
	for _, alike := range byHeader {
		if len(alike) >= minBatch && checkTogether(alike) {
			continue
		}
		for _, s := range alike {
			if !s.check() {
				s.State = Damaged
			}
		}
	}
}

// minBatch is where one equation becomes cheaper than a check for each.
const minBatch = 4

// A signedEntry is an entry with the bytes that were signed, and their SSHSIG.
type signedEntry struct {
	*Entry
	message, blob []byte
}

func (s signedEntry) check() bool {
	sig, err := sshsig.ParseSignature(s.blob)
	if err != nil || sshsig.Verify(bytes.NewReader(s.message), sig, sig.PublicKey, sig.HashAlgorithm, sig.Namespace) != nil {
		return false
	}
	s.Key, s.Namespace = KeyOf(sig.PublicKey), Namespace(sig.Namespace)
	return true
}

// checkTogether takes SSHSIGs that differ only in their last 64 bytes, as all of
// one Ed25519 key in one namespace do, so parsing one parses them all. False
// says nothing about any one of them.
func checkTogether(alike []signedEntry) bool {
	sig, err := sshsig.ParseSignature(alike[0].blob)
	if err != nil || sig.PublicKey.Type() != ssh.KeyAlgoED25519 || sig.Signature.Format != ssh.KeyAlgoED25519 ||
		len(sig.Signature.Blob) != ed25519.SignatureSize || len(sig.Signature.Rest) > 0 {
		return false
	}
	key, digest := KeyOf(sig.PublicKey), sig.HashAlgorithm.Hash()
	// What SSHSIG signs ends with the message's digest: see OpenSSH's PROTOCOL.sshsig.
	signed := append([]byte("SSHSIG"), ssh.Marshal(struct {
		Namespace, Reserved, HashAlgorithm string
		Digest                             []byte
	}{sig.Namespace, "", sig.HashAlgorithm.String(), make([]byte, digest.Size())})...)
	preamble := signed[:len(signed)-digest.Size()]

	b := newBatch([]byte(key[len(key)-ed25519.PublicKeySize:]), len(alike))
	for _, s := range alike {
		digest.Reset()
		digest.Write(s.message)
		if !b.add(digest.Sum(preamble), s.blob[len(s.blob)-ed25519.SignatureSize:]) {
			return false
		}
	}
	if !b.verify() {
		return false
	}
	for _, s := range alike {
		s.Key, s.Namespace = key, Namespace(sig.Namespace)
	}
	return true
}
