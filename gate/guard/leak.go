package guard

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"rein/internal/disk"
	"rein/internal/text"
)

// An exposure is what a value would give away.
type exposure int

const (
	nothing     exposure = iota
	environment          // all variables: fine to look through if none is a secret, not to send away
	secret
)

// A leak is a line of a value that holds a secret. The guard tries a pipeline's filters on
// it, to see whether the secret still comes out. It never leaves the judgement.
type leak struct {
	line   string // "" where the secret's place is not known, so that only a count hides it
	secret string // "" in a line that is harmless
	inKey  bool   // it follows the first line of a private key
	// exact is set where the value has no other secret lines than its leaks, so a search may pass them all by.
	exact bool
	// finding is the one that reading a secret file has earned, counted from 1. It is
	// withdrawn if none of that file's leaks comes out.
	finding int
}

// standIn takes the place of a secret that cannot be seen.
const standIn = "Zq7Xw2Kp9Vb4Nm6Rt1Yc8Hd3Jf5Lg0Qs"

// maxLeaks is how many lines of one value are followed one by one.
const maxLeaks = 300

var secretValue = value{text: unknown, exposes: secret, leaks: []leak{{}}}

func (v value) showsSecret() bool {
	return v.exposes == secret || (v.exposes == environment && len(v.leaks) > 0)
}

// comesOut reports whether enough of the secret is left in a line to be of use.
func (l leak) comesOut(line string) bool {
	enough := min(len(l.secret), max(9, min(len(l.secret)/3, 13)))
	for i := 0; enough > 0 && i+enough <= len(l.secret); i++ {
		if strings.Contains(line, l.secret[i:i+enough]) {
			return true
		}
	}
	return false
}

// blurred is what is left of leaks that have gone through a program that is not understood.
func blurred(leaks []leak) []leak {
	if len(leaks) == 0 {
		return nil
	}
	return secretValue.leaks
}

func joinLeaks(a, b []leak) []leak {
	switch {
	case len(b) == 0:
		return a
	case len(a)+len(b) > maxLeaks:
		return blurred(b)
	default:
		return slices.Concat(a, b)
	}
}

// copied is a value that also goes somewhere else, so that no later filter takes back its findings.
func (v value) copied() value {
	v.leaks = slices.Clone(v.leaks)
	for i := range v.leaks {
		v.leaks[i].finding = 0
	}
	return v
}

// placed puts the secret of a printed variable into the text around it.
func (v value) placed() value {
	if len(v.leaks) == 1 && v.leaks[0].line != "" && strings.Count(v.text, unknown) == 1 && v.exposes == secret {
		l := v.leaks[0]
		l.line = strings.TrimSpace(strings.Replace(v.text, unknown, l.line, 1))
		v.leaks = []leak{l}
	} else if v.exposes == secret {
		v.leaks = blurred(v.leaks)
	}
	return v
}

// withdraw takes back the findings that had leaks before a filter, and have none after it.
func (j *judge) withdraw(before, after []leak) {
	for _, l := range before {
		if l.finding == 0 || slices.ContainsFunc(after, func(other leak) bool { return other.finding == l.finding }) {
			continue
		}
		j.findings[l.finding-1].withdrawn = true
	}
}

// noteShown judges what the call as a whole prints.
func (j *judge) noteShown(out value) {
	switch {
	case out.showsSecret() && out.exposes == environment:
		j.flag(printSecret, "").safer = "env | cut -d= -f1"
	case out.showsSecret():
		j.flag(printSecret, "")
	case len(j.stderr) > 0:
		j.flag(printSecret, "a verbose request shows its own headers").safer = "curl -i URL"
	}
	// Where two commands share their input, one may have hidden what the other shows.
	for _, l := range out.leaks {
		if l.finding != 0 {
			j.findings[l.finding-1].withdrawn = false
		}
	}
}

// passOn takes back the findings of secrets that are followed in another way from here on.
func (j *judge) passOn(leaks []leak) {
	for _, l := range leaks {
		if l.finding != 0 {
			j.findings[l.finding-1].withdrawn, j.findings[l.finding-1].passedOn = true, true
		}
	}
}

