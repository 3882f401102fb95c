package api_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"rein/gate"
	"rein/gate/forge/api"
	"rein/internal/git"
	"rein/internal/testenv/forge"
)

func codeOf(err error) gate.Code {
	if p, ok := errors.AsType[*gate.Problem](err); ok {
		return p.Code
	}
	return ""
}

func TestTrouble(t *testing.T) {
	for _, kind := range kinds {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			s := fakeStage(t, kind)
			n, head := s.propose("topic")
			f := s.as("ann")
			read := func() error {
				_, err := f.Pull(t.Context(), n)
				return err
			}
			s.fake.Misbehave(forge.Trouble{IsDown: true})
			same(t, "down at first", codeOf(read()), api.Unreachable)
			s.fake.Misbehave(forge.Trouble{})
			s.do(read())

			for _, c := range []struct {
				trouble  forge.Trouble
				code     gate.Code
				requests int
			}{
				{forge.Trouble{Status: 502, Count: 2}, "", 3},
				{forge.Trouble{Status: 500}, api.Unreachable, 3},
				{forge.Trouble{Status: 401}, api.Refused, 1},
				{forge.Trouble{Status: 403}, api.Refused, 1},
				{forge.Trouble{Status: 404}, api.Unknown, 1},
				{forge.Trouble{Limit: time.Second, Count: 1}, "", 2},
				{forge.Trouble{Limit: time.Hour}, api.Limited, 1},
			} {
				s.fake.Misbehave(c.trouble)
				s.fake.Requests()
				err := read()
				same(t, fmt.Sprint(c.trouble), fmt.Sprint(codeOf(err), len(s.fake.Requests())), fmt.Sprint(c.code, c.requests))
				if e, ok := errors.AsType[*api.Error](err); ok {
					same(t, "it has a fix", len(e.Problem.Fixes) > 0, true)
					same(t, "it says when", time.Until(e.RetryAt).Round(time.Minute) == time.Hour, c.code == api.Limited)
				}
			}

			s.fake.Misbehave(forge.Trouble{Status: 500, Match: "POST"})
			same(t, "a failed write", codeOf(f.SetStatus(t.Context(), head, api.Status{Name: "rein", State: api.Success})), api.Unreachable)
			same(t, "is not repeated", strings.Count(fmt.Sprint(s.fake.Requests()), "POST"), 1)
		})
	}
}

// However many are open, a listing in which nothing changed takes one request.
func TestManyPulls(t *testing.T) {
	for _, kind := range kinds {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			s := fakeStage(t, kind)
			s.propose("topic")
			for range 104 {
				must(s.Open(forge.Proposal{Author: "ann", Source: "topic"}))
			}
			s.do(s.Wait(5 * time.Minute))
			f := s.as("ann")
			all := must(f.Open(t.Context()))
			same(t, "open", len(all.Pulls), 105)
			s.do(s.Approve(1, "bob", ""))
			s.fake.Requests()
			same(t, "updated", numbers(must(f.UpdatedSince(t.Context(), all.Settled))), []int{1})
			same(t, "requests", len(s.fake.Requests()), 1)
		})
	}
}

const secret = "a-secret-token"

func serve(t testing.TB, kind api.Kind, handler http.HandlerFunc) api.Forge {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	settings := api.Settings{Kind: kind, URL: server.URL, Repository: "ann/shop"}
	f, _, err := api.Find([]api.Remote{{Address: "/srv/shop.git"}}, settings, variables(api.TokenVariable, secret+"\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestRepliesCannotLeadElsewhere(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request went to another server") }))
	defer other.Close()
	_, err := serve(t, api.GitHub, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, other.URL+"?"+secret, http.StatusTemporaryRedirect)
	}).Me(t.Context())
	same(t, "a redirect", codeOf(err), api.Refused)
	same(t, "shows the token", strings.Contains(err.Error(), secret), false)

	var pages atomic.Int32
	_, err = serve(t, api.GitHub, func(w http.ResponseWriter, _ *http.Request) {
		pages.Add(1)
		w.Header().Set("Link", "<"+other.URL+`>; rel="next"`)
		_, _ = fmt.Fprint(w, "[]")
	}).Open(t.Context())
	same(t, "an endless list", fmt.Sprint(codeOf(err), pages.Load()), fmt.Sprint(api.Unreachable, 200))
}

