package guard

import (
	"path/filepath"
	"slices"
	"strings"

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
	secret string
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
	enough := min(len(l.secret), max(9, min(len(l.secret)/3, 20)))
	for i := 0; i+enough <= len(l.secret); i++ {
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
func (s *scope) leaksOf(path string) (leaks []leak) {
	for _, format := range settingsFormats {
		if !matchesOne(format.names, filepath.Base(path)) {
			continue
		}
		const most = 64 << 10
		var content string
		if s.place == here {
			content = disk.Start(path, most)
		}
		for line := range strings.SplitSeq(text.Decode([]byte(content)), "\n") {
			if l, ok := leakIn(line, format.separator); ok {
				leaks = append(leaks, l)
			}
		}
		if len(leaks) > maxLeaks || len(content) == most {
			break
		}
		if len(leaks) > 0 {
			return leaks
		}
		for _, line := range format.standIns {
			leaks = append(leaks, leak{line: strings.Replace(line, "%", standIn, 1), secret: standIn})
		}
		return leaks
	}
	return []leak{{}}
}

// leakIn takes any value but a short one under a harmless name for a secret, and so a line of a key.
func leakIn(line, separator string) (leak, bool) {
	name, setting, _ := strings.Cut(line, separator)
	if name = strings.TrimSpace(name); len(name) >= 40 && !strings.ContainsAny(name, " _") {
		return leak{line: line, secret: name}, true
	}
	setting = strings.Trim(setting, ` "',{}[]`)
	if setting == "" || (len(setting) < 8 && !namesSecret(name)) {
		return leak{}, false
	}
	return leakOf(line, setting), true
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
