package forge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A Server is a running forge.
type Server struct {
	URL  string
	kind Kind
	dir  string
	env  []string
	http *httptest.Server
	mux  *http.ServeMux

	mu        sync.Mutex
	ahead     time.Duration // of the real clock
	isHurried bool
	lastID    int64
	accounts  []*account
	tokens    map[string]*account
	pulls     []*pull
	statuses  []Status
	requests  []string
	trouble   Trouble
}

// Start serves the bare repository in a folder. It runs git in the given environment.
// The accounts ann, bob, cat, dan and eve exist from the start, with the ids 101 to 105.
func Start(kind Kind, dir string, env []string) (*Server, error) {
	s := &Server{kind: kind, dir: dir, env: env, mux: http.NewServeMux(), tokens: map[string]*account{}}
	switch kind {
	case Gitea:
		gitea{s}.route()
	case GitHub:
		github{s}.route()
	case GitLab:
		gitlab{s}.route()
	default:
		return nil, fmt.Errorf("there is no forge of the kind %q", kind)
	}
	for _, user := range []string{"ann", "bob", "cat", "dan", "eve"} {
		s.Token(user)
	}
	s.http = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.http.URL
	return s, nil
}

// Close stops the server.
func (s *Server) Close() { s.http.Close() }

// Settings returns the section of a user's settings that points at the server.
func (s *Server) Settings() string {
	return fmt.Sprintf("[forge]\nkind = %q\nurl = %q\nrepository = %q\n", s.kind, s.URL, Repository)
}

// Trouble is a way for the server to misbehave. The zero value is none.
type Trouble struct {
	IsDown bool          // it drops the connection
	Status int           // it answers with this status
	Limit  time.Duration // it says that its rate limit ends after this long
	// Then, if set, runs once the request has been carried out, and no answer is sent.
	Then func()
	// Count is how many requests meet the trouble; all do if it is 0. Only those whose method and path hold Match are counted.
	Count int
	Match string
}

func (t Trouble) isNone() bool { return !t.IsDown && t.Status == 0 && t.Limit == 0 && t.Then == nil }

// Misbehave replaces the server's trouble.
func (s *Server) Misbehave(t Trouble) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trouble = t
}

// Requests returns the method and address of each request since it was last called.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	line := r.Method + " " + r.URL.RequestURI()
	s.requests = append(s.requests, line)
	err := s.noticePushes()
	w.Header().Set("Date", s.now().Format(http.TimeFormat))
	c := &call{w: w, Request: r, server: s}
	t := s.trouble
	switch {
	case err != nil:
		c.fail(http.StatusInternalServerError, err.Error())
	case t.isNone() || !strings.Contains(line, t.Match):
		s.mux.ServeHTTP(w, r)
	default:
		s.trouble.Count--
		if s.trouble.Count == 0 {
			s.trouble = Trouble{}
		}
		c.suffer(t)
	}
}

func (c *call) suffer(t Trouble) {
	seconds := int64(t.Limit / time.Second)
	switch {
	case t.Then != nil:
		c.server.mux.ServeHTTP(httptest.NewRecorder(), c.Request)
		t.Then()
		panic(http.ErrAbortHandler)
	case t.IsDown:
		panic(http.ErrAbortHandler)
	case t.Status != 0:
		c.fail(t.Status, http.StatusText(t.Status))
	case c.server.kind == GitHub:
		c.w.Header().Set("X-RateLimit-Remaining", "0")
		c.w.Header().Set("X-RateLimit-Reset", fmt.Sprint(c.server.now().Unix()+seconds))
		c.fail(http.StatusForbidden, "API rate limit exceeded")
	default:
		c.w.Header().Set("Retry-After", fmt.Sprint(seconds))
		http.Error(c.w, "Retry later", http.StatusTooManyRequests)
	}
}

// A call is one request, with the account that made it and the pull request that its path names.
type call struct {
	*http.Request
	w      http.ResponseWriter
	server *Server
	user   *account
	pull   *pull
}

