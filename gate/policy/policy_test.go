package policy_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"rein/gate/policy"
	"rein/internal/git"
	"rein/internal/testenv"
)

func TestPolicyOverridesItsProfile(t *testing.T) {
	for _, tc := range []struct {
		text    string
		profile policy.Profile
		edit    func(*policy.Policy)
	}{
		{"", policy.Standard, func(*policy.Policy) {}},
		{"\ufeff# Ours\r\nProfile = 'Strict'\r\n", policy.Strict, func(*policy.Policy) {}},
		{"review.before_commit = true\nprofile = 'lean'", policy.Lean, func(p *policy.Policy) { p.Review.BeforeCommit = true }},
		{"enforce = false", policy.Standard, func(p *policy.Policy) { p.Enforce = false }},
		{"protected = ['refs/heads/trunk']", policy.Standard, func(p *policy.Policy) { p.Protected = []policy.Branch{"trunk"} }},
		{"[review]\nsensitive = ['./db/']", policy.Standard, func(p *policy.Policy) { p.Review.Sensitive = policy.NewPaths("/db/") }},
		{"profile = 'strict'\nreview.sensitive = []", policy.Strict, func(p *policy.Policy) { p.Review.Sensitive = policy.Paths{} }},
		{"sync = {remotes = ['team/fork']}", policy.Standard, func(p *policy.Policy) { p.Sync.Remotes = []string{"team/fork"} }},
	} {
		want := policy.DefaultPolicy(tc.profile)
		tc.edit(&want)
		if got, err := policy.ParsePolicy([]byte(tc.text)); err != nil || !reflect.DeepEqual(got.WithoutText(), want) {
			t.Errorf("%q: got %+v, %v; want %+v", tc.text, got, err, want)
		}
	}
}

var badPolicies = []struct {
	text    string
	line    int
	message string
}{
	{"enforce = false\nprofil = 'lean'", 2, "did you mean profile?"},
	{"profile = 'leen'", 1, "not one of lean, standard, strict"},
	{"profile = lean", 1, "profile"},
	{"\nenforce = 'no'", 2, "true or false"},
	{"enforce = 0", 1, "true or false"},
	{"[review]\nenforce = false", 2, "did you mean enforce?"},
	{"\n[reveiw]\nbefore_commit = false", 2, "did you mean review?"},
	{"\nreveiw.before_commit = false", 2, "unknown setting"},
	{"review = false", 1, "section"},
	{"[[review]]\nbefore_commit = false", 1, "section"},
	{"[review]\nbefore_merge = false", 2, "not one of"},
	{"enforce = true\nenforce = false", 2, "already been defined"},
	{"enforce = true\nEnforce = false", 2, "set twice"},
	{"[review]\nsensitive = ['a']\n'ſensitive' = []", 3, "set twice"},
	{"protected = 'main'", 1, "must be a list"},
	{"protected = ['main,master']", 1, "not a branch"},
	{"protected = ['/main']", 1, "not a branch"},
	{"protected = ['^main$']", 1, "not a branch"},
	{"protected = ['']", 1, "not a branch"},
	{"review.sensitive = ['']", 1, "not a valid pattern"},
	{"review.sensitive = ['!']", 1, "not a valid pattern"},
	{"review.sensitive = ['/']", 1, "not a valid pattern"},
	{"review.sensitive = ['../db']", 1, "not a valid pattern"},
	{"review.sensitive = ['a/[b']", 1, "not a valid pattern"},
	{"review.sensitive = ['#db']", 1, "comment"},
	{"review.sensitive = ['*.{js,ts}']", 1, "comma"},
	{`review.sensitive = ['src\auth']`, 1, "backslash"},
	{`review.sensitive = ['src\']`, 1, "backslash"},
	{`review.sensitive = ["src\tools"]`, 1, "not a valid pattern"},
	{"[Sync]\nRemotes = ['git@example.com:a.git']", 2, "not the name of a remote"},
	{"# Ours\renforce = true\r", 1, "carriage return"},
	{"\xff\xfee\x00", 1, "UTF-16"},
	{"a = " + strings.Repeat("{a = [\n", 1000), 17, "nested"},
	{`'",'` + strings.Repeat(".a", 1000) + " = 1", 1, "nested"},
	{strings.Repeat("#", 1<<20+1), 0, "limit of 1 MiB"},
}

func TestBadPolicyNamesItsLineAndLoosensNothing(t *testing.T) {
	for _, tc := range badPolicies {
		p, err := policy.ParsePolicy([]byte(tc.text))
		fault, ok := errors.AsType[*policy.ConfigError](err)
		if !ok || fault.File != policy.PolicyFile || fault.Line != tc.line || !strings.Contains(fault.Message, tc.message) {
			t.Errorf("%.60q: got %v; want line %d and %q", tc.text, err, tc.line, tc.message)
		}
		if !reflect.DeepEqual(p, policy.DefaultPolicy(policy.Standard)) {
			t.Errorf("%.60q: the policy became %+v", tc.text, p)
		}
	}
}

