package compare

import (
	"path"
	"slices"
	"strings"

	"rein/internal/patch"
)

// AddMove has a module's name follow its file, where tests call it by that name.
func (r Renames) AddMove(from, to string) {
	stem := func(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
	for _, pair := range [][2]string{{stem(from), stem(to)}, {path.Base(path.Dir(from)), path.Base(path.Dir(to))}} {
		if pair[0] != pair[1] && r[pair[0]] == "" && pair[0] != "." && pair[1] != "." {
			r[pair[0]] = pair[1]
		}
	}
}

// WithImportsOf returns an old test with the lines that say where it is and what it imports as its new version has them.
// An import that the new version only drops stays, since the old tests may need it.
func WithImportsOf(old, now string) string {
	var out strings.Builder
	var removed, added []string
	flush := func() {
		imports := slices.DeleteFunc(added, func(line string) bool { return !isImport(line) })
		if len(imports) > 0 {
			removed = slices.Concat(imports, slices.DeleteFunc(removed, isImport))
		}
		out.WriteString(strings.Join(removed, ""))
		removed, added = nil, nil
	}
	for side, line := range patch.Lines(old, now) {
		switch side {
		case patch.OnlyFrom:
			removed = append(removed, line)
		case patch.OnlyTo:
			added = append(added, line)
		default:
			flush()
			out.WriteString(line)
		}
	}
	flush()
	return out.String()
}

func isImport(line string) bool {
	words := strings.Fields(line)
	if len(words) == 0 {
		return false
	}
	first, last := words[0], words[len(words)-1]
	isInGoList := len(words) <= 2 && strings.HasPrefix(last, `"`) && strings.HasSuffix(last, `"`) && !strings.ContainsAny(first, ":,(")
	isKeyword := slices.Contains(strings.Fields("import from use using package namespace require require_relative #include"), first)
	return isKeyword || isInGoList || strings.Contains(line, "= require(") || strings.Contains(line, "} from ")
}
