package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"rein/internal/testenv"
	"rein/internal/testenv/forge"
)

// A witnessPost is a forge with one open pull request, from the branch topic, and a witness in the clone ../watch.
type witnessPost struct {
	workplace
	*forge.Server
	t    *testing.T
	pull int
}

func newWitnessPost(t *testing.T, w workplace) witnessPost {
	w.Sh(`git reset -q --hard; rein trust add witness@example.com "$(HOME=$PWD/../witness XDG_CONFIG_HOME= rein trust key)" --witness
		rein trust add bob@example.com --login 'bob#gitea:102'; rein review approve; git commit -qm 'Trust a witness'
		git switch -qc topic; echo click >click.txt; git add click.txt; git commit -qnm Click; git switch -q main
		git init -q --bare ../forge.git; git -C ../forge.git fetch -q ../repo main:main topic:topic; git clone -q ../forge.git ../watch`)
	server, err := forge.Start(forge.Gitea, w.In("../forge.git").Dir, w.Env)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	w.Write("../witness/.config/rein/config.toml", server.Settings())
	p := witnessPost{workplace: w, Server: server, t: t}
	p.pull, err = server.Open(forge.Proposal{Author: "ann", Source: "topic"})
	p.must(err)
	return p
}

func (p witnessPost) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// sync is the script of one round in a clone.
func (p witnessPost) sync(clone string) string {
	return fmt.Sprintf("env HOME=$PWD/../witness XDG_CONFIG_HOME= REIN_FORGE_TOKEN=%s rein -C ../%s forge sync", p.Token("ann"), clone)
}

// click has Bob approve, or takes his approval back.
func (p witnessPost) click(approves bool) {
	if approves {
		p.must(p.Approve(p.pull, "bob", ""))
	} else {
		p.must(p.Dismiss(p.pull, "bob"))
	}
}

// shows checks the forge's status, and the verdict that the forge's records give.
func (p witnessPost) shows(isApproved bool) {
	p.t.Helper()
	status, err := p.Statuses("topic")
	p.must(err)
	verdict := p.Sh("rein -C ../forge.git verify main..topic 2>&1 || true")
	if strings.Contains(status, " success") != isApproved || strings.HasPrefix(verdict, "verified") != isApproved {
		p.t.Fatalf("approved is %t, but the forge shows %sand its records say: %s", isApproved, status, verdict)
	}
}

func TestKilledWitnessesCatchUp(t *testing.T) {
	testenv.Heavy(t)
	p := newWitnessPost(t, newWorkplace(t))
	p.click(true)
	k := newKiller(t, p.shell(".", "exec "+p.sync("watch")))
	// Each killed round sees a verdict that the next whole one does not.
	for range *kills / 2 {
		p.click(false)
		if k.run(p.shell(".", "exec "+p.sync("watch"))) {
			p.shows(false)
		}
		// A kill of the group takes the forge's git too, which a real one would outlive.
		p.Sh("find ../forge.git -name '*.lock' -delete")
		p.click(true)
		p.Sh(p.sync("watch"))
		p.shows(true)
	}
	p.click(false)
	p.Sh(p.sync("watch") + "; git -C ../watch fsck --strict")
	p.shows(false)
}

func TestAStatusThatAnotherWitnessSetIsMended(t *testing.T) {
	p := newWitnessPost(t, newWorkplace(t))
	p.Sh(p.sync("watch") + "; git clone -q ../forge.git ../other")
	p.click(true)
	p.Sh(p.sync("other"))
	p.shows(true)
	p.click(false)
	p.Sh(p.sync("watch"))
	p.shows(false)
}

// Between these rounds only a check's result changes, so no review makes the witness look again.
func TestAStatusThatAKilledWitnessSetIsMended(t *testing.T) {
	w := newWorkplace(t)
	w.Sh(`git reset -q --hard; printf '%s\n' 'protected = ["main"]' '[checks]' 'require = ["test"]' 'test = "true"' >.rein/config.toml
		git commit -qnam 'Require a check'`)
	p := newWitnessPost(t, w)
	check := func(state string) { p.must(p.SetStatus("topic", forge.Status{Name: "rein-checks", State: state})) }
	isGreen := func() bool {
		status, err := p.Statuses("topic")
		p.must(err)
		return strings.Contains(status, "rein success")
	}
	p.click(true)
	check("pending")
	p.must(p.Wait(time.Hour))
	p.Sh(p.sync("watch"))

	// The forge takes the status, and the witness dies before it has the answer.
	check("success")
	round, started := p.shell(".", "exec "+p.sync("watch")), make(chan struct{})
	p.Misbehave(forge.Trouble{Match: "POST", Count: 1, Then: func() { <-started; _ = round.Process.Kill() }})
	p.must(round.Start())
	close(started)
	if round.Wait() == nil || !isGreen() {
		t.Fatal("the round was not killed with its status set")
	}
	check("pending")
	if p.Sh(p.sync("watch")); isGreen() {
		t.Error("the status has stayed green")
	}
}

func TestLocksOfAKilledFetchDoNotStopTheWitness(t *testing.T) {
	p := newWitnessPost(t, newWorkplace(t))
	p.click(true)
	p.Sh(`git -C ../forge.git branch team/new main; cd ../watch/.git/refs; mkdir -p remotes/origin/team heads
		touch -t 202001010000 remotes/origin/team/new.lock heads/mine.lock`)
	p.Sh(p.sync("watch") + "; test -e ../watch/.git/refs/heads/mine.lock")
	p.shows(true)
}

func TestWitnessesAtOnceAgree(t *testing.T) {
	p := newWitnessPost(t, newWorkplace(t))
	p.Sh("git clone -q ../forge.git ../other")
	for _, approves := range []bool{true, false} {
		p.click(approves)
		atOnce(t, 3, func(i int) *exec.Cmd { return p.shell(".", p.sync([]string{"watch", "other"}[i%2])) })
		p.shows(approves)
	}
}
