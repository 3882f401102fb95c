package notes

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"rein/internal/testenv"
)

var (
	signedTree = ID(strings.Repeat("a", 40))
	message    = []byte(`{"v":1,"kind":"approve","tree":"` + string(signedTree) + `","base":"` + strings.Repeat("b", 40) + `"}`)
)

func succeeds[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// wire joins fields as SSH does, each behind its length.
func wire(fields ...string) []byte {
	var all []byte
	for _, f := range fields {
		all = append(all, ssh.Marshal(struct{ Field string }{f})...)
	}
	return all
}

func signedData(hash string) []byte {
	short, long := sha256.Sum256(message), sha512.Sum512(message)
	digest := long[:]
	if hash == "sha256" {
		digest = short[:]
	}
	return append([]byte("SSHSIG"), wire(string(Hand), "", hash, string(digest))...)
}

// A sample is a signature of message, and the key that allowed_signers lists.
type sample struct {
	envelope
	listed []byte
	inner  ssh.Signature
	after  []byte
}

func newSample(key []byte, hash string, inner ssh.Signature) sample {
	e := envelope{Magic: [6]byte([]byte("SSHSIG")), Version: 1, Key: key, Namespace: string(Hand), Hash: hash}
	return sample{envelope: e, listed: key, inner: inner}
}

func (s sample) blob() []byte {
	s.Signature = ssh.Marshal(s.inner)
	return append(ssh.Marshal(s.envelope), s.after...)
}

func (s sample) with(edit func(*sample)) sample {
	s.inner.Blob, s.inner.Rest = slices.Clone(s.inner.Blob), slices.Clone(s.inner.Rest)
	edit(&s)
	return s
}

func editField(blob []byte, i int, edit func(string) string) []byte {
	fields := succeeds(splitFields(blob))
	fields[i] = edit(fields[i])
	return wire(fields...)
}

func signedBy(key crypto.Signer, format, hash string) sample {
	signer := succeeds(ssh.NewSignerFromSigner(key)).(ssh.AlgorithmSigner)
	return newSample(signer.PublicKey().Marshal(), hash, *succeeds(signer.SignWithAlgorithm(rand.Reader, signedData(hash), format)))
}

// signedByToken stands in for a FIDO token, which signs through a browser if one is given.
func signedByToken(key crypto.Signer, flags byte, browser *webAuthn) sample {
	signer := succeeds(ssh.NewSignerFromSigner(key))
	fields := append(succeeds(splitFields(signer.PublicKey().Marshal())), "ssh:")
	fields[0] = "sk-" + fields[0] + "@openssh.com"
	state := []byte{flags, 0, 0, 0, 7}
	inner := ssh.Signature{Format: fields[0], Rest: state}
	application, digest := sha256.Sum256([]byte("ssh:")), sha256.Sum256(signedData("sha512"))
	if browser != nil {
		inner.Format, inner.Rest = webAuthnFormat, slices.Concat(state, ssh.Marshal(browser))
		state, digest = slices.Concat(state, browser.Extensions), sha256.Sum256(browser.ClientData)
	}
	inner.Blob = succeeds(signer.Sign(rand.Reader, slices.Concat(application[:], state, digest[:]))).Blob
	return newSample(wire(fields...), "sha512", inner)
}

func browserAt(origin, hash, extensions string) *webAuthn {
	const layout = `{"type":"webauthn.get","challenge":"%s","origin":"%s","crossOrigin":false}`
	return &webAuthn{origin, fmt.Appendf(nil, layout, base64.RawURLEncoding.EncodeToString(signedData(hash)), origin), []byte(extensions)}
}

// A judgement is what ssh-keygen says of a signature.
type judgement string

const (
	good     judgement = "good"
	bad      judgement = "bad"
	disputed judgement = "disputed" // some releases accept it, and rein does not
)

func recordWith(blob []byte) []byte {
	return fmt.Appendf(nil, `%s%s%s"}`, message[:len(message)-1], signatureField, base64.StdEncoding.EncodeToString(blob))
}

// compare holds both rein and the ssh-keygen on PATH to the judgement.
func compare(t *testing.T, name string, want judgement, s sample) {
	t.Run(name, func(t *testing.T) {
		e := Parse(signedTree, recordWith(s.blob()))[0]
		if got := e.State == Valid && e.Key == Key(s.listed) && e.ByHand(); got != (want == good) {
			t.Errorf("rein finds a %s signature %s", want, e.State)
		}
		dir := t.TempDir()
		keyType := s.listed[4 : 4+s.listed[3]]
		listed := fmt.Sprintf("ann %s %s\n", keyType, base64.StdEncoding.EncodeToString(s.listed))
		armoured := pem.EncodeToMemory(&pem.Block{Type: "SSH SIGNATURE", Bytes: s.blob()})
		for file, data := range map[string][]byte{"signers": []byte(listed), "signature": armoured} {
			if err := os.WriteFile(filepath.Join(dir, file), data, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		out, err := keygen(t, dir, "-Y", "verify", "-f", "signers", "-I", "ann", "-n", string(Hand), "-s", "signature")
		if want == disputed {
			t.Logf("this ssh-keygen accepts it: %t", err == nil)
		} else if (err == nil) != (want == good) {
			t.Errorf("of a %s signature, ssh-keygen says: %s", want, out)
		}
	})
}

func keygen(t *testing.T, dir string, args ...string) ([]byte, error) {
	testenv.Tool(t, "ssh-keygen")
	cmd := exec.Command("ssh-keygen", args...)
	cmd.Dir, cmd.Env, cmd.Stdin = dir, []string{"HOME=" + dir}, bytes.NewReader(message)
	return cmd.CombinedOutput()
}

func edKey(seed byte) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize))
}

