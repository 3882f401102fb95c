// Package review serves the page on which a person reads a change, comments on it and signs a verdict.
//
// The page's source is in assets, as it is served. assets/types.d.ts describes the JSON between the two.
package review

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"rein/gate"
	"rein/internal/git"
	"rein/project"
	"rein/project/comments"
)

// Options say what a page starts with.
type Options struct {
	// Name is the change, as Gate.Select or pulls.NameIn takes it. Without one the page follows Gate.Default, to which All goes.
	Name string
	All  bool
	// Wait makes the person's verdict on that change end the page.
	Wait bool
}

// A Server serves one person's page.
type Server struct {
	// The repository stays open, since trees that were made for the page last only as long as it does.
	repo     *git.Repo
	options  Options
	listener net.Listener
	guard    *guard
	tabs     *tabs
	began    beginning
	finished chan Outcome
	// writing lets one request at a time add records.
	writing sync.Mutex

	mu sync.Mutex
	// versions are the changes that the page has been shown. It can sign no other.
	versions map[string]version
	// first is the view that was prepared while the browser started, until the page takes it.
	first func() (view, error)
}

// Listen opens a port on loopback for a page that starts with the change, which the options select.
// If the change is empty, the page starts with the queue.
func Listen(repo *git.Repo, c gate.Change, options Options) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{
		repo: repo, options: options, listener: listener,
		guard: newGuard(), tabs: newTabs(), finished: make(chan Outcome, 1), versions: map[string]version{},
	}
	// An agent that starts the page in the background is its parent only for now, so it is recognised at once.
	s.project().User.Agent()
	if options.Wait {
		s.began, err = s.begin(c)
		if err != nil {
			return nil, errors.Join(err, listener.Close())
		}
	}
	v := s.remember("", c)
	first := sync.OnceValues(func() (view, error) { return s.viewOf(v, "") })
	s.first = first
	go func() { _, _ = first() }()
	return s, nil
}

// URL is the page's address. It lets one browser in, once.
func (s *Server) URL() string {
	return "http://" + s.listener.Addr().String() + "/#token=" + s.guard.token
}

// Serve answers the page until ctx ends, the page has been closed for a while or, with Wait, the person has finished.
func (s *Server) Serve(ctx context.Context) (Outcome, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	server := &http.Server{
		Handler: s.guard.protect(s.routes()), ReadHeaderTimeout: 10 * time.Second,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	var watching sync.WaitGroup
	if s.options.Wait {
		watching.Go(func() { s.watchTerminal(ctx) })
	}
	outcome := Outcome{Verdict: NoVerdict, Comments: []comments.Thread{}}
	var err error
	isInterrupted := false
	select {
	case outcome = <-s.finished:
	case err = <-failed:
	case <-s.tabs.closed:
	case <-ctx.Done():
		isInterrupted = true // and so, by the same Ctrl-C, is git
	}
	s.tabs.tell(outcome.Verdict)
	stop()
	watching.Wait()
	// The answer to the last request is still on its way.
	grace, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = server.Shutdown(grace)
	if err != nil || isInterrupted || !s.options.Wait {
		return outcome, err
	}
	return s.complete(outcome)
}

func (s *Server) routes() http.Handler {
	api := http.NewServeMux()
	api.Handle("/api/view", answer(s.view))
	api.Handle("/api/news", answer(s.news))
	api.Handle("/api/texts", answer(s.texts))
	api.Handle("/api/find", answer(s.find))
	api.Handle("/api/mark", answer(s.mark))
	api.Handle("/api/comment", answer(s.comment))
	api.Handle("/api/draft", answer(s.draft))
	api.Handle("/api/sign", answer(s.sign))
	api.Handle("/api/finish", answer(s.finish))
	api.Handle("/api/queue", answer(s.queue))
	api.Handle("/api/stay", s.tabs)

	mux := http.NewServeMux()
	mux.Handle("POST /api/enter", answer(s.guard.enter))
	mux.Handle("POST /api/", s.guard.requireSecret(api))
	mux.HandleFunc("GET /", serveAsset)
	return mux
}

// project reads the records afresh. Each goroutine needs its own.
func (s *Server) project() *project.Project { return project.Of(s.repo) }

// nothing is a request or an answer with no fields.
type nothing struct{}

// maxRequest is far above the largest request, which lists the hunks of some files.
const maxRequest = 16 << 20

// answer makes a handler of a function from one JSON value to another.
func answer[In, Out any](f func(In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in In
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(&in); err != nil {
			fail(w, http.StatusBadRequest, err)
			return
		}
		out, err := f(in)
		if err != nil {
			fail(w, http.StatusUnprocessableEntity, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(out)
	}
}

func fail(w http.ResponseWriter, status int, err error) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(problemOf(err))
}

func problemOf(err error) *gate.Problem {
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok {
		return &refusal.Problem
	}
	if problem, ok := errors.AsType[*gate.Problem](err); ok {
		return problem
	}
	return &gate.Problem{Code: "failed", Summary: err.Error()}
}