func TestBadReplies(t *testing.T) {
	for name, c := range map[string]struct {
		status      int
		body, wants string
	}{
		"an echo":        {401, `{"message": "bad ` + secret + ` \u001b[2J"}`, `bad [token] \x1b[2J`},
		"GitLab's list":  {400, `{"message": {"sha": ["is wrong"]}}`, "is wrong"},
		"a sign-in page": {200, "<html>", "is not gitea's"},
		"a flood":        {200, strings.Repeat(" ", 33<<20), "over 32 MiB"},
	} {
		_, err := serve(t, api.Gitea, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.status)
			_, _ = fmt.Fprint(w, c.body)
		}).Me(t.Context())
		if err == nil || !strings.Contains(err.Error(), c.wants) || strings.Contains(err.Error(), secret) {
			t.Errorf("%s: %v", name, err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := serve(t, api.Gitea, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }).Me(ctx)
	same(t, "silence", codeOf(err) == api.Unreachable && errors.Is(err, context.DeadlineExceeded), true)
}

// A pull request that closes between two pages hides no other.
func TestClosedBetweenPages(t *testing.T) {
	var requests atomic.Int32
	pull := func(number int, state string) string {
		return fmt.Sprintf(`{"number": %d, "state": %q, "updated_at": "2999-01-01T00:00:00Z"}`, number, state)
	}
	f := serve(t, api.GitHub, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case requests.Add(1) == 1:
			w.Header().Set("Link", `<>; rel="next"`)
			_, _ = fmt.Fprintf(w, "[%s]", pull(1, "open"))
		case r.FormValue("page") == "2":
			_, _ = fmt.Fprint(w, "[]")
		case r.FormValue("state") == "all":
			_, _ = fmt.Fprintf(w, "[%s]", pull(1, "closed"))
		default:
			_, _ = fmt.Fprintf(w, "[%s]", pull(2, "open"))
		}
	})
	same(t, "open", numbers(must(f.Open(t.Context()))), []int{2})
}

// No reply makes a driver panic, or pass on a commit that git could take for an option.
func FuzzReplies(f *testing.F) {
	f.Add(`[{"number": 1, "iid": 1, "state": "APPROVED", "commit_id": "--all", "sha": "-x", "head": {"sha": "-x"}, "comments_count": 1}]`)
	f.Add("[{\"system\": true, \"body\": \"changed target branch from `\", \"notes\": [{\"position\": {}}]}, null]")
	f.Add(`[{"system": true, "body": "approved this merge request", "head_commit_sha": "x", "html_url": "javascript:x"}]`)
	var body atomic.Value
	var forges []api.Forge
	for _, kind := range kinds {
		forges = append(forges, serve(f, kind, func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/approvals") || r.Method == http.MethodPost || r.FormValue("page") > "1" {
				_, _ = fmt.Fprint(w, "null")
				return
			}
			_, _ = fmt.Fprint(w, body.Load())
		}))
	}
	f.Fuzz(func(t *testing.T, reply string) {
		body.Store(reply)
		for _, forge := range forges {
			listing, _ := forge.Open(t.Context())
			for _, p := range listing.Pulls {
				if id, _ := git.ParseID(string(p.Head)); id != p.Head || strings.HasPrefix(p.URL, "javascript") {
					t.Errorf("%+v", p)
				}
			}
			reviews, _ := forge.Reviews(t.Context(), api.Pull{Number: 1})
			for _, r := range reviews {
				if id, _ := git.ParseID(string(r.Commit)); id != r.Commit || (id == "" && r.Doubt == "") {
					t.Errorf("%+v", r)
				}
			}
			_, _ = forge.Comments(t.Context(), api.Pull{Number: 1})
		}
	})
}
