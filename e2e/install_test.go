//go:build integration

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"rein/internal/testenv"
)

// outsideCheckout returns an empty repository whose environment can build
// $SOURCE offline, and has the test's rein and the named tools on PATH.
func outsideCheckout(t *testing.T, tools ...string) testenv.Folder {
	t.Helper()
	f := testenv.NewRepo(t)
	var path []string
	for _, tool := range append([]string{"rein"}, tools...) {
		file, err := exec.LookPath(tool)
		if err != nil {
			t.Fatalf("%v; run `. .ci/tools` first", err)
		}
		path = append(path, filepath.Dir(file))
	}
	out, err := exec.Command("go", "env", "GOROOT", "GOCACHE", "GOMODCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	dirs := strings.Split(string(out), "\n")
	source, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	if f.Env, err = testenv.Env(filepath.Dir(f.Dir), "ann", append(path, filepath.Join(dirs[0], "bin"))...); err != nil {
		t.Fatal(err)
	}
	f.Env = append(f.Env, "SOURCE="+source, "GOCACHE="+dirs[1], "GOMODCACHE="+dirs[2], "GOPROXY=off")
	return f
}

func wantIn(t *testing.T, output string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(output, want) {
			t.Errorf("want %q in:\n%s", want, output)
		}
	}
}

// mainJob has the rein in a folder block a commit, approve it and verify it, in a
// new repository and with no other rein on PATH.
func mainJob(t *testing.T, bin string) {
	t.Helper()
	f := testenv.NewRepo(t)
	f.Env = testenv.Needs{Path: []string{bin}}.Apply(f.Env)
	f.Sh(`rein init; git commit -qm 'Add rein'; echo one >api.go; git add api.go`)
	wantIn(t, f.Sh(`! git commit -m 'Add the API'`), "review-missing")
	wantIn(t, f.Sh(`rein review approve; git commit -qm 'Add the API'; rein verify`), "verified: 2 commits")
}

func TestIntegrationRelease(t *testing.T) {
	f := outsideCheckout(t)
	platform := runtime.GOOS + "/" + runtime.GOARCH
	name := "rein_v1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH
	release := `go -C %s run ./cmd/release -targets ` + platform + ` -o "$PWD/%s" v1.2.3`
	f.Sh(fmt.Sprintf(release, `"$SOURCE"`, "dist"))

	// Another folder, with other times and modes and no history, gives the same bytes.
	f.Sh(`umask 077; mkdir ../copy; cp -R "$SOURCE"/* ../copy; ` + fmt.Sprintf(release, "../copy", "again") + `; diff -r dist again`)
	wantIn(t, f.Sh(`cd dist; sha256sum -c checksums.txt; tar -tzf *.tar.gz`), name+".tar.gz: OK",
		name+"/LICENSE", name+"/NOTICES", name+"/README.md", "completions/rein.bash", "completions/_rein", "completions/rein.fish")

	install := `cp "$SOURCE/install.sh" .; PREFIX=p sh install.sh dist/*.tar.gz`
	wantIn(t, f.Sh(install), "Installed rein v1.2.3 (go", platform)
	mainJob(t, filepath.Join(f.Dir, "p/bin"))
	wantIn(t, f.Sh(`echo >>dist/`+name+`.tar.gz; ! (`+install+`)`), "does not match its checksum")
}

func TestIntegrationLibraries(t *testing.T) {
	f := outsideCheckout(t)
	// The examples are copied into another module, where nothing internal can be imported.
	wantIn(t, f.Sh(`sed 's|^module rein|module example.com/user|' "$SOURCE/go.mod" >go.mod; cp "$SOURCE/go.sum" .
		go mod edit -require rein@v0.0.0 -replace "rein=$SOURCE"
		for p in notes gate gate/guard; do mkdir -p $p; cp "$SOURCE/$p/example_test.go" $p; done
		go test ./...`), "ok  \texample.com/user/notes", "ok  \texample.com/user/gate\t", "ok  \texample.com/user/gate/guard")
}

func TestIntegrationInstallFromSource(t *testing.T) {
	f := outsideCheckout(t)
	wantIn(t, f.Sh(`sh "$SOURCE/install.sh"; go version -m ~/.local/bin/rein`), ".local/bin is not on PATH", "CGO_ENABLED=0", "-trimpath=true")

	// The branch builds, and the default one does not.
	f.Sh(`git commit -qm Empty --allow-empty; git switch -qc stable
		git --work-tree="$SOURCE" add -A; git commit -qm Source; git symbolic-ref HEAD refs/heads/main`)
	wantIn(t, f.Sh(`! PREFIX='my tools' sh "$SOURCE/install.sh" "file://$PWD"`), "is not a checkout of rein")
	out := f.Sh(`PATH="$PWD/my tools/bin:$PATH" PREFIX='my tools' sh "$SOURCE/install.sh" "file://$PWD" stable; 'my tools/bin/rein' --help`)
	if wantIn(t, out, "Installed rein", "signed reviews"); strings.Contains(out, "not on PATH") {
		t.Errorf("the folder is on PATH:\n%s", out)
	}
	wantIn(t, f.Sh(`'my tools/bin/rein' --version`), f.Git("rev-parse", "--short=12", "stable"))
	mainJob(t, filepath.Join(f.Dir, "my tools/bin"))
}

