package browser

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"filippo.io/age"

	"rein/internal/state"
)

// A Vault is a folder with a random key, and the sign-in state that is encrypted to it.
type Vault struct{ Dir string }

// A SignIn says what is kept for an origin, without the values.
type SignIn struct {
	Origin  string    `json:"origin"`
	Items   int       `json:"items"`
	Expires time.Time `json:"expires"` // of the last to go
}

// The limits of a vault. The items that expire first make room.
const (
	maxItems = 2000
	maxValue = 16 << 10
)

func (v Vault) keyFile() string   { return filepath.Join(v.Dir, "key") }
func (v Vault) stateFile() string { return filepath.Join(v.Dir, "state.age") }

// Items returns what has not expired, and erases the rest.
func (v Vault) Items(now time.Time) (items []Item, err error) {
	if _, err := os.Stat(v.stateFile()); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	err = v.update(now, func(kept []Item) []Item { items = kept; return kept })
	return items, err
}

// Keep stores items for at most that long. Seeing a value again does not lengthen its life.
func (v Vault) Keep(items []Item, life time.Duration, now time.Time) error {
	if len(items) == 0 {
		return nil
	}
	return v.update(now, func(kept []Item) []Item {
		for _, item := range items[:min(len(items), maxItems)] {
			if item.Expires.IsZero() || item.Expires.After(now.Add(life)) {
				item.Expires = now.Add(life)
			}
			i := slices.IndexFunc(kept, func(k Item) bool { return k.Origin == item.Origin && k.Store == item.Store && k.Name == item.Name })
			switch {
			case len(item.Name)+len(item.Value) > maxValue:
			case i < 0:
				kept = append(kept, item)
			case kept[i].Value != item.Value || item.Expires.Before(kept[i].Expires):
				kept[i] = item
			}
		}
		slices.SortStableFunc(kept, func(a, b Item) int { return b.Expires.Compare(a.Expires) })
		return kept[:min(len(kept), maxItems)]
	})
}

// List returns the origins, sorted.
func (v Vault) List(now time.Time) ([]SignIn, error) {
	items, err := v.Items(now)
	slices.SortFunc(items, func(a, b Item) int { return cmp.Or(cmp.Compare(a.Origin, b.Origin), b.Expires.Compare(a.Expires)) })
	list := []SignIn{}
	for i, item := range items {
		if i == 0 || items[i-1].Origin != item.Origin {
			list = append(list, SignIn{Origin: item.Origin, Expires: item.Expires})
		}
		list[len(list)-1].Items++
	}
	return list, err
}

// Forget erases an origin, or a host on every scheme and port. It reports whether anything was kept for it.
func (v Vault) Forget(host string, now time.Time) (found bool, err error) {
	if items, err := v.Items(now); len(items) == 0 {
		return false, err
	}
	host = strings.ToLower(host)
	err = v.update(now, func(kept []Item) []Item {
		left := slices.DeleteFunc(kept, func(i Item) bool {
			return i.Origin == originOf(host) || hostOf(i.Origin) == host || strings.HasSuffix(i.Origin, "://"+host)
		})
		found = len(left) < len(kept)
		return left
	})
	return found, err
}

// ForgetAll erases the state and its key.
func (v Vault) ForgetAll() error { return os.RemoveAll(v.Dir) }

func (v Vault) update(now time.Time, change func([]Item) []Item) error {
	unlock, err := state.LockWithin(filepath.Join(v.Dir, "lock"), 0o600, 5*time.Second)
	if err != nil {
		return err
	}
	defer unlock()
	key, stored, err := v.open()
	if err != nil {
		return fmt.Errorf("cannot open the sign-ins in %s: %w; to start again: rein guard sign-ins --forget-all", v.Dir, err)
	}
	expired := func(i Item) bool { return !now.Before(i.Expires) }
	items := slices.DeleteFunc(slices.Clone(change(slices.DeleteFunc(slices.Clone(stored), expired))), expired)
	if slices.Equal(items, stored) {
		return nil
	}
	var sealed bytes.Buffer
	w, err := age.Encrypt(&sealed, key.Recipient())
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(w).Encode(items), w.Close()); err != nil {
		return err
	}
	return state.Write(v.stateFile(), sealed.Bytes(), 0o600)
}

func (v Vault) open() (key *age.X25519Identity, items []Item, err error) {
	sealed, err := os.ReadFile(v.stateFile())
	if errors.Is(err, fs.ErrNotExist) {
		//nolint:staticcheck // The state lasts hours and stays on this machine, so it needs no post-quantum key.
		if key, err = age.GenerateX25519Identity(); err != nil {
			return nil, nil, err
		}
		return key, nil, state.Write(v.keyFile(), []byte(key.String()+"\n"), 0o600)
	}
	text, keyErr := os.ReadFile(v.keyFile())
	if err := cmp.Or(err, keyErr); err != nil {
		return nil, nil, err
	}
	if key, err = age.ParseX25519Identity(strings.TrimSpace(string(text))); err != nil {
		return nil, nil, err
	}
	plain, err := age.Decrypt(bytes.NewReader(sealed), key)
	if err != nil {
		return nil, nil, err
	}
	err = json.NewDecoder(plain).Decode(&items)
	return key, items, err
}