func ecKey(curve elliptic.Curve) crypto.Signer {
	return succeeds(ecdsa.GenerateKey(curve, rand.Reader))
}

func everyType() map[string]sample {
	rsaKey, p256 := succeeds(rsa.GenerateKey(rand.Reader, 1024)), ecKey(elliptic.P256())
	return map[string]sample{
		"ed25519":      signedBy(edKey(1), "", "sha512"),
		"ecdsa-256":    signedBy(p256, "", "sha512"),
		"ecdsa-384":    signedBy(ecKey(elliptic.P384()), "", "sha512"),
		"ecdsa-521":    signedBy(ecKey(elliptic.P521()), "", "sha256"),
		"rsa-sha2-256": signedBy(rsaKey, ssh.KeyAlgoRSASHA256, "sha256"),
		"rsa-sha2-512": signedBy(rsaKey, ssh.KeyAlgoRSASHA512, "sha512"),
		"sk-ed25519":   signedByToken(edKey(1), 1, nil),
		"sk-ecdsa":     signedByToken(p256, 1, nil),
		"webauthn":     signedByToken(p256, 1, browserAt("https://example.com", "sha512", "")),
	}
}

func TestFramingIsReadAsOpenSSHReadsIt(t *testing.T) {
	withNUL := func(name string) string { return name + "\x00" }
	edits := []struct {
		name string
		want judgement
		edit func(*sample)
	}{
		{"as signed", good, func(*sample) {}},
		{"version 0", good, func(s *sample) { s.Version = 0 }},
		{"version 2", bad, func(s *sample) { s.Version = 2 }},
		{"another magic", bad, func(s *sample) { s.Magic[0] = 's' }},
		{"reserved field", good, func(s *sample) { s.Reserved = []byte("later") }},
		{"bytes after the envelope", bad, func(s *sample) { s.after = []byte{0} }},
		{"bytes after the signature", bad, func(s *sample) { s.inner.Rest = append(s.inner.Rest, 0) }},
		{"bytes inside the signature", bad, func(s *sample) { s.inner.Blob = append(s.inner.Blob, 0) }},
		{"field after the key", bad, func(s *sample) { s.Key = slices.Concat(s.Key, wire("")) }},
		{"flipped bit", bad, func(s *sample) { s.inner.Blob[9] ^= 1 }},
		{"empty signature", bad, func(s *sample) { s.inner.Blob = nil }},
		{"another format", bad, func(s *sample) { s.inner.Format = "ssh-dss" }},
		{"another namespace", bad, func(s *sample) { s.Namespace = string(Auto) }},
		{"hash in capitals", bad, func(s *sample) { s.Hash = strings.ToUpper(s.Hash) }},
		{"no hash", bad, func(s *sample) { s.Hash = "" }},
		{"NUL after the hash", good, func(s *sample) { s.Hash += "\x00" }},
		{"NUL after the format", good, func(s *sample) { s.inner.Format += "\x00" }},
		{"NUL after the namespace", good, func(s *sample) { s.Namespace += "\x00" }},
		{"two NULs after the namespace", bad, func(s *sample) { s.Namespace += "\x00\x00" }},
		{"NUL after the key's names", good, func(s *sample) {
			for _, i := range keyNames[succeeds(splitFields(s.Key))[0]] {
				s.Key = editField(s.Key, i, withNUL)
			}
		}},
	}
	for kind, s := range everyType() {
		for _, e := range edits {
			compare(t, kind+"/"+e.name, e.want, s.with(e.edit))
		}
	}
	for _, hash := range []string{"sha1", "sha384", "sha512,sha256"} {
		compare(t, "signed with "+hash, bad, signedBy(edKey(1), "", hash))
	}
}

