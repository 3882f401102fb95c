package project_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rein/gate/forge/api"
	"rein/internal/testenv"
	"rein/internal/testenv/forge"
	"rein/project"
	"rein/project/identity"
)

func TestForge(t *testing.T) {
	clone := testenv.NewRepo(t)
	server, err := forge.Start(forge.Gitea, clone.Dir, clone.Env)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	clone.Env = append(clone.Env, api.TokenVariable+"="+server.Token("bob"))
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	settle := func(settings string) {
		file, err := identity.SettingsFile()
		if err := errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(settings), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(in testenv.Folder, want string) {
		t.Helper()
		var me api.Account
		f, remote, err := project.Of(in.Open()).Forge()
		if err == nil {
			me, err = f.Me(t.Context())
		}
		got := me.Login + " at " + remote
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}

	clone.Sh("git commit -q --allow-empty -m Start; git remote add origin /srv/shop.git")
	expect(clone, "forge-unknown")

	// The policy picks among the remotes, and git's own rewriting of an address applies.
	clone.Sh("git remote add team work:ann/shop; git config url." + server.URL + "/.insteadOf work:")
	clone.Write(".rein/config.toml", "[sync]\nremotes = ['absent', 'team']\n")
	clone.Sh(`ssh-keygen -q -t ed25519 -N '' -f ../key; echo "ann@example.com $(cat ../key.pub)" >.rein/allowed_signers`)
	expect(clone, "bob at team")

	// A submodule's address comes from a file of the clone.
	clone.Sh("git -c protocol.file.allow=always submodule -q add \"$PWD\" part")
	clone.Sh("git -C part remote set-url origin " + server.URL + "/ann/shop")
	expect(clone.In("part"), "a .gitmodules file chose this address")

	settle("\ufeff" + strings.ReplaceAll(server.Settings(), "\n", "\r\n"))
	expect(clone, "bob at origin")
	expect(clone.In("part"), "bob at origin")
	settle("[forge]\nurl = 'git.example.com'\n")
	expect(clone, "forge.url: give the server's address")
	settle("[forge]\nkind = 'Forgejo'\n")
	expect(clone, "forge.kind: it needs the server's address")
}
