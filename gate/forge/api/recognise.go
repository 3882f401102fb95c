package api

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"time"

	"rein/internal/git"
)

// An unrecognised is a Forge on a server that has yet to say what it is.
type unrecognised struct {
	site  site
	mu    sync.Mutex
	found Forge
}

// recognise keeps only a success, so that a server which was down is asked again.
func (u *unrecognised) recognise(ctx context.Context) (Forge, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.found != nil {
		return u.found, nil
	}
	for _, s := range u.site.candidates() {
		ok, err := s.answers(ctx)
		if err != nil {
			return nil, err
		}
		if ok {
			u.found = s.open()
			return u.found, nil
		}
	}
	return nil, noForge(u.site.server.String() + " does not answer as GitHub, GitLab or Gitea does")
}

// candidates lists what the site may be. Only GitLab has groups within groups, and GitHub has no sub-path.
func (s site) candidates() (all []site) {
	parts := strings.Split(s.repository, "/")
	add := func(kind Kind, subPath int) {
		c := s
		c.kind, c.repository = kind, strings.Join(parts[subPath:], "/")
		c.server = s.server.at(s.server.path + "/" + strings.Join(parts[:subPath], "/"))
		all = append(all, c)
	}
	longest := 0
	if s.isGuess {
		longest = len(parts) - 2
	}
	add(Gitea, longest)
	for subPath := range longest + 1 {
		add(GitLab, subPath)
	}
	add(GitHub, 0)
	return all
}

// answers reports whether the server replies to a stranger as its kind does.
func (s site) answers(ctx context.Context) (bool, error) {
	s.token = ""
	c := newClient(s, s.server.apiRoot(s.kind))
	path := "/version"
	if s.kind == GitHub {
		path = "/meta"
	}
	r, err := c.exchange(ctx, http.MethodGet, path, nil)
	if err != nil {
		return false, err
	}
	var said struct{ Version, Message string }
	_ = json.Unmarshal(r.body, &said) // any other reply is not this forge's
	switch s.kind {
	case GitHub:
		return r.header.Get("X-GitHub-Enterprise-Version") != "", nil
	case GitLab:
		return said.Message == "401 Unauthorized", nil
	default:
		isPrivate := r.status == http.StatusForbidden && bytes.Contains(r.body, []byte("Only signed in user"))
		return said.Version != "" || isPrivate, nil
	}
}

func once[T any](ctx context.Context, u *unrecognised, ask func(Forge) (T, error)) (none T, err error) {
	f, err := u.recognise(ctx)
	if err != nil {
		return none, err
	}
	return ask(f)
}

// Kind is empty where the server does not say.
func (u *unrecognised) Kind() Kind {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	kind, _ := once(ctx, u, func(f Forge) (Kind, error) { return f.Kind(), nil })
	return kind
}

func (u *unrecognised) Me(ctx context.Context) (Account, error) {
	return once(ctx, u, func(f Forge) (Account, error) { return f.Me(ctx) })
}

func (u *unrecognised) Account(ctx context.Context, login string) (Account, error) {
	return once(ctx, u, func(f Forge) (Account, error) { return f.Account(ctx, login) })
}

func (u *unrecognised) Open(ctx context.Context) (Listing, error) {
	return once(ctx, u, func(f Forge) (Listing, error) { return f.Open(ctx) })
}

func (u *unrecognised) UpdatedSince(ctx context.Context, since time.Time) (Listing, error) {
	return once(ctx, u, func(f Forge) (Listing, error) { return f.UpdatedSince(ctx, since) })
}

func (u *unrecognised) Pull(ctx context.Context, number int) (Pull, error) {
	return once(ctx, u, func(f Forge) (Pull, error) { return f.Pull(ctx, number) })
}

func (u *unrecognised) Reviews(ctx context.Context, p Pull) ([]Review, error) {
	return once(ctx, u, func(f Forge) ([]Review, error) { return f.Reviews(ctx, p) })
}

func (u *unrecognised) Comments(ctx context.Context, p Pull) ([]Comment, error) {
	return once(ctx, u, func(f Forge) ([]Comment, error) { return f.Comments(ctx, p) })
}

func (u *unrecognised) Status(ctx context.Context, commit git.ID, name string) (Status, error) {
	return once(ctx, u, func(f Forge) (Status, error) { return f.Status(ctx, commit, name) })
}

func (u *unrecognised) Post(ctx context.Context, p Pull, d Draft) error {
	f, err := u.recognise(ctx)
	if err != nil {
		return err
	}
	return f.Post(ctx, p, d)
}

func (u *unrecognised) SetStatus(ctx context.Context, commit git.ID, s Status) error {
	f, err := u.recognise(ctx)
	if err != nil {
		return err
	}
	return f.SetStatus(ctx, commit, s)
}
