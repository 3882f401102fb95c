package git

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// RefStamp returns a text that changes whenever one of the refs does, and at times when none has. It starts no process.
func RefStamp(commonDir string, refs ...string) string {
	var stamp strings.Builder
	for _, ref := range refs {
		loose, _ := os.ReadFile(filepath.Join(commonDir, ref))
		fmt.Fprintf(&stamp, "%q ", loose)
	}
	for _, name := range []string{"packed-refs", "reftable/tables.list"} {
		if info, err := os.Stat(filepath.Join(commonDir, name)); err == nil {
			fmt.Fprintf(&stamp, "%d:%d ", info.ModTime().UnixNano(), info.Size())
		}
	}
	return stamp.String()
}