// handle adds a route. The repository is public, so only a write and /user need a token.
func (s *Server) handle(pattern string, answer func(*call)) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		token, hasToken := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		c := &call{w: w, Request: r, server: s, user: s.tokens[token]}
		if number, _ := strconv.Atoi(r.PathValue("pull")); number >= 1 && number <= len(s.pulls) {
			c.pull = s.pulls[number-1]
		}
		needsToken := hasToken || r.Method != http.MethodGet || strings.HasSuffix(pattern, "/user")
		switch {
		case needsToken && c.user == nil:
			c.fail(http.StatusUnauthorized, "401 Unauthorized")
		case r.PathValue("pull") != "" && c.pull == nil:
			c.notFound()
		default:
			answer(c)
		}
	})
}

func send[T any](c *call, status int, value T) {
	c.w.Header().Set("Content-Type", "application/json")
	c.w.WriteHeader(status)
	_ = json.NewEncoder(c.w).Encode(value)
}

func reply[T any](c *call, value T) { send(c, http.StatusOK, value) }

func (c *call) created() { send(c, http.StatusCreated, struct{}{}) }

func (c *call) fail(status int, message string) {
	send(c, status, struct {
		Message string `json:"message"`
	}{message})
}

func (c *call) notFound() { c.fail(http.StatusNotFound, "Not Found") }

// read decodes the request's body, or refuses the request.
func read[T any](c *call) (value T, ok bool) {
	err := json.NewDecoder(c.Body).Decode(&value)
	if err != nil {
		c.fail(http.StatusBadRequest, err.Error())
	}
	return value, err == nil
}

// commit returns the one that the path names, or refuses the request.
func (c *call) commit() (string, bool) {
	commit, err := c.server.resolve(c.PathValue("commit"))
	if err != nil {
		c.notFound()
	}
	return commit, err == nil
}

// page cuts out the page that was asked for, and sets the forge's headers for it.
func page[T any](c *call, all []T) []T {
	query, sizeName, most := c.URL.Query(), "per_page", 100
	if c.server.kind == Gitea {
		sizeName, most = "limit", 50
	}
	number, _ := strconv.Atoi(query.Get("page"))
	size, _ := strconv.Atoi(query.Get(sizeName))
	number, size = max(number, 1), min(cmp.Or(max(size, 0), 30), most)
	start, end := min((number-1)*size, len(all)), min(number*size, len(all))
	switch {
	case c.server.kind == Gitea:
		c.w.Header().Set("X-Total-Count", fmt.Sprint(len(all)))
	case end == len(all):
	case c.server.kind == GitLab:
		c.w.Header().Set("X-Next-Page", fmt.Sprint(number+1))
	default:
		query.Set("page", fmt.Sprint(number+1))
		c.w.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, c.server.URL, c.URL.Path, query.Encode()))
	}
	return append([]T{}, all[start:end]...)
}

func each[T, U any](items []T, form func(T) U) []U {
	forms := make([]U, len(items))
	for i, item := range items {
		forms[i] = form(item)
	}
	return forms
}

// These routes are alike on GitHub and Gitea.

func showMe(c *call) { reply(c, c.user) }

func showAccount(c *call) {
	for _, a := range c.server.accounts {
		if strings.EqualFold(a.Login, c.PathValue("login")) {
			reply(c, a)
			return
		}
	}
	c.notFound()
}

func takeStatus(c *call) {
	commit, ok := c.commit()
	if !ok {
		return
	}
	status, ok := read[struct{ Context, State, Description string }](c)
	switch {
	case !ok:
	case c.server.kind == GitHub && len([]rune(status.Description)) > 140:
		c.fail(http.StatusUnprocessableEntity, "description is too long (maximum is 140 characters)")
	default:
		c.server.setStatus(commit, Status{Name: status.Context, State: status.State, Description: status.Description})
		c.created()
	}
}
