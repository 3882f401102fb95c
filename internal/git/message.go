package git

import "bytes"

// SetTrailers puts each "Key: value" in the message file, in place of an
// earlier trailer with that key.
func (r *Repo) SetTrailers(file string, trailers ...string) error {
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
