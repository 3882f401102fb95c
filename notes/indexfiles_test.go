package notes

import (
	"bytes"
	"testing"
)

// FuzzManifest holds that a manifest has one encoding.
func FuzzManifest(f *testing.F) {
	m := manifest{root: signedTree}
	m.logs[rejections] = extent{69, 7}
	if decoded, intact := decodeManifest(m.encode()); !intact || decoded != m {
		f.Fatalf("read back as %v", decoded)
	}
	f.Add(m.encode())
	f.Add(make([]byte, len(m.encode())))
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, intact := decodeManifest(data); intact && !bytes.Equal(m.encode(), data) {
			t.Fatalf("%x is read as %v", data, m)
		}
	})
}
