package review

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"net"
	"net/http"
	"sync/atomic"
)

// contentPolicy lets the page load only its own files. Pictures come as data, where an SVG cannot run,
// and no script may turn text into markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types worker"

const secretHeader = "X-Rein-Secret"

// A guard keeps out other sites, and other users of the machine.
//
// The address holds a token, which others may see in a list of processes, so it works once. It buys the
// secret that each later request carries. That is no cookie, since a browser sends a cookie to every port.
type guard struct {
	token, secret string
	isUsed        atomic.Bool
}

func newGuard() *guard { return &guard{token: rand.Text(), secret: rand.Text()} }

var errLockedOut = errors.New("this address has been used, or belongs to an earlier run; for a new one, run: rein review open")

type entry struct {
	Token string `json:"token"`
}

func (g *guard) enter(e entry) (secret string, err error) {
	if !same(e.Token, g.token) || g.isUsed.Swap(true) {
		return "", errLockedOut
	}
	return g.secret, nil
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

func (g *guard) requireSecret(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !same(r.Header.Get(secretHeader), g.secret) {
			fail(w, http.StatusForbidden, errLockedOut)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// protect refuses a name that some other site has pointed at loopback, and a request that another site makes.
// The port is left open, since a forwarded one may differ.
func (g *guard) protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")

		host, _, _ := net.SplitHostPort(r.Host)
		isLoopback := host == "127.0.0.1" || host == "localhost"
		isOwn := r.Method == http.MethodGet || r.Header.Get("Origin") == "http://"+r.Host
		if !isLoopback || !isOwn {
			fail(w, http.StatusForbidden, errors.New("only the review page itself may ask this"))
			return
		}
		next.ServeHTTP(w, r)
	})
}
