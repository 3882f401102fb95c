package notes

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"filippo.io/edwards25519"
	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
)

var signedTree = ID(strings.Repeat("a", 40))

// orderEight generates the points of small order.
const orderEight = "26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05"

func succeeds[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func seededKey(seed byte) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize))
}

func seededSigner(seed byte) Signer {
	return NewSigner(succeeds(ssh.NewSignerFromKey(seededKey(seed))))
}

func signedLines(signer Signer, namespace Namespace, n int) [][]byte {
	var all [][]byte
	for i := range n {
		r := Record{Kind: Approve, Tree: signedTree, Base: ID(fmt.Sprintf("%040x", i+1)), By: "ann@example.com", Files: []File{
			{Path: "api/auth.go", Old: "100644 " + "1111111111111111111111111111111111111111", New: "100644 " + "2222222222222222222222222222222222222222"},
		}}
		all = append(all, succeeds(Sign(r, signer, namespace)).Line)
	}
	return all
}

func takenApart(lines ...[]byte) []signedEntry {
	var all []signedEntry
	for _, line := range lines {
		e := &Entry{Line: line}
		message, blob, _ := e.split()
		all = append(all, signedEntry{e, message, blob})
	}
	return all
}

// withBlob returns the line with an edited SSHSIG.
func withBlob(line []byte, edit func(blob []byte) []byte) []byte {
	s := takenApart(line)[0]
	return fmt.Appendf(nil, `%s%s%s"}`, s.message[:len(s.message)-1], signatureField, base64.StdEncoding.EncodeToString(edit(s.blob)))
}

// agreed checks the lines as one note and then each alone, fails if the answers
// differ, and counts the valid ones.
func agreed(t *testing.T, lines ...[]byte) (valid int) {
	t.Helper()
	for _, got := range Parse(signedTree, bytes.Join(lines, []byte("\n"))) {
		if want := Parse(signedTree, got.Line)[0]; got.State != want.State || got.Key != want.Key || got.Namespace != want.Namespace {
			t.Fatalf("%s\nin a batch: %s %s %s\nalone: %s %s %s", got.Line, got.State, got.Key, got.Namespace, want.State, want.Key, want.Namespace)
		}
		if got.State == Valid {
			valid++
		}
	}
	return valid
}

func smallOrderPoints() []*edwards25519.Point {
	generator := succeeds(new(edwards25519.Point).SetBytes(succeeds(hex.DecodeString(orderEight))))
	points := []*edwards25519.Point{generator}
	for range 7 {
		points = append(points, new(edwards25519.Point).Add(points[len(points)-1], generator))
	}
	return points
}

type sha256Signer struct{ memorySigner }

func (s sha256Signer) Sign(message []byte, namespace Namespace) ([]byte, error) {
	return succeeds(sshsig.Sign(bytes.NewReader(message), s.key, sshsig.HashSHA256, string(namespace))).Marshal(), nil
}

func TestBatchAcceptsValidSignatures(t *testing.T) {
	groups := [][][]byte{
		signedLines(seededSigner(1), Hand, 300),
		signedLines(seededSigner(1), Auto, minBatch),
		signedLines(seededSigner(2), Hand, minBatch),
		signedLines(sha256Signer{seededSigner(3).(memorySigner)}, Hand, minBatch),
	}
	for i, lines := range groups {
		if !checkTogether(takenApart(lines...)) {
			t.Errorf("group %d falls back to single checks", i)
		}
	}
	other := succeeds(ssh.NewSignerFromKey(succeeds(ecdsa.GenerateKey(elliptic.P256(), nil))))
	all := append(slices.Concat(groups...), signedLines(NewSigner(other), Hand, minBatch)...)
	if valid := agreed(t, all...); valid != len(all) {
		t.Errorf("%d of %d are valid", valid, len(all))
	}
}

// Each edit is made to one line among good ones, and then to all of them, which
// keeps their headers alike.
func TestBatchAgreesOnEditedLines(t *testing.T) {
	good := signedLines(seededSigner(1), Hand, minBatch+1)
	try := func(edit func(line []byte) []byte) {
		var edited [][]byte
		for _, line := range good {
			edited = append(edited, edit(slices.Clone(line)))
		}
		if valid := agreed(t, append(edited[:1:1], good[1:]...)...); valid != minBatch {
			t.Fatalf("%d are valid, want %d, with %s", valid, minBatch, edited[0])
		}
		agreed(t, edited...)
	}
	for i := range takenApart(good[0])[0].message {
		try(func(line []byte) []byte { line[min(i, len(line)-1)] ^= 1; return line })
	}
	for i := range takenApart(good[0])[0].blob {
		try(func(line []byte) []byte {
			return withBlob(line, func(b []byte) []byte { b[i] ^= 1 << (i % 8); return b })
		})
		try(func(line []byte) []byte { return withBlob(line, func(b []byte) []byte { return b[:i] }) })
	}
}

