package scan

import (
	"slices"
	"strings"

	"rein/gate/guard/ledger"
)

const (
	hidden = "[redacted]"
	// keyNames are how the name of a key's setting, variable, header or flag ends.
	keyNames = "token secret password passwd passphrase apikey accesskey secretkey privatekey authorization cookie"
)

func namesKey(name string) bool {
	name = strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(name))
	return slices.ContainsFunc(strings.Fields(keyNames), func(end string) bool { return strings.HasSuffix(name, end) })
}

func isReference(value string) bool {
	return strings.HasPrefix(value, "$") || slices.ContainsFunc([]string{"${", "$(", "{{"}, func(start string) bool { return strings.Contains(value, start) })
}

func isPlaceholder(value string) bool {
	value = strings.ToLower(value)
	return strings.HasPrefix(value, "<") || slices.ContainsFunc(strings.Fields("your_ your- changeme change-me placeholder xxxxxx replace-me replace_me ..."),
		func(word string) bool { return strings.Contains(value, word) })
}

// couldBeKey tells a key from a word, a path, an address, or the name of a variable.
func couldBeKey(value string) bool {
	const capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	return len(value) >= 8 && !isReference(value) && !isPlaceholder(value) && !strings.Contains(value, "://") &&
		!strings.ContainsAny(value[:1], "/~.") && strings.Trim(value, capitals) != ""
}

// keys returns the keys in a value, told by its name or their own shape.
func (s *setting) keys() (keys []string) {
	if s.shape != str {
		return nil
	}
	name := s.name
	if name == "" && s.parent != nil && len(s.parent.items) <= maxArguments {
		if i := slices.Index(s.parent.items, s); i > 0 && strings.HasPrefix(s.parent.items[i-1].text, "--") && !strings.HasPrefix(s.text, "-") {
			name, _, _ = strings.Cut(s.parent.items[i-1].text+" ", " ")
		}
	}
	if namesKey(name) && !strings.Contains(name, "=") && couldBeKey(s.text[strings.LastIndexByte(s.text, ' ')+1:]) {
		return []string{s.text}
	}
	for _, key := range ledger.SecretsIn(s.text) {
		// A reference can have a default, which is written out.
		if _, fallback, ok := strings.Cut(key, ":-"); ok {
			key = strings.TrimSuffix(fallback, "}")
		}
		if key = strings.Trim(key, `"'`); couldBeKey(key) && strings.ContainsAny(key, "0123456789") {
			keys = append(keys, key)
		}
	}
	return keys
}

// maxArguments bounds the lists in which a flag can name the next item.
const maxArguments = 1000

func (s *setting) withoutKeys() string { return without(s.text, s.keys()) }

// masked hides whatever might be a key in a text that is shown or stored.
func masked(text string) string { return without(text, ledger.SecretsIn(text)) }

func without(text string, keys []string) string {
	for _, key := range keys {
		text = strings.ReplaceAll(text, key, hidden)
	}
	return text
}

func (a *audit) flagKeys(roots ...*setting) {
	for _, root := range roots {
		root.walk(func(s *setting) {
			if len(s.keys()) > 0 {
				a.flag(plainKey, s, "holds a key in plain text", "keep the key in an environment variable and refer to that; if the file was ever shared, replace the key")
			}
		})
	}
}

// store checks settings in which a client keeps keys of its own: those are fine in a private file.
func (a *audit) store(roots ...*setting) {
	checked := map[*file]bool{}
	for _, root := range roots {
		root.walk(func(s *setting) {
			if !checked[s.file] && len(s.keys()) > 0 {
				checked[s.file] = true
				a.flagMode(exposedFile, s.file, 0o077)
			}
		})
	}
}
