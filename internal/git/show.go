package git

import (
	"bytes"
	"encoding/binary"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// A LineCount is the size of one file's change. A binary file counts no lines.
type LineCount struct {
	Path    string `json:"path"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
}

// CountLines measures the difference between two trees, as ShowDiff shows it.
func (r *Repo) CountLines(from, to ID) ([]LineCount, error) {
	diff, err := r.fullDiff(from, to, nil, []string{"-z", "--numstat", "--no-renames"}, nil)
	if err != nil {
		return nil, err
	}
	out, err := diff.Output()
	var counts []LineCount
	for _, line := range splitNUL(out) {
		f := strings.SplitN(line, "\t", 3)
		added, _ := strconv.Atoi(f[0])
		removed, _ := strconv.Atoi(f[1])
		counts = append(counts, LineCount{f[2], added, removed})
	}
	return counts, err
}

// ShowDiff writes a patch for a person, with their pager and colours. No paths
// means all. Only a file's content decides whether it is shown as text, so the
// patch may hold any control character.
func (r *Repo) ShowDiff(stdout, stderr io.Writer, from, to ID, options, paths []string) error {
	looks, err := r.looks()
	if err != nil {
		return err
	}
	diff, err := r.fullDiff(from, to, looks, options, paths)
	if err != nil {
		return err
	}
	// A pager may have settings of its own in the user's git config.
	diff.cmd.Env = slices.DeleteFunc(slices.Clone(diff.cmd.Env), isUserVariable)
	for _, v := range r.env {
		if isUserVariable(v) {
			diff.With(v)
		}
	}
	diff.cmd.Dir = r.dir
	return diff.Stream(stdout, stderr)
}

func isUserVariable(v string) bool {
	name, _, _ := strings.Cut(v, "=")
	return slices.Contains([]string{"GIT_PAGER", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"}, name)
}

// looks returns the repository's settings for how a patch looks, each as "key=value".
func (r *Repo) looks() ([]string, error) {
	entries, err := r.configEntries()
	settings := []string{"core.quotePath=false"} // names are shown as they are written, unless the user has set it
	for _, e := range entries {
		key, _, _ := strings.Cut(e, "\n")
		if strings.HasPrefix(key, "color.") || slices.Contains([]string{"core.pager", "pager.diff", "core.quotepath"}, key) {
			settings = append(settings, strings.Replace(e, "\n", "=", 1))
		}
	}
	return settings, err
}

// fullDiff prepares a diff that leaves nothing out. It runs in the scratch
// repository, since nothing can turn off the real one's info/attributes.
func (r *Repo) fullDiff(from, to ID, settings, options, paths []string) (*Command, error) {
	rules, err := r.textRules(from, to, paths)
	if err != nil {
		return nil, err
	}
	file, err := r.scratchFile(rules)
	if err != nil {
		return nil, err
	}
	overrides := []string{"core.attributesFile=" + file, "core.bigFileThreshold=512m", "diff.default.binary=auto", "diff.suppressBlankEmpty=false"}
	var args []string
	for _, setting := range slices.Concat(settings, overrides) {
		args = append(args, "-c", setting)
	}
	args = append(args, "diff", "--no-ext-diff", "--no-textconv", "--no-relative", "--ignore-submodules=none", "--submodule=short", "-O/dev/null")
	args = slices.Concat(args, options, []string{"--end-of-options", string(from), string(to), "--"}, paths)
	return r.scratch.command(args...).With("GIT_LITERAL_PATHSPECS=1", "GIT_ATTR_SOURCE="+string(r.EmptyTree)), nil
}

// maxTextWithNUL is the size of the largest file that is shown as text despite a NUL.
const maxTextWithNUL = 32 << 20

// textRules returns attributes that make git show the text files that it would
// take for binary. Reading the files also makes a partial clone fetch them.
func (r *Repo) textRules(from, to ID, paths []string) (string, error) {
	changes, err := r.changesUnder(from, to, paths)
	if err != nil {
		return "", err
	}
	var blobs []ID
	var owners []string
	for _, c := range changes {
		for _, v := range []Version{c.Old, c.New} {
			if v.IsBlob() {
				blobs, owners = append(blobs, v.ID()), append(owners, c.Path)
			}
		}
	}
	textWithNUL, other := map[string]bool{}, map[string]bool{}
	err = r.ReadBlobs(blobs, maxTextWithNUL, func(i int, data []byte, ok bool) error {
		switch {
		case ok && bytes.IndexByte(data, 0) < 0:
		case ok && looksLikeText(data):
			textWithNUL[owners[i]] = true
		default:
			other[owners[i]] = true
		}
		return nil
	})
	var rules strings.Builder
	for name := range textWithNUL {
		if !other[name] {
			rules.WriteString(attributeRule(name, "diff"))
		}
	}
	return rules.String(), err
}

// changesUnder takes commits or trees. No paths means all.
func (r *Repo) changesUnder(from, to ID, paths []string) ([]Change, error) {
	from, err := r.TreeOf(from)
	if err != nil {
		return nil, err
	}
	if to, err = r.TreeOf(to); err != nil {
		return nil, err
	}
	changes, err := r.Diff(from, to)
	if len(paths) == 0 {
		return changes, err
	}
	wanted := map[string]bool{}
	for _, p := range paths {
		wanted[path.Clean(p)] = true
	}
	return slices.DeleteFunc(changes, func(c Change) bool {
		p := c.Path
		for !wanted[p] && p != path.Dir(p) {
			p = path.Dir(p)
		}
		return !wanted[p]
	}), err
}

// looksLikeText reports whether UTF-8, or UTF-16 with a byte order mark, has only
// stray characters that text lacks: one in a hundred, or a few in a short file.
func looksLikeText(data []byte) bool {
	all, strays := 0, 0
	for _, c := range decode(data) {
		all++
		if c == utf8.RuneError || (unicode.IsControl(c) && !unicode.IsSpace(c)) {
			strays++
		}
	}
	return strays <= max(all/100, min(all/10, 16))
}

func decode(data []byte) string {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(data) < 2 || order.Uint16(data) != 0xFEFF {
			continue
		}
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		return string(utf16.Decode(units))
	}
	return string(data)
}
