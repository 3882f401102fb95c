package notes

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
)

// A Namespace is the purpose of an SSH signature. A key can be listed for one
// and not the other.
type Namespace string

// The namespaces that rein signs in.
const (
	Hand    Namespace = "rein-hand"    // a person's own approval or rejection
	Auto    Namespace = "rein-auto"    // what a program records: commits, checks, model reviews
	Witness Namespace = "rein-witness" // what someone did on a forge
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

// ExpectSigning builds the tables that a process needs to make and check its first
// Ed25519 signature, which takes a millisecond or two. Call it while waiting for
// something else.
func ExpectSigning() {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	ed25519.Verify(key.Public().(ed25519.PublicKey), nil, make([]byte, ed25519.SignatureSize))
}

type memorySigner struct{ key ssh.Signer }

func (s memorySigner) Key() Key { return KeyOf(s.key.PublicKey()) }

func (s memorySigner) Sign(message []byte, namespace Namespace) ([]byte, error) {
	signature, err := sshsig.Sign(bytes.NewReader(message), s.key, sshsig.HashSHA512, string(namespace))
	if err != nil {
		return nil, err
	}
	return signature.Marshal(), nil
}

// CheckSignatures makes each Unchecked entry Valid or Damaged, on every core, and
// leaves the others alone. An entry may be listed more than once.
func CheckSignatures(entries ...*Entry) {
	if len(entries) > 1 {
		StartChecks(entries...)
	}
	for _, e := range entries {
		if e.State == Unchecked {
			e.checkSignature()
		}
	}
}

// StartChecks has the other cores work through the entries' signatures, in order, and returns
// at once. It settles no entry: CheckSignatures does, and then has less to wait for.
func StartChecks(entries ...*Entry) {
	q := &checkQueue{}
	cores := runtime.GOMAXPROCS(0)
	for _, e := range entries {
		if check := e.isSigned; check != nil {
			q.checks = append(q.checks, check)
			// Whoever needs a result that is still to come helps, in place of waiting.
			past := len(q.checks) + cores
			e.isSigned = func() bool {
				q.workUntil(past)
				return check()
			}
		}
	}
	for range min(len(q.checks), cores) - 1 {
		go q.workUntil(len(q.checks))
	}
}

// A checkQueue hands each check to one goroutine.
type checkQueue struct {
	checks []func() bool
	taken  atomic.Int64
}

func (q *checkQueue) workUntil(count int) {
	for int(q.taken.Load()) < min(count, len(q.checks)) {
		if i := int(q.taken.Add(1)) - 1; i < len(q.checks) {
			q.checks[i]()
		}
	}
}

// claimSigner fills in the key and namespace that an Unchecked entry's signature
// names. A record about another tree is checked at once: an edit to that field
// must not make a rejection vanish.
func (e *Entry) claimSigner() {
	switch e.State {
	case Unchecked:
		e.readSignature()
	case Misplaced:
		e.checkSignature()
	case Valid, Damaged, Unknown:
	}
}

// checkSignature settles an Unchecked or Misplaced entry.
func (e *Entry) checkSignature() {
	if e.State != Unchecked && e.State != Misplaced {
		return
	}
	if e.isSigned == nil {
		e.readSignature()
	}
	switch {
	case e.isSigned == nil || !e.isSigned():
		e.State = Damaged
	case e.State == Unchecked:
		e.State = Valid
	}
	e.isSigned = nil
}

// readSignature fills in the signer, and prepares the check. If it finds no
// signature, it marks the entry as Damaged.
func (e *Entry) readSignature() {
	fields, blob, ok := e.split()
	signature, err := parseSignature(blob)
	if !ok || err != nil {
		e.State = Damaged
		return
	}
	e.Key, e.Namespace = KeyOf(signature.PublicKey), Namespace(signature.Namespace)
	e.isSigned = sync.OnceValue(func() bool { return verify(slices.Concat(fields, []byte("}")), signature) == nil })
}

// checkNew makes sure that a signer's answer is what was asked of it.
func checkNew(message, blob []byte, key Key, namespace Namespace) error {
	signature, err := parseSignature(blob)
	if err != nil {
		return fmt.Errorf("the new signature cannot be read: %w", err)
	}
	if used := KeyOf(signature.PublicKey); used != key {
		return fmt.Errorf("the new signature is by the key %s, not by %s", used.Fingerprint(), key.Fingerprint())
	}
	if Namespace(signature.Namespace) != namespace {
		return fmt.Errorf("the new signature is in the namespace %q, not in %q", signature.Namespace, namespace)
	}
	if err := verify(message, signature); err != nil {
		return fmt.Errorf("the new signature does not verify: %w", err)
	}
	return nil
}
