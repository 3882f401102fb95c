package process

import (
	"encoding/binary"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
)

func TestParentsStartWithTheParent(t *testing.T) {
	if all := Parents(); len(all) == 0 || all[0].PID != os.Getppid() || all[0].Binary == "" {
		t.Fatalf("got %v, want process %d first", all, os.Getppid())
	}
}

// A process chooses its own name, so no name may change which parent is read.
func FuzzParseStat(f *testing.F) {
	for _, name := range []string{"sh", "tmux: server", "a) S 1 (b", "", ") \n"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		parseStat(name)
		got, parent, ok := parseStat(fmt.Sprintf("12 (%s) S 7 12 12 0 -1\n", name))
		if got != name || parent != 7 || !ok {
			t.Fatalf("got %q, %d, %v", got, parent, ok)
		}
	})
}

func TestParseProcArgs(t *testing.T) {
	for _, c := range []struct {
		count uint32
		words string
		want  start
	}{
		{2, "/bin/node|||node|a b.js|HOME=/h|A=b||", start{"/bin/node", []string{"node", "a b.js"}, []string{"HOME=/h", "A=b"}}},
		{3, "/bin/sh|sh||HOME=/argument|HOME=/h|", start{"/bin/sh", []string{"sh", "HOME=/argument"}, []string{"HOME=/h"}}},
		{2, "/bin/node||pi|||||||||HOME=/h|", start{"/bin/node", []string{"pi"}, []string{"HOME=/h"}}},
		{9, "/bin/sh|sh", start{"/bin/sh", []string{"sh"}, []string{}}},
	} {
		data := append(binary.NativeEndian.AppendUint32(nil, c.count), strings.ReplaceAll(c.words, "|", "\x00")...)
		if got := parseProcArgs(data); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.words, got, c.want)
		}
	}
}

func FuzzParseProcArgs(f *testing.F) {
	f.Add([]byte("\x01\x00\x00\x00/bin/sh\x00\x00sh\x00A=b\x00"))
	f.Add([]byte("\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		s := parseProcArgs(data)
		if all := s.binary + strings.Join(s.args, "") + strings.Join(s.env, ""); len(all) > len(data) || strings.Contains(all, "\x00") {
			t.Fatalf("got %q", s)
		}
	})
}
