package notes

import (
	"crypto/rand"
	"crypto/sha512"

	"filippo.io/edwards25519"
)

// A batch checks many Ed25519 signatures (R, S) of one key A in one equation:
//
//	[8]( Σ [z]R + [Σ z·k]A − [Σ z·S]B ) = 0
//
// Each k is a signature's challenge, and each z a random 128-bit weight that
// keeps two errors from cancelling. General batch verifiers spend a full
// multiplication on A for every signature; this one spends it once.
//
// It accepts whatever crypto/ed25519 does, and beyond that only signatures that
// are off by a point of small order. As k is a hash of R, making one of those
// takes the private key. Keys of small order, which need none, are refused.
type batch struct {
	key          []byte
	sumK, sumS   edwards25519.Scalar
	weights      []*edwards25519.Scalar
	points       []*edwards25519.Point
	random, text []byte
}

const weightSize = 16

// newBatch makes room for at most n signatures.
func newBatch(key []byte, n int) *batch {
	b := &batch{key: key, random: make([]byte, n*weightSize)}
	_, _ = rand.Read(b.random) // never fails
	return b
}

// add reports whether the signature is well formed.
func (b *batch) add(message, signature []byte) bool {
	r, err := new(edwards25519.Point).SetBytes(signature[:32])
	if err != nil {
		return false
	}
	s, err := new(edwards25519.Scalar).SetCanonicalBytes(signature[32:])
	if err != nil {
		return false
	}
	b.text = append(append(append(b.text[:0], signature[:32]...), b.key...), message...)
	challenge := sha512.Sum512(b.text)
	var weight [32]byte
	copy(weight[:weightSize], b.random[len(b.weights)*weightSize:])
	// Neither can fail: the lengths are fixed, and the weight is below the group's order.
	k, _ := new(edwards25519.Scalar).SetUniformBytes(challenge[:])
	z, _ := new(edwards25519.Scalar).SetCanonicalBytes(weight[:])

	b.sumK.MultiplyAdd(z, k, &b.sumK)
	b.sumS.MultiplyAdd(z, s, &b.sumS)
	b.weights, b.points = append(b.weights, z), append(b.points, r)
	return true
}

// verify reports whether every signature holds.
func (b *batch) verify() bool {
	a, err := new(edwards25519.Point).SetBytes(b.key)
	if err != nil || hasSmallOrder(a) {
		return false
	}
	return hasSmallOrder(new(edwards25519.Point).VarTimeMultiScalarMult(
		append(b.weights, &b.sumK, new(edwards25519.Scalar).Negate(&b.sumS)),
		append(b.points, a, edwards25519.NewGeneratorPoint())))
}

func hasSmallOrder(p *edwards25519.Point) bool {
	return new(edwards25519.Point).MultByCofactor(p).Equal(edwards25519.NewIdentityPoint()) == 1
}