func TestNumbersAreReadAsOpenSSHReadsThem(t *testing.T) {
	all := everyType()
	for size, want := range map[int]judgement{200: good, maxField: good, maxField + 1: bad} {
		pad := func(number string) string { return strings.Repeat("\x00", size-len(number)) + number }
		for _, kind := range []string{"ecdsa-256", "sk-ecdsa"} {
			padded := all[kind].with(func(s *sample) { s.inner.Blob = editField(s.inner.Blob, 0, pad) })
			compare(t, fmt.Sprint(kind, " with r padded to ", size), want, padded)
		}
		padded := all["rsa-sha2-512"].with(func(s *sample) { s.Key = editField(s.Key, 2, pad) })
		compare(t, fmt.Sprint("modulus padded to ", size), want, padded)
	}
	compare(t, "ecdsa with s negated", good, all["ecdsa-256"].with(func(s *sample) {
		var pair struct{ R, S *big.Int }
		if err := ssh.Unmarshal(s.inner.Blob, &pair); err != nil {
			t.Fatal(err)
		}
		pair.S.Sub(elliptic.P256().Params().N, pair.S)
		s.inner.Blob = ssh.Marshal(pair)
	}))
	compare(t, "rsa with a leading zero", bad, all["rsa-sha2-512"].with(func(s *sample) { s.inner.Blob = append([]byte{0}, s.inner.Blob...) }))
}

func TestWeakAlgorithms(t *testing.T) {
	compare(t, "rsa with SHA-1", bad, signedBy(succeeds(rsa.GenerateKey(rand.Reader, 1024)), ssh.KeyAlgoRSA, "sha512"))
	compare(t, "short name of a type", disputed, signedBy(edKey(1), "", "sha512").with(func(s *sample) {
		s.Key = editField(s.Key, 0, func(string) string { return "ED25519" })
	}))
	var short sample
	t.Run("making a short key", func(t *testing.T) {
		t.Setenv("GODEBUG", "rsa1024min=0")
		short = signedBy(succeeds(rsa.GenerateKey(rand.Reader, 1023)), ssh.KeyAlgoRSASHA512, "sha512")
	})
	compare(t, "rsa of 1023 bits", bad, short)

	dir := t.TempDir()
	if out, err := keygen(t, dir, "-q", "-t", "dsa", "-N", "", "-f", "id"); err != nil {
		t.Skipf("this ssh-keygen has no DSA: %s", out)
	}
	block, _ := pem.Decode(succeeds(keygen(t, dir, "-Y", "sign", "-f", "id", "-n", string(Hand))))
	var dsa sample
	if ssh.Unmarshal(block.Bytes, &dsa.envelope) != nil || ssh.Unmarshal(dsa.Signature, &dsa.inner) != nil {
		t.Fatal("ssh-keygen wrote no signature")
	}
	dsa.listed = dsa.Key
	compare(t, "dsa", disputed, dsa)
}

