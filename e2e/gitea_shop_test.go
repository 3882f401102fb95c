//go:build integration

package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const (
	shopAPI    = "/repos/ann/shop"
	shopOnDisk = "gitea/data/gitea-repositories/ann/shop.git"
	witnessAPI = "/repos/ann/witness"
	// Gitea's names for the results of the two jobs.
	checksJob = "rein-checks / rein-checks (pull_request)"
	landedJob = "rein / rein (push)"
)

// A shop is Ann's repository on Gitea, set up as rein init --ci says.
type shop struct {
	gitea
	t          *testing.T
	asWitness  string // starts a script in the witness's clone, with its key and token
	stopRunner func()
}

func setUpShop(t *testing.T) shop {
	s := shop{gitea: startGitea(t, "ann", "bob", "cat", "dan", "bot"), t: t}
	s.stopRunner = s.startRunner(t)
	for _, repository := range []string{`"shop"`, `"rein"`, `"witness", "private": true`} {
		s.call(t, "ann", "POST", "/user/repos", `{"default_branch": "main", "name": `+repository+`}`)
	}
	for _, user := range []string{"bob", "cat", "bot"} {
		s.call(t, "ann", "PUT", shopAPI+"/collaborators/"+user, `{"permission": "write"}`)
	}

	// The jobs install from an archive that only leads to the rein under test, which saves seconds in each.
	source, _ := filepath.Abs("..")
	ref := s.sh(t, "ann", `printf '#!/bin/sh\nexec %s "$@"\n' "$(command -v rein)" >rein; tar -czf rein.tar.gz rein
		git init -q source; cd source; cp -R '`+source+`/ci' '`+source+`/install.sh' .; git add .; git commit -qm Start
		git push -q `+s.remoteOf("ann", "ann/rein")+` main; git rev-parse HEAD`)
	variables := map[string]string{
		"REIN_REPOSITORY": "ann/rein", "REIN_REF": ref, "REIN_ARCHIVE": s.root + "/rein.tar.gz", "REIN_PROJECT": "ann/shop"}
	for name, value := range variables {
		for _, repository := range []string{shopAPI, witnessAPI} {
			s.call(t, "ann", "POST", repository+"/actions/variables/"+name, fmt.Sprintf(`{"value": %q}`, value))
		}
	}

	token := decode[struct{ SHA1 string }](t, s.call(t, "bot", "POST", "/users/bot/tokens",
		`{"name": "witness", "scopes": ["write:repository", "read:issue", "read:user"]}`)).SHA1
	key := s.sh(t, "ann", "ssh-keygen -q -t ed25519 -N '' -f rein-witness; cat rein-witness")
	for name, value := range map[string]string{"REIN_FORGE_TOKEN": token, "REIN_WITNESS_KEY": key} {
		s.call(t, "ann", "PUT", witnessAPI+"/actions/secrets/"+name, fmt.Sprintf(`{"data": %q}`, value))
	}

	start := s.sh(t, "ann", `git init -q ann; cd ann; git remote add origin `+s.remote("ann")+`
		{
			rein init --ci
			sed -i.old 's/^require = .*/require = ["test"]\ntest = "test ! -e broken.txt"/' .rein/config.toml; rm .rein/*.old
			git add .; rein review approve; git commit -qm 'Add rein'
			rein trust add witness@example.com "$(cat ../rein-witness.pub)" --witness
			for user in ann bob cat; do rein trust add $user@example.com --login $user; done
			rein review approve; git commit -qm 'List the team'; rein gate; git push -q origin main; rein doctor
		} >&2
		git rev-parse HEAD`)
	s.sh(t, "ann", `git init -q admin; cd admin; mkdir -p .gitea/workflows; cp ../ann/.gitea/rein-witness.yml .gitea/workflows
		git add .; git commit -qm 'Add the witness'; git push -q `+s.remoteOf("ann", "ann/witness")+` main`)
	s.expect(pull{head: start}, landedJob, "success", "")
	s.call(t, "ann", "POST", shopAPI+"/branch_protections",
		`{"rule_name": "main", "enable_status_check": true, "status_check_contexts": ["rein"]}`)

	s.sh(t, "witness", "git clone -q --no-checkout "+s.remote("bot")+" witness")
	s.asWitness = `export REIN_FORGE_TOKEN=` + token + ` REIN_WITNESS_KEY="$(cat rein-witness)"; cd witness; `
	return s
}

func (s shop) remoteOf(user, repository string) string {
	return strings.Replace(s.remote(user), "ann/shop", repository, 1)
}

func decode[T any](t *testing.T, answer string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(answer), &value); err != nil {
		t.Fatalf("%v: %s", err, answer)
	}
	return value
}