func TestIntegrationInstallFromArchive(t *testing.T) {
	f := outsideCheckout(t)
	f.Sh(`mkdir release; tar -czhf release/rein.tar.gz -C "$(dirname "$(command -v rein)")" rein`)
	files := http.FileServer(http.Dir(filepath.Join(f.Dir, "release")))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/flaky/checksums.txt" {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		r.URL.Path = "/" + filepath.Base(r.URL.Path)
		files.ServeHTTP(w, r)
	}))
	defer server.Close()
	sum := f.Sh(`sha256sum <release/rein.tar.gz | cut -c-64`)

	for _, from := range []string{"release/rein.tar.gz", server.URL + "/rein.tar.gz"} {
		install := `PREFIX=p sh "$SOURCE/install.sh" ` + from
		wantIn(t, f.Sh(`rm -f release/checksums.txt; `+install), "was not checked", "Installed rein")
		for _, list := range []string{sum + "  rein.tar.gz\n", "\ufeff" + strings.ToUpper(sum) + " *./rein.tar.gz\r\n"} {
			f.Write("release/checksums.txt", list)
			wantIn(t, f.Sh(`rm -r p; `+install+`; p/bin/rein --help`), "signed reviews")
		}
		// A refused archive leaves what was installed, and nothing else.
		for list, want := range map[string]string{fmt.Sprintf("%064d  rein.tar.gz\n", 0): "does not match", sum + "  other.tar.gz\n": "does not list"} {
			f.Write("release/checksums.txt", list)
			wantIn(t, f.Sh(`echo old >p/bin/rein; ! `+install+`; echo "[$(ls -A p/bin) $(head -c9 p/bin/rein)]"`), want, "[rein old]")
		}
	}
	wantIn(t, f.Sh(`! PREFIX=p sh "$SOURCE/install.sh" `+server.URL+`/flaky/rein.tar.gz`), "HTTP status 503")
	wantIn(t, f.Sh(`tar -czf other.tgz release/checksums.txt; ! PREFIX=p sh "$SOURCE/install.sh" other.tgz`), "does not hold rein")
}

func TestIntegrationAction(t *testing.T) {
	f := outsideCheckout(t, "actionlint", "shellcheck")
	// actionlint reads an action only through a workflow that uses it.
	f.Sh(`mkdir -p rein .github/workflows; cp "$SOURCE/action.yml" rein; cp "$SOURCE/ci/workflow.yml" .github/workflows; actionlint
		rein init --ci --forge github; actionlint`)

	f.Sh(`rein init; git commit -qm 'Add rein'; git clone -q --bare . ../forge/ann/shop.git; git remote add origin ../forge/ann/shop.git
		git switch -qc topic; echo one >api.go; git add api.go; git commit -qnm 'Add the API'; git push -q --no-verify origin HEAD:refs/pull/1/head`)
	f.Write("event.json", fmt.Sprintf(`{"pull_request": {"base": {"ref": "main"}, "head": {"sha": %q}}}`, f.Git("rev-parse", "HEAD")))
	run := `env GITHUB_ACTIONS=true GITHUB_EVENT_NAME=pull_request_target GITHUB_EVENT_PATH="$PWD/event.json" RUNNER_TEMP="$TMPDIR" \
		GITHUB_SERVER_URL="file://$PWD/../forge" GITHUB_REPOSITORY=ann/shop REIN_TOKEN=token sh "$SOURCE/ci/action.sh" && echo exit 0 || echo exit $?`
	wantIn(t, f.Sh(run), "::error title=rein%3A review-missing", "exit 1")
	wantIn(t, f.Sh("rein review approve main..topic; rein sync; "+run), "verified: 1 commit", "exit 0")

	// The checks get the job's own PATH, and no token for the forge's API.
	f.Write("own/go", "#!/bin/sh\n[ -z \"$REIN_FORGE_TOKEN\" ] && touch \"$HOME/ran\"\n")
	f.Write(".rein/config.toml", "[checks]\nrequire = ['build']\nbuild = 'go build'\n")
	f.Sh(`chmod +x own/go; git commit -qnam 'Require a build'; git push -q --no-verify origin HEAD:main
		git rm -q api.go; git commit -qnm 'Drop the API'; git push -q --no-verify origin HEAD:refs/pull/1/head`)
	f.Write("event.json", fmt.Sprintf(`{"pull_request": {"base": {"ref": "main"}, "head": {"sha": %q}}}`, f.Git("rev-parse", "HEAD")))
	wantIn(t, f.Sh(`rein review approve HEAD; rein sync; export REIN_RUN_CHECKS=true REIN_JOB_PATH="$PWD/own:$PATH"
		`+run+`; ls "$HOME/ran"`), "exit 0")
}