func TestSecurityKeys(t *testing.T) {
	const origin = "https://example.com"
	p256 := ecKey(elliptic.P256())
	for kind, key := range map[string]crypto.Signer{"ed25519": edKey(1), "ecdsa": p256} {
		untouched := signedByToken(key, 0, nil)
		compare(t, kind+" without a touch", good, untouched)
		compare(t, kind+" with a PIN", good, signedByToken(key, 5, nil))
		compare(t, kind+" with a touch added", bad, untouched.with(func(s *sample) { s.inner.Rest[0] = 1 }))
		compare(t, kind+" with another counter", bad, untouched.with(func(s *sample) { s.inner.Rest[4]++ }))
		compare(t, kind+" without flags", bad, untouched.with(func(s *sample) { s.inner.Rest = nil }))
	}
	compare(t, "webauthn with extensions", good, signedByToken(p256, 0x81, browserAt(origin, "sha512", "more")))
	compare(t, "webauthn with unflagged extensions", bad, signedByToken(p256, 1, browserAt(origin, "sha512", "more")))
	compare(t, "webauthn with an attestation", bad, signedByToken(p256, 0x41, browserAt(origin, "sha512", "")))
	compare(t, "webauthn about other data", bad, signedByToken(p256, 1, browserAt(origin, "sha256", "")))
	compare(t, "webauthn with a quote in its origin", bad, signedByToken(p256, 1, browserAt(`a"b`, "sha512", "")))
	compare(t, "webauthn with ed25519", bad, signedByToken(edKey(1), 1, browserAt(origin, "sha512", "")))
}

func TestCertificateDoesNotPassForAListedKey(t *testing.T) {
	authority := succeeds(ssh.NewSignerFromKey(edKey(2)))
	for kind, s := range everyType() {
		certificate := ssh.Certificate{
			Key: succeeds(ssh.ParsePublicKey(s.Key)), CertType: ssh.UserCert, ValidPrincipals: []string{"ann"}, ValidBefore: ssh.CertTimeInfinity,
		}
		if err := certificate.SignCert(rand.Reader, authority); err != nil {
			t.Fatal(err)
		}
		s.Key = certificate.Marshal()
		compare(t, kind+"/its key is listed", bad, s)
		s.listed = authority.PublicKey().Marshal()
		compare(t, kind+"/its authority is listed", bad, s)
		if e := Parse(signedTree, recordWith(s.blob()))[0]; e.State != Valid || e.Key != Key(s.Key) {
			t.Errorf("%s: the record is %s, by %s", kind, e.State, e.Key)
		}
	}
}

func littleEndian(b []byte) *big.Int {
	b = slices.Clone(b)
	slices.Reverse(b)
	return new(big.Int).SetBytes(b)
}

func encoded(n *big.Int) []byte {
	b := n.FillBytes(make([]byte, 32))
	slices.Reverse(b)
	return b
}

