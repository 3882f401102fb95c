package git

import (
	"strings"
)

// Mentions returns, for each text, the files of a tree that hold it. Patterns, in any letter case, narrow the files.
func (r *Repo) Mentions(tree ID, texts []string, patterns ...string) (map[string][]string, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	args := []string{"grep", "-I", "-z", "-o", "-F", "--full-name", "--no-color", "--no-line-number", "--no-column"}
	args = append(args, "-f", "-", string(tree), "--")
	if len(patterns) == 0 {
		args = append(args, ":(top)")
	}
	for _, pattern := range patterns {
		args = append(args, ":(top,icase)"+pattern)
	}
	out, err := r.Command(args...).With("GIT_LITERAL_PATHSPECS=0").Input([]byte(strings.Join(texts, "\n"))).Output()
	if err != nil && !saidNo(err) {
		return nil, err
	}
	files := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		file, text, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\x00")
		files[text] = append(files[text], strings.TrimPrefix(file, string(tree)+":"))
	}
	return files, nil
}
