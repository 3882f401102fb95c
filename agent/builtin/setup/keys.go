package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/BurntSushi/toml"

	"rein/internal/config"
	"rein/internal/known"
	"rein/internal/redact"
	"rein/internal/text"
)

// Keys finds API keys in the environment, and then in the user's credentials file.
type Keys struct {
	File     string
	Variable string // the name of the one to send
	Env      []string

	mu     sync.Mutex
	seen   fs.FileInfo
	stored map[string]string // by the name of its variable
	known  []string          // every key so far, also one since replaced
}

// Current returns the key, or "" if there is none.
func (k *Keys) Current() (string, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	key := ""
	for _, v := range k.Env {
		if value, ok := strings.CutPrefix(v, k.Variable+"="); ok {
			key = strings.TrimSpace(value)
		}
	}
	if key == "" {
		if err := k.refresh(); err != nil {
			return "", err
		}
		key = k.stored[strings.ToUpper(k.Variable)]
	}
	if strings.ContainsFunc(key, func(r rune) bool { return r > unicode.MaxASCII || r <= ' ' }) {
		return "", Error("the key in " + k.Variable + " holds a space or a character that no key has; copy it again")
	}
	return key, nil
}

// refresh reads the file if it has changed.
func (k *Keys) refresh() error {
	info, err := os.Stat(k.File)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		k.seen, k.stored = nil, nil
		return nil
	case err != nil:
		return err
	}
	if k.seen == nil || !os.SameFile(info, k.seen) || !info.ModTime().Equal(k.seen.ModTime()) || info.Size() != k.seen.Size() {
		if err := k.read(); err != nil {
			return err
		}
		k.seen = info
	}
	if info.Mode().Perm()&0o077 != 0 {
		return Error(fmt.Sprintf("%s has mode %04o, so others can use it; run: chmod 600 %s", k.File, info.Mode().Perm(), text.Shell(k.File)))
	}
	return nil
}

func (k *Keys) read() error {
	data, err := config.ReadFile(k.File)
	if err != nil {
		return err
	}
	content, err := config.Text(k.File, data)
	if err != nil {
		return err
	}
	var stored map[string]string
	if _, err := toml.Decode(content, &stored); err != nil {
		// The parser's own message may quote a key.
		fault, _ := errors.AsType[toml.ParseError](err)
		return &config.Error{File: k.File, Line: fault.Position.Line, Message: `each line must have the form DEEPSEEK_API_KEY = "…", with the quotes`}
	}
	k.stored = map[string]string{}
	for name, key := range stored {
		k.stored[strings.ToUpper(name)] = strings.TrimSpace(key)
		k.learn(key)
	}
	return nil
}

// learn passes over a stand-in such as "ollama", which ordinary text may hold.
func (k *Keys) learn(key string) {
	if key = strings.TrimSpace(key); len(key) >= 8 && !slices.Contains(k.known, key) {
		k.known = append(k.known, key)
	}
}

func (k *Keys) isKey(name string) bool {
	isLogin := name != "" && slices.ContainsFunc(known.Clients, func(c known.Client) bool { return c.TokenVariable == name })
	return name == k.Variable || strings.HasSuffix(strings.ToUpper(name), "_API_KEY") || name == "ANTHROPIC_AUTH_TOKEN" || isLogin
}

// Secrets returns every key that rein can see, whichever provider it is for.
func (k *Keys) Secrets() []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	_ = k.refresh()
	for _, v := range k.Env {
		if name, value, _ := strings.Cut(v, "="); k.isKey(name) {
			k.learn(value)
		}
	}
	return slices.Clone(k.known)
}

// Hide replaces each key in a text.
func (k *Keys) Hide(s string) string { return redact.Text(s, k.Secrets()) }

// Without returns the environment without any variable that holds a key.
func (k *Keys) Without(env []string) []string {
	secrets := k.Secrets()
	return slices.DeleteFunc(slices.Clone(env), func(v string) bool {
		name, value, _ := strings.Cut(v, "=")
		return k.isKey(name) || slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(value, secret) })
	})
}
