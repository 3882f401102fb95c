package ledger

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const redacted = "[redacted]"

const (
	secretName = `(?:key|token|secret|passw(?:or)?d|passphrase|credentials?|_pwd|_pass)(?:[_-][\w-]*)?`
	// A shell word, whose quotes may be escaped for JSON.
	word = `((?:\\"(?:[^"\\]|\\[^"])*\\"|"(?:[^"\\]|\\.)*"|'[^']*'|\\[^"n]|[^\s"'\\;&|<>])+|["'][^\s"']+)`
)

// The one group of each pattern is the secret.
var secrets = sync.OnceValue(func() (all []*regexp.Regexp) {
	for _, pattern := range []string{
		`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?:[\w\s+/=\\:,.]|-\w)+)`,
		`://[^\s/:@"']*:([^\s/"']+)@`,
		`(?i)authorization\\?["']?[ \t]*[:=][ \t]*\\?["']?(?:(?:bearer|basic|token|digest|bot)[ \t]+)?([^\s"'\\;&|]+)`,
		`(?i)\bbearer[ \t]+([\w.~+/=-]+)`,
		`(?i)` + secretName + `"\s*:\s*"((?:[^"\\]|\\.)+)`,
		`(?i)` + secretName + `\\"\s*:\s*\\"((?:[^"\\]|\\[^"])+)`,
		`(?i)` + secretName + `"\s*:\s*(\d+)`,
		`(?i)` + secretName + `'\s*:\s*'([^']+)`,
		`(?i)(?:api-?key|-token|-secret|password|cookie):[ \t]*([^\s"'\\;&|]+)`,
		`(?i)` + secretName + `=` + word,
		`(?i)--[\w-]*(?:password|passwd|passphrase|token|secret|api-key|access-key)[ \t]+` + word,
		`(?i)\b(?:identified by|password)[ \t]+'([^']+)`,
		`\b(?:mysql|mariadb)[^\n;&|]*?[ \t]-p` + word,
		`\b(?:sshpass|login|mongo\w*|cqlsh|cypher-shell)\b[^\n;&|]*?[ \t]-p[ \t]*` + word,
		`\b(?:sqlcmd|bcp)\b[^\n;&|]*?[ \t]-P[ \t]*` + word,
		`(?i)\bset[ \t]+[\w./:-]*` + secretName + `[ \t]+` + word,
		`\b(?:echo|printf)[ \t]+([^\n;&|]+?)[ \t]*\|[ \t]*(?:sudo -\w*S|[^\n;&|]*--password-stdin)`,
		`\bcurl\b[^\n;&|]*?[ \t](?:-b|--cookie)[ \t=]*` + word,
		`\bredis-cli\b[^\n;&|]*?[ \t]-a[ \t]+` + word,
		`\bcurl\b[^\n;&|]*?[ \t](?:-u|--user)[ \t=]*["']?[^\s:]*:([^\s"';&|]+)`,
		`\b((?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|sk-|[sr]k_(?:live|test)_|npm_|hf_|pypi-|AIza)[\w-]{20,})`,
		`\b((?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`,
	} {
		all = append(all, regexp.MustCompile(pattern))
	}
	return all
})

// hints spare most calls the cost of compiling those. No pattern matches a text without one.
const hints = "key token secret pass credential _pwd :// authorization bearer cookie identified mysql mariadb login mongo cqlsh cypher sqlcmd bcp sudo redis-cli curl " +
	"ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox sk- k_live_ k_test_ npm_ hf_ pypi- aiza akia asia eyj"

// redact hides the secrets that it can tell by their name or shape. It leaves a
// command substitution, which a person must see to judge the call.
func redact(s string) string {
	lower := strings.ToLower(s)
	if !slices.ContainsFunc(strings.Fields(hints), func(hint string) bool { return strings.Contains(lower, hint) }) {
		return s
	}
	for _, secret := range secrets() {
		var b strings.Builder
		done := 0
		for _, m := range secret.FindAllStringSubmatchIndex(s, -1) {
			if value := s[m[2]:m[3]]; value[0] != '\'' && (strings.Contains(value, "$(") || strings.Contains(value, "`")) {
				continue
			}
			b.WriteString(s[done:m[2]] + redacted)
			done = m[3]
		}
		s = b.String() + s[done:]
	}
	return s
}