func TestLongListsAreNotDeep(t *testing.T) {
	p, err := policy.ParsePolicy([]byte("review.sensitive = [" + strings.Repeat(`"[ab].c.d", '''x.y''', `, 1000) + "] # " + strings.Repeat("[.", 99)))
	if err != nil || len(p.Review.Sensitive) != 2000 {
		t.Errorf("got %d patterns, %v", len(p.Review.Sensitive), err)
	}
}

func TestProtectedBranches(t *testing.T) {
	p := policy.Policy{Protected: []policy.Branch{"main", "release/*"}}
	for branch, want := range map[string]bool{"main": true, "main/x": false, "x/main": false, "release": false, "release/1": true, "release/1/2": true} {
		if p.Protects(branch) != want {
			t.Errorf("%s: want %v", branch, want)
		}
	}
}

func TestPathsIgnoreHowAccentsAreEncoded(t *testing.T) {
	if !policy.NewPaths("cafe\u0301/").Match("CAF\u00c9/a") || !policy.NewPaths("caf\u00e9/").Match("cafe\u0301/a") || policy.NewPaths("caf\u00e9/").Match("cafe/a") {
		t.Error("é must match é, and not e")
	}
}

func TestPathsMatchAsGitDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	files := []string{"a", "b", "Ab"}
	for i := 0; len(files) < 120; i++ {
		files = append(files, files[i]+"/a", files[i]+"/b", files[i]+"/Ab")
	}
	repo := testenv.NewRepo(t)
	lists := make([][]string, 400)
	var asked []string
	for i := range lists {
		for range 1 + random.IntN(3) {
			parts := make([]string, 1+random.IntN(4))
			for k := range parts {
				parts[k] = pick("a", "a", "B", "ab", "*", "**", "**", "a*", "**b", "?", "[!a]", "[a-b]b")
			}
			lists[i] = append(lists[i], pick("", "", "", "!")+pick("", "", "/")+strings.Join(parts, "/")+pick("", "", "/"))
		}
		repo.Write(fmt.Sprint(i, "/.gitignore"), strings.Join(lists[i], "\n")+"\n")
		for _, file := range files {
			asked = append(asked, fmt.Sprint(i, "/", file))
		}
	}
	out, err := git.NewCommand(repo.Dir, repo.Env, "-c", "core.ignoreCase=true", "check-ignore", "--no-index", "--stdin").
		With("GIT_FLUSH=0").Input([]byte(strings.Join(asked, "\n"))).Line()
	if err != nil {
		t.Fatal(err)
	}
	ignored := strings.Fields(out)
	slices.Sort(ignored)
	for i, list := range lists {
		paths := policy.NewPaths(list...)
		for _, file := range files {
			if _, want := slices.BinarySearch(ignored, fmt.Sprint(i, "/", file)); paths.Match(file) != want {
				t.Fatalf("%q on %s: git says %v", list, file, want)
			}
		}
	}
}

func FuzzParsePolicy(f *testing.F) {
	f.Add("profile = 'lean'\nprotected = ['r/*']\n[review]\nsensitive = ['a/**', '!b']\n[sync]\nremotes = ['o']")
	f.Add("[review]\ncodeowners = true\noverride = ['e@x']\n[review.groups]\na = ['@b']\nb = ['@a', 'c@x']\n" +
		"[[review.rules]]\npaths = ['b/']\nowners = ['@a']\napprovals = 2\n[[review.bots]]\nemail = 'r@x'\npaths = ['V']")
	for _, tc := range badPolicies[:len(badPolicies)-3] {
		f.Add(tc.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := policy.ParsePolicy([]byte(text))
		if _, ok := errors.AsType[*policy.ConfigError](err); err != nil && (!ok || !p.Enforce) {
			t.Fatalf("%v, with %+v", err, p)
		}
		if again, _ := policy.ParsePolicy([]byte(text)); !reflect.DeepEqual(p, again) || !p.IsSensitive(policy.PolicyFile) {
			t.Fatalf("read as %+v and as %+v", p, again)
		}
	})
}

func FuzzPattern(f *testing.F) {
	for _, seed := range []string{`\`, `a\ `, "!", "[", "**/", "a/**/[!b]*", `\#a`, "!./a"} {
		f.Add(seed, "a/b/c")
	}
	f.Fuzz(func(t *testing.T, text, file string) {
		var p, again policy.Pattern
		if p.UnmarshalText([]byte(text)) != nil {
			return
		}
		if err := again.UnmarshalText([]byte(p.String())); err != nil || (policy.Paths{p}).Match(file) != (policy.Paths{again}).Match(file) {
			t.Fatalf("%q does not read back as itself: %v", p, err)
		}
	})
}
