package identity

import (
	"context"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	"golang.org/x/crypto/ssh"

	"rein/gate"
)

// SignEnvelope signs a payload with rein's own key, which must exist, as DSSE describes.
//
// The key signs records too. Neither signature can pass for the other, since the bytes
// that DSSE signs start with "DSSEv1 ", and those that SSHSIG signs with "SSHSIG".
func SignEnvelope(payloadType string, payload []byte) (*dsse.Envelope, error) {
	key, err := readKeyFile()
	if err != nil {
		return nil, err
	}
	if kind := key.PublicKey().Type(); kind != ssh.KeyAlgoED25519 {
		return nil, gate.Usagef("a statement needs an Ed25519 key, and rein's own key is of the type %s", kind)
	}
	signer, err := dsse.NewEnvelopeSigner(envelopeKey{key})
	if err != nil {
		return nil, err
	}
	return signer.SignPayload(context.Background(), payloadType, payload)
}

// An envelopeKey makes plain Ed25519 signatures.
type envelopeKey struct{ key ssh.Signer }

func (k envelopeKey) Sign(_ context.Context, data []byte) ([]byte, error) {
	signature, err := k.key.Sign(nil, data)
	if err != nil {
		return nil, err
	}
	return signature.Blob, nil
}

// KeyID is left empty. Each verifier has its own way to name a key, and skips a signature that names it otherwise.
func (envelopeKey) KeyID() (string, error) { return "", nil }