func TestBatchRefusesMalleatedSignatures(t *testing.T) {
	good := signedLines(seededSigner(1), Hand, minBatch+2)
	order, _ := new(big.Int).SetString("1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed", 16)
	addToS := func(n *big.Int) func([]byte) []byte {
		return func(blob []byte) []byte {
			s := blob[len(blob)-32:]
			slices.Reverse(s)
			new(big.Int).Add(new(big.Int).SetBytes(s), n).FillBytes(s)
			slices.Reverse(s)
			return blob
		}
	}
	cases := map[string][][]byte{
		"S is not canonical": {withBlob(good[0], addToS(order))},
		"two errors cancel":  {withBlob(good[0], addToS(big.NewInt(1))), withBlob(good[1], addToS(big.NewInt(-1)))},
	}
	for i, point := range smallOrderPoints() {
		cases[fmt.Sprint("R is small point ", i)] = [][]byte{withBlob(good[0], func(b []byte) []byte { copy(b[len(b)-64:], point.Bytes()); return b })}
		if point.Equal(edwards25519.NewIdentityPoint()) == 1 {
			continue
		}
		cases[fmt.Sprint("R is moved by small point ", i)] = [][]byte{withBlob(good[0], func(b []byte) []byte {
			r := succeeds(new(edwards25519.Point).SetBytes(b[len(b)-64 : len(b)-32]))
			copy(b[len(b)-64:], r.Add(r, point).Bytes())
			return b
		})}
	}
	for name, bad := range cases {
		if valid := agreed(t, slices.Concat(bad, good[2:])...); valid != minBatch {
			t.Errorf("%s: %d are valid, want %d", name, valid, minBatch)
		}
	}
}

func TestBatchReadsTheSignatureNotWhatFollowsIt(t *testing.T) {
	var lines [][]byte
	for _, line := range signedLines(seededSigner(1), Hand, minBatch) {
		lines = append(lines, withBlob(line, func(blob []byte) []byte {
			sig := succeeds(sshsig.ParseSignature(blob))
			sig.Signature.Blob, sig.Signature.Rest = make([]byte, ed25519.SignatureSize), sig.Signature.Blob
			return sig.Marshal()
		}))
	}
	if valid := agreed(t, lines...); valid != 0 {
		t.Errorf("%d are valid", valid)
	}
}

// For such a key, anyone can satisfy the batch equation with R = B and S = 1.
func TestBatchRefusesKeysOfSmallOrder(t *testing.T) {
	signature := slices.Concat(edwards25519.NewGeneratorPoint().Bytes(), []byte{1}, make([]byte, 31))
	for _, key := range smallOrderPoints() {
		if b := newBatch(key.Bytes(), 1); b.add([]byte("message"), signature) && b.verify() {
			t.Errorf("key %x is accepted", key.Bytes())
		}
	}
}

// The one difference: R is moved by a point of small order before it is hashed,
// and S is then computed from the private key.
func TestBatchDiffersOnlyForTheKeysHolder(t *testing.T) {
	public, message := seededKey(1).Public().(ed25519.PublicKey), []byte("message")
	for seed, accepted := range map[byte]bool{1: true, 2: false} {
		expanded := sha512.Sum512(seededKey(seed).Seed())
		secret := succeeds(new(edwards25519.Scalar).SetBytesWithClamping(expanded[:32]))
		nonce := succeeds(new(edwards25519.Scalar).SetUniformBytes(expanded[:]))
		r := new(edwards25519.Point).ScalarBaseMult(nonce)
		r.Add(r, smallOrderPoints()[0])
		challenge := sha512.Sum512(slices.Concat(r.Bytes(), public, message))
		k := succeeds(new(edwards25519.Scalar).SetUniformBytes(challenge[:]))
		signature := slices.Concat(r.Bytes(), k.MultiplyAdd(k, secret, nonce).Bytes())

		b := newBatch(public, 1)
		if got := b.add(message, signature) && b.verify(); got != accepted || ed25519.Verify(public, message, signature) {
			t.Errorf("signed with key %d: the batch says %t", seed, got)
		}
	}
}

func BenchmarkParse256Records(b *testing.B) {
	note := bytes.Join(signedLines(seededSigner(1), Hand, 256), []byte("\n"))
	b.ReportAllocs()
	for b.Loop() {
		Parse(signedTree, note)
	}
}
