package git

import (
	"bytes"
	"os"
	"strings"
)

// SetTrailers puts each "Key: value" in the message file, in place of an
// earlier trailer with that key.
func (r *Repo) SetTrailers(file string, trailers ...string) error {
	// A subject alone, the usual message, has no trailers or comments to look for.
	message, err := os.ReadFile(file)
	if subject, rest, _ := bytes.Cut(message, []byte("\n")); err == nil && len(subject) > 0 && len(rest) == 0 {
		return os.WriteFile(file, []byte(string(subject)+"\n\n"+strings.Join(trailers, "\n")+"\n"), 0o666)
	}
	args := []string{"interpret-trailers", "--in-place", "--no-divider", "--where=end", "--if-exists=replace", "--if-missing=add"}
	for _, t := range trailers {
		args = append(args, "--trailer", t)
	}
	return r.Command(append(args, "--", file)...).Run()
}

// StripComments returns a message as git would clean it after an editor.
func (r *Repo) StripComments(message []byte) ([]byte, error) {
	if i := bytes.Index(message, []byte(" ------------------------ >8 ------------------------\n")); i >= 0 {
		message = message[:bytes.LastIndexByte(message[:i], '\n')+1]
	}
	return r.Command("stripspace", "--strip-comments").Input(message).Output()
}
