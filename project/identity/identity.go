// Package identity knows who is at the keyboard: their email, their keys, and
// whether they are a person at all.
package identity

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/crypto/ssh"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/state"
	"rein/notes"
)

// ErrNoEmail means that git does not know who the user is.
var ErrNoEmail = errors.New("git does not know your email; set it with: git config --global user.email you@example.com")

// A User is the local user, as git's settings describe them.
type User struct {
	repo *git.Repo
	// The user's public keys, each "" if they have none. Asking git costs a process.
	ownKey, configuredKey func() notes.Key
	acting                *Agent
}

// Of returns the user who works in a repository.
func Of(repo *git.Repo) *User {
	u := &User{repo: repo}
	public := func(find func() (notes.Signer, error)) func() notes.Key {
		return sync.OnceValue(func() notes.Key {
			if signer, err := find(); err == nil && signer != nil {
				return signer.Key()
			}
			return ""
		})
	}
	u.ownKey, u.configuredKey = public(readOwnKey), public(u.gitKey)
	return u
}

// Owns reports whether a key is one of the user's.
func (u *User) Owns(key notes.Key) bool {
	return key != "" && (key == u.ownKey() || key == u.configuredKey())
}

// HasKey reports whether the user has a key yet.
func (u *User) HasKey() bool { return u.ownKey() != "" || u.configuredKey() != "" }

// Dir is the folder of the user's own settings and signing key.
func Dir() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "rein"), err
}

// DataDir is the folder for what rein stores outside any project.
func DataDir() (string, error) {
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "rein"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local/share/rein"), err
}

// Email returns the address that the user commits under.
func (u *User) Email() (string, error) {
	configured, err := u.repo.Config("user.email")
	if err != nil {
		return "", err
	}
	for _, email := range []string{u.repo.Getenv("GIT_COMMITTER_EMAIL"), configured, u.repo.Getenv("GIT_AUTHOR_EMAIL"), u.repo.Getenv("EMAIL")} {
		if email != "" {
			return gate.ParseEmail(email)
		}
	}
	return "", ErrNoEmail
}

// Listing returns the lines that list the user, without their email. It makes
// a key if they have none.
func (u *User) Listing() ([]gate.Signer, error) {
	own, err := u.Automatic()
	if err != nil {
		return nil, err
	}
	configured, err := u.gitKey()
	if err != nil || configured == nil {
		return []gate.Signer{{Key: own.Key(), Hand: true, Auto: true}}, err
	}
	return []gate.Signer{{Key: configured.Key(), Hand: true}, {Key: own.Key(), Auto: true}}, nil
}

// Hand returns the key for the user's own approvals: the SSH key that git signs
// with, unless the team knows them by rein's key alone.
func (u *User) Hand(team gate.Team) (notes.Signer, error) {
	configured, err := u.gitKey()
	if configured != nil && team.Member(configured.Key(), notes.Hand) != nil {
		return configured, nil
	}
	if own, err := readOwnKey(); err == nil && team.Member(own.Key(), notes.Hand) != nil {
		return own, nil
	}
	if configured != nil || err != nil {
		return configured, err
	}
	return u.Automatic()
}

// Member returns the user's place in the team, or nil.
func (u *User) Member(team gate.Team) *gate.Member {
	if m := team.Member(u.ownKey(), notes.Hand); m != nil {
		return m
	}
	return team.Member(u.configuredKey(), notes.Hand)
}

// Bot returns the bot whose key is the user's, or nil. Someone who is listed as a person is none.
func (u *User) Bot(rules gate.Rules) *gate.Member {
	if len(rules.Review.Bots) == 0 || u.Member(rules.Team) != nil {
		return nil
	}
	return rules.BotWith(u.ownKey())
}

// Automatic returns rein's own key, which signs without asking. It makes one if
// there is none.
func (u *User) Automatic() (notes.Signer, error) {
	signer, err := readOwnKey()
	if !errors.Is(err, fs.ErrNotExist) {
		return signer, err
	}
	if err := createOwnKey(); err != nil {
		return nil, fmt.Errorf("cannot make a signing key: %w", err)
	}
	return readOwnKey()
}

// KeyFile is where rein's own key is kept.
func KeyFile() (string, error) {
	dir, err := Dir()
	return filepath.Join(dir, "signing_key"), err
}

func readOwnKey() (notes.Signer, error) {
	key, err := readKeyFile()
	if err != nil {
		return nil, err
	}
	return notes.NewSigner(key), nil
}

func readKeyFile() (ssh.Signer, error) {
	file, err := KeyFile()
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	key, err := ssh.ParsePrivateKey(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return key, nil
}

func createOwnKey() error {
	file, err := KeyFile()
	if err != nil {
		return err
	}
	unlock, err := state.Lock(filepath.Join(filepath.Dir(file), ".lock"), 0o600)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := os.Stat(file); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	block, err := ssh.MarshalPrivateKey(private, "rein")
	if err != nil {
		return err
	}
	return state.Write(file, pem.EncodeToMemory(block), 0o600)
}
