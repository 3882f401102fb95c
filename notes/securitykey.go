package notes

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
)

const webAuthnFormat = "webauthn-" + ssh.KeyAlgoSKECDSA256

// verifySecurityKey checks a FIDO token's signature as an ordinary one, over the
// bytes that OpenSSH's PROTOCOL.u2f says the token signs. The library's own check
// is made for logins: it demands a touch, which ssh-keygen does not.
func verifySecurityKey(key ssh.PublicKey, data []byte, signature *ssh.Signature) error {
	var token struct {
		Flags   byte
		Counter uint32
		Rest    []byte `ssh:"rest"`
	}
	if err := ssh.Unmarshal(signature.Rest, &token); err != nil {
		return err
	}
	var extensions []byte
	switch {
	case signature.Format == webAuthnFormat && key.Type() == ssh.KeyAlgoSKECDSA256:
		browser, err := parseWebAuthn(token.Rest, token.Flags, data)
		if err != nil {
			return err
		}
		data, extensions = browser.ClientData, browser.Extensions
	case signature.Format != key.Type() || len(token.Rest) > 0:
		return fmt.Errorf("it is not in the format of a %s key", key.Type())
	}
	fields, err := splitFields(key.Marshal())
	if err != nil {
		return err
	}
	plain, err := ssh.NewPublicKey(key.(ssh.CryptoPublicKey).CryptoPublicKey())
	if err != nil {
		return err
	}
	application, digest := sha256.Sum256([]byte(fields[len(fields)-1])), sha256.Sum256(data)
	state := binary.BigEndian.AppendUint32([]byte{token.Flags}, token.Counter)
	signed := slices.Concat(application[:], state, extensions, digest[:])
	return asOpenSSH(plain).Verify(signed, &ssh.Signature{Format: plain.Type(), Blob: signature.Blob})
}

// A webAuthn is what a browser adds to a token's signature. The token signs
// ClientData, which quotes the real data as its challenge.
type webAuthn struct {
	Origin     string
	ClientData []byte
	Extensions []byte
}

func parseWebAuthn(blob []byte, flags byte, data []byte) (webAuthn, error) {
	const attested, extended = 0x40, 0x80
	var w webAuthn
	if err := ssh.Unmarshal(blob, &w); err != nil {
		return w, err
	}
	origin := cString(w.Origin)
	if strings.ContainsAny(origin, "\"\x00") || flags&attested != 0 || (flags&extended != 0) != (len(w.Extensions) > 0) {
		return w, errors.New("its WebAuthn fields are malformed")
	}
	start := `{"type":"webauthn.get","challenge":"` + base64.RawURLEncoding.EncodeToString(data) + `","origin":"` + origin + `"`
	if !bytes.HasPrefix(w.ClientData, []byte(start)) {
		return w, errors.New("its WebAuthn challenge is about other data")
	}
	return w, nil
}
