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

// ValuesAfter returns what follows a prefix on the lines of a commit. It looks at every line,
// since a squash indents the trailers that it quotes.
func ValuesAfter(prefix string, commit []byte) (values []string) {
	for line := range bytes.Lines(commit) {
		if value, ok := bytes.CutPrefix(bytes.TrimSpace(line), []byte(prefix)); ok {
			values = append(values, string(bytes.TrimSpace(value)))
		}
	}
	return values
}

// IDsAfter returns those of the values that are ids.
func IDsAfter(prefix string, commit []byte) (ids []ID) {
	for _, value := range ValuesAfter(prefix, commit) {
		if id, _ := ParseID(value); id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// StripComments returns a message as git would clean it after an editor.
func (r *Repo) StripComments(message []byte) ([]byte, error) {
	if i := bytes.Index(message, []byte(" ------------------------ >8 ------------------------\n")); i >= 0 {
		message = message[:bytes.LastIndexByte(message[:i], '\n')+1]
	}
	return r.Command("stripspace", "--strip-comments").Input(message).Output()
}
