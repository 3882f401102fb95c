package scan

import (
	"slices"
	"strings"

	"rein/gate/guard/ledger"
	"rein/internal/document"
	"rein/internal/redact"
)

const (
	// hidden stands for a key in what a baseline takes the digest of.
	hidden = "[redacted]"
	// keyNames are how the name of a key's setting, variable, header or flag ends.
	keyNames = "token secret password passwd passphrase apikey accesskey secretkey privatekey authorization cookie"
)

func namesKey(name string) bool {
	name = strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(name))
	return slices.ContainsFunc(strings.Fields(keyNames), func(end string) bool { return strings.HasSuffix(name, end) })
}

func isReference(value string) bool {
	holds := func(start string) bool { return strings.Contains(value, start) }
	return strings.HasPrefix(value, "$") || slices.ContainsFunc([]string{"${", "$(", "{{", "{env:", "{file:"}, holds)
}

func isPlaceholder(value string) bool {
	value = strings.ToLower(value)
	return strings.HasPrefix(value, "<") || slices.ContainsFunc(strings.Fields("your_ your- changeme change-me placeholder xxxxxx replace-me replace_me ..."),
		func(word string) bool { return strings.Contains(value, word) })
}

func (*audit) IsGuessable(secret string, shortest int) bool {
	return !isReference(secret) && (len(secret) < shortest || isPlaceholder(secret))
}

// couldBeKey tells a key from a word, a path, an address, or the name of a variable.
func couldBeKey(value string) bool {
	const capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	return len(value) >= 8 && !isReference(value) && !isPlaceholder(value) && !strings.Contains(value, "://") &&
		!strings.ContainsAny(value[:1], "/~.") && strings.Trim(value, capitals) != ""
}

// keysIn returns the keys in a value, told by its name or their own shape.
func keysIn(s *document.Value) (keys []string) {
	if s.Kind != document.String {
		return nil
	}
	name := s.Name
	if name == "" && s.Parent != nil && len(s.Parent.Items) <= maxArguments {
		i := slices.Index(s.Parent.Items, s)
		if i > 0 && strings.HasPrefix(s.Parent.Items[i-1].Text, "--") && !strings.HasPrefix(s.Text, "-") {
			name = s.Parent.Items[i-1].Text
		}
	}
	key := withoutReference(s.Text[strings.LastIndexByte(s.Text, ' ')+1:])
	if namesKey(name) && !strings.Contains(name, "=") && couldBeKey(key) && !strings.Contains(s.Text, "$(") {
		return []string{key}
	}
	for _, key := range ledger.SecretsIn(s.Text) {
		if key = withoutReference(strings.Trim(key, `"'`)); couldBeKey(key) && strings.ContainsAny(key, "0123456789") {
			keys = append(keys, key)
		}
	}
	return keys
}

// withoutReference returns the default of ${NAME:-DEFAULT}, which is written out, or else the value.
func withoutReference(value string) string {
	if _, fallback, ok := strings.Cut(value, ":-"); ok && strings.HasPrefix(value, "${") {
		return strings.TrimSuffix(fallback, "}")
	}
	return value
}

// maxArguments bounds the lists in which a flag can name the next item.
const maxArguments = 1000

// withoutKeys also drops a short password, which its digest would give away.
func withoutKeys(s *document.Value) string {
	if s.Kind == document.String && namesKey(s.Name) && !isReference(s.Text) {
		return hidden
	}
	// Stored baselines hold digests of exactly this text, so it does not follow what internal/redact hides.
	text := s.Text
	for _, key := range keysIn(s) {
		text = strings.ReplaceAll(text, key, hidden)
	}
	return text
}

// masked hides whatever might be a key in a text that is shown or stored.
func masked(text string) string { return redact.Text(text, ledger.SecretsIn(text)) }

func (a *audit) FlagKeys(how string, roots ...*document.Value) {
	for _, root := range roots {
		root.Walk(func(s *document.Value) {
			if len(keysIn(s)) == 0 {
				return
			}
			remedy := "keep the key in an environment variable, and " + how + "; if the file was ever shared, replace the key"
			a.flag(plainKey, s, "holds a key in plain text", remedy)
		})
	}
}

func (a *audit) Store(roots ...*document.Value) {
	checked := map[*file]bool{}
	for _, root := range roots {
		root.Walk(func(s *document.Value) {
			if !checked[a.fileOf(s)] && len(keysIn(s)) > 0 {
				checked[a.fileOf(s)] = true
				a.flagMode(exposedFile, a.fileOf(s), 0o077)
			}
		})
	}
}