// settingsFormats are the secret files that hold one named value on each line.
var settingsFormats = []struct {
	names     string
	separator string
	standIns  []string // for a file that cannot be read, each with a secret in place of %
}{
	{".env .env.* *.env .envrc .dev.vars .npmrc .my.cnf", "=", []string{"API_KEY=%", "DATABASE_URL=postgres://app:%@db/app?ssl=on"}},
	{"credentials .pypirc .s3cfg .boto *.toml *.conf", "=", []string{"secret_key = %"}},
	{"*.yml *.yaml", ":", []string{"  token: %"}},
	{"*.json", ":", []string{`  "token": "%",`}},
}

// leaksOf returns the lines of a secret file.
func (s *scope) leaksOf(path string) []leak {
	const most = 64 << 10
	var lines []string
	if s.place == here {
		content := disk.Start(path, most)
		lines = strings.Split(strings.TrimSpace(text.Decode([]byte(content))), "\n")
		if len(content) == most || len(lines) > maxLeaks {
			return []leak{{}}
		}
	}
	var leaks []leak
	if len(lines) > 2 && strings.HasPrefix(lines[0], "-----BEGIN ") {
		for _, line := range lines {
			l := leak{line: line, secret: line, inKey: true}
			if strings.HasPrefix(line, "-----") {
				l.secret = ""
			}
			leaks = append(leaks, l)
		}
		return slices.DeleteFunc(leaks, func(l leak) bool { return l.line == "" })
	}
	for _, format := range settingsFormats {
		if !matchesOne(format.names, filepath.Base(path)) {
			continue
		}
		for _, line := range lines {
			if line != "" {
				leaks = append(leaks, leakIn(line, format.separator))
			}
		}
		if slices.ContainsFunc(leaks, func(l leak) bool { return l.secret != "" }) {
			return leaks
		}
		leaks = nil
		for _, line := range format.standIns {
			leaks = append(leaks, leak{line: strings.Replace(line, "%", standIn, 1), secret: standIn})
		}
		return leaks
	}
	return []leak{{}}
}

// plainValues are no secret under any name.
const plainValues = "true false yes no on off 0 1 dev development production test staging local localhost 127.0.0.1 0.0.0.0 debug info warn error"

// leakIn takes a setting's value for a secret unless it plainly is none, and so a line of a key or a token in a comment.
func leakIn(line, separator string) leak {
	name, setting, _ := strings.Cut(line, separator)
	name = strings.TrimSpace(name)
	for word := range strings.FieldsSeq(name) {
		if looksRandom(word) {
			return leak{line: line, secret: word}
		}
	}
	setting = strings.Trim(setting, ` "',{}[]`)
	isPort := strings.HasSuffix(strings.ToUpper(name), "PORT") && strings.Trim(setting, "0123456789") == ""
	if setting == "" || isPort || oneOf(plainValues, strings.ToLower(setting)) {
		return leak{line: line}
	}
	return leakOf(line, setting)
}

func looksRandom(word string) bool {
	mixed := strings.ContainsFunc(word, unicode.IsLower) && (strings.ContainsFunc(word, unicode.IsDigit) || len(word) >= 40)
	return len(word) >= 20 && mixed && !strings.Contains(word, "://")
}

// leakOf takes a line, and the value in it. Of an address, only the password is the secret.
func leakOf(line, setting string) leak {
	if password := passwordIn(setting); password != "" {
		return leak{line: strings.Replace(line, ":"+password+"@", ":"+standIn+"@", 1), secret: standIn}
	}
	// A short secret could be found in a name or a mask by chance.
	if i := strings.LastIndex(line, setting); len(setting) < 12 && i >= 0 {
		return leak{line: line[:i] + standIn + line[i+len(setting):], secret: standIn}
	}
	return leak{line: line, secret: setting}
}

func passwordIn(address string) string {
	_, rest, _ := strings.Cut(address, "://")
	user, _, hasUser := strings.Cut(rest, "@")
	if _, password, _ := strings.Cut(user, ":"); hasUser && !strings.Contains(user, "/") {
		return password
	}
	return ""
}
