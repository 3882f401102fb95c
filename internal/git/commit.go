package git

import (
	"bytes"
	"fmt"
	"strings"
	"time"
)

// An Edit replaces the file at Path with Data, or removes it if Data is nil.
type Edit struct {
	Path string
	Data []byte
}

// CommitEdits commits the edits on top of parents[0] and moves the ref there.
// It fails, and changes nothing, if the ref has meanwhile gained a commit that
// the parents do not hold.
func (r *Repo) CommitEdits(ref string, parents []ID, message string, edits []Edit) error {
	var b bytes.Buffer
	fmt.Fprintf(&b, "commit %s\ncommitter rein <rein@localhost> %d +0000\ndata %d\n%s\n", ref, time.Now().Unix(), len(message), message)
	verb := "from"
	for _, p := range parents {
		if p != "" {
			fmt.Fprintf(&b, "%s %s\n", verb, p)
			verb = "merge"
		}
	}
	for _, e := range edits {
		if e.Data == nil {
			fmt.Fprintf(&b, "D %s\n", quote(e.Path))
		} else {
			fmt.Fprintf(&b, "M 100644 inline %s\ndata %d\n%s\n", quote(e.Path), len(e.Data), e.Data)
		}
	}
	b.WriteString("done\n")
	return r.write("fast-import", "--quiet", "--done").With(identity...).Input(b.Bytes()).Run()
}

// quote writes a path in git's C style.
func quote(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(path) + `"`
}
