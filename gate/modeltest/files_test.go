package modeltest

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"path"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"rein/gate/policy"
	"rein/notes"
)

// This file says how both backends spell the game's people, contents and times.

var signers = func() (all [people]notes.Signer) {
	for p := range people {
		key, err := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{byte(p)}, ed25519.SeedSize)))
		if err != nil {
			panic(err)
		}
		all[p] = notes.NewSigner(key)
	}
	return all
}()

func (p person) email() string { return p.emailAs(listedAddress) }

func (p person) emailAs(a address) string {
	return fmt.Sprintf([...]string{"%s@example.com", "17+%s@users.noreply.github.com", "old.%s@example.org", "%s@laptop.test"}[a], p)
}

func (c *commit) authorEmail() string { return c.author.emailAs(c.address) }

func (c *commit) committerEmail() string {
	if c.committer == c.author {
		return c.authorEmail()
	}
	return c.committer.email()
}

func (k reviewKind) namespace() notes.Namespace {
	if k == byModel || k == commitRecord || k == byBot || k == automaticOverride {
		return notes.Auto
	}
	return notes.Hand
}

func (k reviewKind) recordKind() notes.Kind {
	switch k {
	case rejection:
		return notes.Reject
	case commitRecord:
		return notes.Commit
	case override, automaticOverride, silentOverride:
		return notes.Override
	default:
		return notes.Approve
	}
}

func (k reviewKind) reason() string {
	if k == override || k == automaticOverride {
		return "It is urgent."
	}
	return ""
}

// clock returns the time of a tick of the game.
func clock(tick int) time.Time { return time.Unix(1_700_000_000+60*int64(tick), 0).UTC() }

func mailmap() (text string) {
	for p := range eve {
		text += fmt.Sprintf("<%s> <%s>\n", p.email(), p.emailAs(mappedAddress))
	}
	return text
}

// pathOf returns the path of the file that a slot is in.
func (c content) pathOf(s slot) string {
	file := s.file()
	switch {
	case file == catsLine:
		return policy.SignersFile
	case file == settingsFile:
		return policy.PolicyFile
	case !file.isName():
		return fmt.Sprintf("notes/%d.txt", file)
	case c.isSensitive(file):
		return fmt.Sprintf("auth/file%d-%d.txt", file, c[file])
	}
	return fmt.Sprintf("lib/file%d-%d.txt", file, c[file])
}

// fileOf returns the path and the text of the file that a slot stands for. An absent file has no text.
func (c content) fileOf(file slot) (name, text string) {
	var b strings.Builder
	switch {
	case file == catsLine:
		for p := range people {
			if c.lists(p) {
				fmt.Fprintln(&b, p.email(), signers[p].Key().String())
			}
		}
		fmt.Fprintf(&b, "%s namespaces=%q %s\n", bot.email(), notes.Auto, signers[bot].Key().String())
	case file == settingsFile:
		b.WriteString(c.settings())
	case !file.isName() && c[file] != 0:
		fmt.Fprintf(&b, "note %d\n", c[file])
	}
	for line := range firstName {
		if line.file() == file {
			// The lines around it keep edits to two slots from conflicting.
			fmt.Fprintf(&b, "begin %[1]d\nabove %[1]d\nslot %[1]d holds %[2]d\nbelow %[1]d\nend %[1]d\n", line, c[line])
		}
	}
	return c.pathOf(file), b.String()
}

// merge is the three-way merge of contents. A long file's lines follow it to a new name.
func merge(base, ours, theirs content) (result content, isClean bool) {
	for s := range slots {
		switch {
		case base[s] == theirs[s] || ours[s] == theirs[s]:
		case base[s] == ours[s]:
			ours[s] = theirs[s]
		default:
			return ours, false
		}
	}
	return ours, true
}

// stem returns the part of a path that a rename leaves alone.
func stem(file string) string {
	kept, _, _ := strings.Cut(path.Base(file), "-")
	return kept
}
