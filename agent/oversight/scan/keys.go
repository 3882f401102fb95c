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
			name = s.parent.items[i-1].text
		}
	}
	key := withoutReference(s.text[strings.LastIndexByte(s.text, ' ')+1:])
	if namesKey(name) && !strings.Contains(name, "=") && couldBeKey(key) && !strings.Contains(s.text, "$(") {
		return []string{key}
	}
	for _, key := range ledger.SecretsIn(s.text) {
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
func (s *setting) withoutKeys() string {
	if s.shape == str && namesKey(s.name) && !isReference(s.text) {
		return hidden
	}
	return without(s.text, s.keys())
}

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
			if len(s.keys()) == 0 {
				return
			}
			how := "write ${NAME} here"
			if s.file.isTOML { // Codex fills in no variable
				how = "name that in env_vars, env_http_headers, bearer_token_env_var or env_key"
			} else if s.parent.name == "env" && s.parent.parent.parent == nil { // nor does Claude Code in its own settings
				how = "remove it here"
			}
			a.flag(plainKey, s, "holds a key in plain text", "keep the key in an environment variable, and "+how+"; if the file was ever shared, replace the key")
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