func TestEd25519EdgeCases(t *testing.T) {
	order, _ := new(big.Int).SetString("1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed", 16)
	prime := new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), 255), big.NewInt(19))
	neutral, neutralUnreduced := encoded(big.NewInt(1)), encoded(new(big.Int).Add(prime, big.NewInt(1)))
	orderTwo := encoded(new(big.Int).Sub(prime, big.NewInt(1)))
	orderEight := succeeds(hex.DecodeString("26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05"))

	challenge := func(r, key []byte) *big.Int {
		sum := sha512.Sum512(slices.Concat(r, key, signedData("sha512")))
		return new(big.Int).Mod(littleEndian(sum[:]), order)
	}
	// pair returns a point and its secret multiplier.
	pair := func(seed byte) ([]byte, *big.Int) {
		secret := sha512.Sum512(edKey(seed).Seed())
		secret[0] &= 248
		secret[31] = secret[31]&63 | 64
		return edKey(seed).Public().(ed25519.PublicKey), new(big.Int).Mod(littleEndian(secret[:32]), order)
	}
	made := func(key, r []byte, s *big.Int) sample {
		return newSample(wire(ssh.KeyAlgoED25519, string(key)), "sha512", ssh.Signature{Format: ssh.KeyAlgoED25519, Blob: slices.Concat(r, encoded(s))})
	}
	key, secret := pair(1)
	// solved signs with any R, and adds the group's order to S so many times.
	solved := func(r []byte, nonce *big.Int, orders int64) sample {
		s := new(big.Int).Mul(challenge(r, key), secret)
		s.Add(s, nonce).Mod(s, order)
		return made(key, r, s.Add(s, new(big.Int).Mul(order, big.NewInt(orders))))
	}
	r, nonce := pair(2)
	compare(t, "an ordinary R", good, solved(r, nonce, 0))
	compare(t, "S plus the order", disputed, solved(r, nonce, 1))
	compare(t, "S plus twice the order", bad, solved(r, nonce, 2))
	compare(t, "R is neutral", good, solved(neutral, new(big.Int), 0))
	compare(t, "R is neutral and unreduced", bad, solved(neutralUnreduced, new(big.Int), 0))
	compare(t, "R has order two", bad, solved(orderTwo, new(big.Int), 0))
	compare(t, "R has order eight", bad, solved(orderEight, new(big.Int), 0))

	// Adding the point of order two negates both coordinates.
	y := littleEndian(r)
	sign := y.Bit(255)
	y.Sub(prime, y.SetBit(y, 255, 0))
	compare(t, "R is off by a point of small order", bad, solved(encoded(y.SetBit(y, 255, 1-sign)), nonce, 0))

	negative := append(slices.Clone(neutral[:31]), 0x80)
	for i, key := range [][]byte{neutral, neutralUnreduced, negative} {
		compare(t, fmt.Sprint("the key is neutral ", i), disputed, made(key, r, nonce))
	}
	// For a key of small order, the equation holds when that order divides the challenge.
	for size, key := range map[int64][]byte{2: orderTwo, 8: orderEight} {
		seen := map[judgement]bool{}
		for seed := byte(0); len(seen) < 2; seed++ {
			r, nonce := pair(seed)
			want := bad
			if challenge(r, key).Uint64()%uint64(size) == 0 {
				want = good
			}
			if !seen[want] {
				compare(t, fmt.Sprint("the key has order ", size, "/", want), want, made(key, r, nonce))
			}
			seen[want] = true
		}
	}
}

// A faultySigner claims one key, and answers as it likes.
type faultySigner struct {
	Signer
	answer func(message []byte) ([]byte, error)
}

func (s faultySigner) Sign(message []byte, _ Namespace) ([]byte, error) { return s.answer(message) }

func TestNewSignatureIsChecked(t *testing.T) {
	ann, bob := NewSigner(succeeds(ssh.NewSignerFromKey(edKey(1)))), NewSigner(succeeds(ssh.NewSignerFromKey(edKey(2))))
	for want, answer := range map[string]func([]byte) ([]byte, error){
		"cannot be read":                        func([]byte) ([]byte, error) { return nil, nil },
		"does not verify":                       func([]byte) ([]byte, error) { return ann.Sign(message, Hand) },
		`in the namespace "rein-auto"`:          func(m []byte) ([]byte, error) { return ann.Sign(m, Auto) },
		"by the key " + bob.Key().Fingerprint(): func(m []byte) ([]byte, error) { return bob.Sign(m, Hand) },
	} {
		_, err := Sign(Record{Kind: Approve, Tree: signedTree, Base: signedTree}, faultySigner{ann, answer}, Hand)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzSignature holds that no change to a signature makes it count for another
// namespace or another message.
func FuzzSignature(f *testing.F) {
	keys := map[Key]bool{}
	for _, s := range everyType() {
		keys[Key(s.Key)] = true
		f.Add(s.blob())
	}
	f.Fuzz(func(t *testing.T, blob []byte) {
		signature, err := parseSignature(blob)
		if err != nil || verify(message, signature) != nil || !keys[KeyOf(signature.PublicKey)] {
			return
		}
		if signature.Namespace != string(Hand) || verify([]byte("another"), signature) == nil {
			t.Fatalf("%x counts for too much", blob)
		}
	})
}

func BenchmarkSignature(b *testing.B) {
	line := recordWith(signedBy(edKey(1), "", "sha512").blob())
	for name, step := range map[string]func(*Entry){"decode": func(*Entry) {}, "peek": (*Entry).claimSigner, "check": (*Entry).checkSignature} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				step(decodeNote(signedTree, line)[0])
			}
		})
	}
}
