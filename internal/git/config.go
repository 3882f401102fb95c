package git

import (
	"os"
	"slices"
	"strings"
	"sync"
)

type configCache struct {
	mu      sync.Mutex
	entries []string // each "key\nvalue", in git's order
}

func (r *Repo) configEntries() ([]string, error) {
	r.config.mu.Lock()
	defer r.config.mu.Unlock()
	if r.config.entries == nil {
		out, err := r.Command("config", "--list", "-z").Output()
		if err != nil {
			return nil, err
		}
		r.config.entries = splitNUL(out)
	}
	return r.config.entries, nil
}

// Config returns a setting's value, or "". Give section and name in lower case.
func (r *Repo) Config(key string) (string, error) {
	entries, err := r.configEntries()
	for _, e := range slices.Backward(entries) {
		if value, ok := strings.CutPrefix(e, key+"\n"); ok {
			return value, nil
		}
	}
	return "", err
}

// ConfigPath is Config for a path, with ~ and git's other prefixes expanded.
func (r *Repo) ConfigPath(key string) (string, error) {
	if path, err := r.Config(key); err != nil || strings.IndexAny(path, "~%:") != 0 {
		return path, err
	}
	return r.Command("config", "--type=path", "--default=", "--get", key).Line()
}

// LocalConfig returns a setting from the repository's own config file.
func (r *Repo) LocalConfig(key string) (string, error) {
	return r.Command("config", "--local", "--default=", "--get", key).Line()
}

// SetConfig writes a setting to the repository's config; "" removes it.
func (r *Repo) SetConfig(key, value string) error {
	r.config.mu.Lock()
	defer r.config.mu.Unlock()
	r.config.entries = nil
	if value != "" {
		return r.write("config", "--local", "--replace-all", "--", key, value).Run()
	}
	if old, err := r.LocalConfig(key); err != nil || old == "" {
		return err
	}
	return r.write("config", "--local", "--unset-all", key).Run()
}

// Remotes lists the names of the configured remotes.
func (r *Repo) Remotes() ([]string, error) {
	entries, err := r.configEntries()
	var names []string
	for _, e := range entries {
		key, _, _ := strings.Cut(e, "\n")
		name, isRemote := strings.CutPrefix(key, "remote.")
		if name, isURL := strings.CutSuffix(name, ".url"); isRemote && isURL && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, err
}

func (r *Repo) isPartial() bool {
	entries, _ := r.configEntries()
	return slices.ContainsFunc(entries, func(e string) bool {
		return strings.HasSuffix(e, ".promisor\ntrue") || strings.HasPrefix(e, "extensions.partialclone\n")
	})
}

// Settings gives access to the user's git config outside any repository. Only
// Config and ConfigPath work on it.
func Settings() *Repo { return &Repo{env: os.Environ()} }

// SetConfigIn sets a key in another file than the repository's own.
func (r *Repo) SetConfigIn(file, key, value string) error {
	return r.write("config", "--file", file, "--", key, value).Run()
}

// A Setting is one value of a key, with where it is set, such as "file:.git/config".
type Setting struct{ Origin, Value string }

// ConfigPaths returns every value of a key that holds a path. The last is the one that counts.
func (r *Repo) ConfigPaths(key string) (all []Setting, err error) {
	out, err := r.Command("config", "-z", "--show-origin", "--type=path", "--get-all", key).Output()
	fields := splitNUL(out)
	for i := 0; i+1 < len(fields); i += 2 {
		all = append(all, Setting{fields[i], fields[i+1]})
	}
	return all, err
}
