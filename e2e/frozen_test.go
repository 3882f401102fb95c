package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"rein/internal/testenv"
)

func TestFrozenProjectsOpen(t *testing.T) {
	bundles, _ := filepath.Glob("../testdata/frozen/*/repo.bundle")
	rein, err := exec.LookPath("rein")
	if err != nil || len(bundles) == 0 {
		t.Fatalf("%d frozen projects: %v", len(bundles), err)
	}
	for _, bundle := range bundles {
		t.Run(filepath.Base(filepath.Dir(bundle)), func(t *testing.T) {
			t.Parallel()
			w := workplace{testenv.NewRepo(t), rein}
			var err error
			if w.Env, err = testenv.Env(filepath.Dir(w.Dir), "ann", filepath.Dir(rein)); err != nil {
				t.Fatal(err)
			}
			if err := thaw(os.DirFS(filepath.Dir(bundle)), w.In("..")); err != nil {
				t.Fatal(err)
			}
			w.Sh("git fetch -q --update-head-ok ../repo.bundle 'refs/*:refs/*'; git reset -q --hard")
			answers := func(script, want string) {
				t.Helper()
				if got := w.Sh("{ " + script + "; } 2>&1 || echo exit $?"); !regexp.MustCompile(`(?s)` + want).MatchString(got) {
					t.Errorf("%s\nprints:\n%s\nwant: %s", script, got, want)
				}
			}
			answers("git status --short", `^$`)
			answers("git grep -ho '\"kind\":\"[a-z]*' refs/notes/rein/reviews refs/notes/rein/evidence "+
				"refs/notes/rein/trail | cut -c9- | sort -u | xargs",
				`^approve check commit (compare )?link log (override )?reject( withdraw)?$`)
			answers("rein trust list", `^ann@example.com +SHA256:\S+ +hand, automatic$`)
			answers("rein verify start..main", `^verified: 2 commits; .*ann@example.com \(model\), ann@example.com$`)
			answers("rein verify team^..team", `^verified: 1 commit; .*bob@example.com`)
			if _, hasRange := w.Try("rev-parse", "--verify", "range"); hasRange {
				answers("git switch -qc moved main; git commit -qnm Moved --allow-empty; git cherry-pick main..range >/dev/null; rein log -n 2; git switch -q main",
					`^\w+ +approved .*Final\n\w+ +in-range .*Draft$`)
			}
			if _, hasComparison := w.Try("rev-parse", "--verify", "weak"); hasComparison {
				answers("rein verify main..weak", `tests-weakened.*b is newly skipped.*Too slow.*exit 1$`)
			}
			if _, hasComments := w.Try("rev-parse", "--verify", "refs/notes/rein/comments"); hasComments {
				answers("rein review comments main..rejected", `bad.txt:1.*ann@example.com: Why this word$`)
			}
			if _, hasOverride := w.Try("rev-parse", "--verify", "owners"); hasOverride {
				answers("rein verify --json owners^..owners", `"state":"overridden".*"by":"ann@example.com","reason":"The till is down"`)
				answers("rein verify clicks..clicked", `^verified: 1 commit; .*bob@example.com \(witnessed\)$`)
				answers("rein review comments --resolved main..range", `range.txt:1 +\(resolved by ann@example.com\).*Is it final.*It is$`)
				// A project is frozen for longer than steps are kept by default.
				answers(`printf '[undo]\nmax_age = "36500d"\n' >>~/.config/rein/config.toml; rein undo list plan.txt`, `codex.*sh tidy.sh`)
				answers("rein undo plan.txt --yes >/dev/null; cat plan.txt; rm plan.txt", `^My own plan$`)
				_, page := serveReview(t, w.Folder, "main..range").enter().post("view", "{}")
				holdsOnce(t, page, []string{`"proof":"mark"`, "Half a thought"})
			}
			answers("rein verify main..rejected", `review-rejected.*Not wanted.*exit 1$`)
			answers("rein review list main^", `approve .* 1 file, automatic, by command, 0 findings`)
			answers("rein log", `approved .*Add the login\n.*model-only .*\(model\) +Add the cart\n.*approved .*Add rein$`)
			answers("rein dod list", `\* +\S+ +open +Add the till\n.*finished +Add the cart`)
			answers("rein dod show", `^Add the till \(open.*\[ \] It opens \(run: .test -f till.txt`)
			answers("rein watch two", `T1 verified.*1 of 2 done.*T2 +waiting +Fail +2 attempts.*same-failure`)
			answers("rein ledger", `\nbefore +\S+ \S+ +1 .*\nafter +\S+ \S+ +2 \(\+1\) .*baseline, before\.$`)
			answers("rein baseline compare after", `\noutput +2 +4 +\+2 +\+100.0%`)
			answers("rein guard log", `^\S+ \S+ +requested +codex +cloud.destroy +\w+ +terraform destroy$`)
			answers("rein guard scan --project --baseline ../scan.json", ` 0 findings.*accepts 1 finding: \S+$`)
			answers("rein agent sessions", `deepseek-flash +Remember the word plum$`)
			answers("rein token-report", `\ntotal +2 +[\d,]+ +0 +0 +4 `)
			answers("echo new >new.txt; git add new.txt; rein review run; git reset -q --hard", `Approved the staged change \(by command`)
			const entries = "cat .rein/trail/*/*.md | grep -oE 'Moved the tax table|Round half up|The till stopped' | sort | xargs"
			answers("rein trail rotate >/dev/null; tail -n 1 .rein/trail/index.md; "+entries, `^My own line\nMoved the tax table Round half up The till stopped$`)
			answers("rm -r .rein/trail; rein trail index >/dev/null; "+entries, `^Moved the tax table Round half up The till stopped$`)

			w, server := w.withModel(t)
			answers("rein ask --continue --provider deepseek 'Which words?'", `Noted\.$`)
			if sent := server.Requests(); len(sent) != 1 || !regexp.MustCompile(`(?s)word plum.*Noted.*And pear.*Noted.*Which words`).MatchString(sent[0].Text) {
				t.Errorf("the session went on with %v", sent)
			}
		})
	}
}