type pull struct {
	author, branch, head string
	number               int
}

func (p pull) path() string { return fmt.Sprint(shopAPI, "/pulls/", p.number) }

// propose opens a pull request that adds a file named after its branch. Dan's are from his fork.
func (s shop) propose(author, branch string) pull {
	s.t.Helper()
	remote := s.remote(author)
	if author == "dan" {
		remote = s.remoteOf(author, "dan/shop")
	}
	s.sh(s.t, author, fmt.Sprintf("[ -d %[1]s ] || git clone -q %[2]s %[1]s; cd %[1]s; git fetch -q; git branch -q %[3]s origin/main",
		author, remote, branch))
	return s.open(s.commit(pull{author: author, branch: branch}, "echo "+branch+" >"+branch+".txt; git add .; git commit -qm 'Add a file'"))
}

func (s shop) open(p pull) pull {
	s.t.Helper()
	head := p.branch
	if p.author == "dan" {
		head = "dan:" + head
	}
	answer := s.call(s.t, p.author, "POST", shopAPI+"/pulls", fmt.Sprintf(`{"base": "main", "head": %q, "title": %q}`, head, p.branch))
	p.number = decode[struct{ Number int }](s.t, answer).Number
	return p
}

// commit runs a script on the branch, and pushes the result.
func (s shop) commit(p pull, script string) pull {
	s.t.Helper()
	p.head = s.sh(s.t, p.author, withoutRein+"cd "+p.author+"; git switch -q "+p.branch+"; "+script+
		"; git push -qf origin "+p.branch+"; git rev-parse HEAD")
	return p
}

// push is commit for a pull request that is open. It waits until Gitea shows the new commit.
func (s shop) push(p pull, script string) pull {
	s.t.Helper()
	p = s.commit(p, script)
	s.until("the pull request's new head", func() (bool, string) {
		ref := s.sh(s.t, "gitea", fmt.Sprintf("git --git-dir %s rev-parse refs/pull/%d/head", shopOnDisk, p.number))
		return ref == p.head, ref
	})
	return p
}

// review clicks a button, and returns the review's id.
func (s shop) review(user string, p pull, verdict string) string {
	s.t.Helper()
	review := fmt.Sprintf(`{"event": %q, "commit_id": %q, "body": "Read."}`, verdict, p.head)
	answer := s.call(s.t, user, "POST", p.path()+"/reviews", review)
	return decode[struct{ ID json.Number }](s.t, answer).ID.String()
}

// merge presses a merge button, and expects the job on the push to verify what landed.
func (s shop) merge(p pull, button string) {
	s.t.Helper()
	s.call(s.t, "bob", "POST", p.path()+"/merge", fmt.Sprintf(`{"Do": %q, "delete_branch_after_merge": true}`, button))
	s.expect(pull{head: s.tip(s.t, "main")}, landedJob, "success", "")
}

type commitStatus struct {
	Context, Status, Description string
	Page                         string `json:"target_url"`
}

func (s shop) status(commit, name string) commitStatus {
	s.t.Helper()
	answer := s.call(s.t, "ann", "GET", shopAPI+"/commits/"+commit+"/status", "")
	for _, status := range decode[struct{ Statuses []commitStatus }](s.t, answer).Statuses {
		if status.Context == name {
			return status
		}
	}
	return commitStatus{}
}

// expect waits for a status whose description holds some words.
func (s shop) expect(p pull, name, state, words string) {
	s.t.Helper()
	s.until(fmt.Sprintf("%q to be %s with %q", name, state, words), func() (bool, string) {
		got := s.status(p.head, name)
		return got.Status == state && strings.Contains(got.Description, words), fmt.Sprint(got)
	})
}

// allowJobsOf gives the leave that Gitea asks for before it runs an outsider's first job.
func (s shop) allowJobsOf(p pull) {
	s.t.Helper()
	s.until("leave to run the fork's job", func() (bool, string) {
		run, _, _ := strings.Cut(s.status(p.head, checksJob).Page, "/jobs/")
		return run != "" && s.press(s.t, "ann", run+"/approve"), run
	})
}

// runWitness starts the witness's workflow, in its own repository, without waiting for its schedule.
func (s shop) runWitness() {
	s.t.Helper()
	s.call(s.t, "ann", "POST", witnessAPI+"/actions/workflows/rein-witness.yml/dispatches", `{"ref": "main"}`)
}

func (s shop) until(what string, look func() (isSo bool, seen string)) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(200 * time.Millisecond) {
		isSo, seen := look()
		if isSo {
			return
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("waited for %s, and saw %s", what, seen)
		}
	}
}
