package notes

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
)

// The libraries do the cryptography, but they read a signature's framing in their
// own way. This file reads it as `ssh-keygen -Y verify` does. Where releases or
// builds of OpenSSH disagree, it sides with the one that refuses.

// An envelope is an SSHSIG, as OpenSSH's PROTOCOL.sshsig defines it.
type envelope struct {
	Magic     [6]byte
	Version   uint32
	Key       []byte
	Namespace string
	Reserved  []byte
	Hash      string
	Signature []byte
}

// parseSignature does not check the signature.
func parseSignature(blob []byte) (*sshsig.Signature, error) {
	var e envelope
	if ssh.Unmarshal(blob, &e) != nil || string(e.Magic[:]) != "SSHSIG" || e.Version > 1 {
		return nil, errors.New("it is not an SSH signature of a known version")
	}
	hash := sshsig.HashAlgorithm(cString(e.Hash))
	if err := hash.Supported(); err != nil {
		return nil, err
	}
	key, err := knownKey(e.Key)
	if err != nil {
		return nil, err
	}
	var inner ssh.Signature
	if err := ssh.Unmarshal(e.Signature, &inner); err != nil {
		return nil, err
	}
	inner.Format = cString(inner.Format)
	return &sshsig.Signature{PublicKey: key, Namespace: cString(e.Namespace), HashAlgorithm: hash, Signature: &inner}, nil
}

// cString drops the one NUL that OpenSSH allows at the end of a name.
func cString(name string) string { return strings.TrimSuffix(name, "\x00") }

// keyNames holds the types of key that can sign, each with the positions of the
// names among its fields: the type, the curve and the application.
var keyNames = map[string][]int{
	ssh.KeyAlgoED25519:    {0},
	ssh.KeyAlgoRSA:        {0},
	ssh.KeyAlgoECDSA256:   {0, 1},
	ssh.KeyAlgoECDSA384:   {0, 1},
	ssh.KeyAlgoECDSA521:   {0, 1},
	ssh.KeyAlgoSKED25519:  {0, 2},
	ssh.KeyAlgoSKECDSA256: {0, 1, 3},
}

// keys holds each key that has been read, by its bytes. A few keys sign all of a project's records.
var keys sync.Map

func knownKey(blob []byte) (opensshKey, error) {
	if key, ok := keys.Load(string(blob)); ok {
		return key.(opensshKey), nil
	}
	public, err := parseKey(bytes.Clone(blob))
	if err != nil {
		return opensshKey{}, err
	}
	key := asOpenSSH(public)
	keys.Store(string(blob), key)
	return key, nil
}

func parseKey(blob []byte) (ssh.PublicKey, error) {
	var head struct {
		Type string
		Rest []byte `ssh:"rest"`
	}
	if err := ssh.Unmarshal(blob, &head); err != nil {
		return nil, err
	}
	names, plain := keyNames[cString(head.Type)]
	if !plain {
		return ssh.ParsePublicKey(blob)
	}
	fields, err := splitFields(blob)
	if err != nil {
		return nil, err
	}
	var normal []byte
	for i, field := range fields {
		if slices.Contains(names, i) {
			field = cString(field)
		}
		normal = append(normal, ssh.Marshal(struct{ Field string }{field})...)
	}
	return ssh.ParsePublicKey(normal)
}

// maxField is the size of the longest number that OpenSSH reads, leading zeros included.
const maxField = 2049

// splitFields takes apart a key or an ECDSA signature.
func splitFields(blob []byte) ([]string, error) {
	const maxFields = 4
	var fields []string
	for len(blob) > 0 {
		var next struct {
			Field string
			Rest  []byte `ssh:"rest"`
		}
		if ssh.Unmarshal(blob, &next) != nil || len(next.Field) > maxField || len(fields) == maxFields {
			return nil, errors.New("a key or number in it is malformed")
		}
		fields, blob = append(fields, next.Field), next.Rest
	}
	return fields, nil
}

// verify checks a signature that parseSignature has read.
func verify(message []byte, s *sshsig.Signature) error {
	return sshsig.Verify(bytes.NewReader(message), s, s.PublicKey, s.HashAlgorithm, s.Namespace)
}

// An opensshKey verifies by OpenSSH's rules.
type opensshKey struct {
	ssh.PublicKey
	wire Key
}

func asOpenSSH(key ssh.PublicKey) opensshKey { return opensshKey{key, KeyOf(key)} }

// Marshal is asked for several times in each check.
func (k opensshKey) Marshal() []byte { return []byte(k.wire) }

func (k opensshKey) Verify(data []byte, signature *ssh.Signature) error {
	// The signer's Key is then the whole certificate, so it cannot pass for the key inside.
	if certificate, ok := k.PublicKey.(*ssh.Certificate); ok {
		return asOpenSSH(certificate.Key).Verify(data, signature)
	}
	if _, known := keyNames[k.Type()]; !known {
		return fmt.Errorf("keys of the type %s are not supported", k.Type())
	}
	switch k.Type() {
	case ssh.KeyAlgoSKED25519, ssh.KeyAlgoSKECDSA256:
		return verifySecurityKey(k.PublicKey, data, signature)
	case ssh.KeyAlgoRSA:
		if signature.Format == ssh.KeyAlgoRSA {
			return errors.New("it uses RSA with SHA-1")
		}
	case ssh.KeyAlgoED25519:
		if isNeutral(k) {
			return errors.New("anyone can sign for its key")
		}
	default:
		if _, err := splitFields(signature.Blob); err != nil {
			return err
		}
	}
	if len(signature.Rest) > 0 {
		return errors.New("it has trailing bytes")
	}
	return k.PublicKey.Verify(data, signature)
}

// isNeutral reports whether an Ed25519 key is the curve's neutral point. Its y is
// written as 1 or as 2^255-18, and the last bit is a sign that makes no difference.
func isNeutral(key ssh.PublicKey) bool {
	wire := key.Marshal()
	y := wire[len(wire)-32:]
	y[31] &= 0x7f
	return string(y) == "\x01"+strings.Repeat("\x00", 31) || string(y) == "\xee"+strings.Repeat("\xff", 30)+"\x7f"
}
