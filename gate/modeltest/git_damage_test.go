package modeltest

import (
	"bytes"
	"encoding/base64"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/crypto/ssh"
)

// damageIndex deletes, cuts or garbles some of the index's files. It reports whether there were any.
func damageIndex(gitDir string, random *rand.Rand) (damaged bool) {
	for _, file := range must(filepath.Glob(filepath.Join(gitDir, "rein/index-*/*"))) {
		data := must(os.ReadFile(file))
		// Without the manifest nothing else is read, so that is mostly spared.
		if len(data) == 0 || random.IntN(2) == 0 || (filepath.Base(file) == "manifest" && random.IntN(4) > 0) {
			continue
		}
		damaged = true
		switch at := random.IntN(len(data)); random.IntN(3) {
		case 0:
			check(os.Remove(file))
		case 1:
			check(os.Truncate(file, int64(at)))
		default:
			data[at] ^= 0xff
			check(os.WriteFile(file, data, 0o600))
		}
	}
	return damaged
}

// An envelope is an SSHSIG.
type envelope struct {
	Magic                                     [6]byte
	Version                                   uint32
	Key, Namespace, Reserved, Hash, Signature []byte
}

// withWrongSignature gives a record one of the signatures that, as the tests of package
// notes show, `ssh-keygen -Y verify` refuses. Only the first is wrong in its arithmetic.
func withWrongSignature(line []byte, random *rand.Rand) []byte {
	const field, end = `,"sig":"`, `"}`
	record, encoded, _ := bytes.Cut(bytes.TrimSuffix(line, []byte(end)), []byte(field))
	var e envelope
	check(ssh.Unmarshal(must(base64.StdEncoding.AppendDecode(nil, encoded)), &e))
	switch random.IntN(3) {
	case 0:
		e.Signature[len(e.Signature)-9] ^= 1
	case 1:
		e.Signature = append(e.Signature, 0)
	default:
		e.Version = 2
	}
	return slices.Concat(record, []byte(field), base64.StdEncoding.AppendEncode(nil, ssh.Marshal(e)), []byte(end))
}
