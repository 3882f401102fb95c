package llm

import (
	"cmp"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unicode"

	"rein/internal/redact"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxErrorBody = 64 << 10
	maxQuote     = 600 // characters
)

// A failure is what went wrong with one attempt.
type failure struct {
	fault     Fault
	summary   string // in rein's words
	detail    string // in another's, so it must pass through quote
	transient bool
	wait      time.Duration // as the server asked
	status    int
	body      string // in lower case, and never shown
}

func (f *failure) says(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(f.body, p) })
}

func (f *failure) String() string {
	if f.detail == "" {
		return f.summary
	}
	return f.summary + " (" + f.detail + ")"
}

// A complaint is the JSON of an error that followed a status of 200.
type complaint string

func (c complaint) Error() string { return string(c) }

// broken explains an error in sending the request or in reading the reply.
func (x *exchange) broken(err error) *failure {
	if c, ok := errors.AsType[complaint](err); ok {
		_, status := readComplaint([]byte(c))
		return x.refusal(status, nil, []byte(c))
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err // without the URL
	}
	f := &failure{fault: Unreachable, summary: "cannot reach " + x.to.Host, detail: err.Error()}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	dns, _ := errors.AsType[*net.DNSError](err)
	switch {
	case errors.Is(err, errTooLarge):
		f.fault, f.summary = Rejected, "the reply from "+x.to.Host+" is too large"
	case x.trace.Status != 0:
		f.transient, f.summary = true, "no whole reply came from "+x.to.Host
	case errors.Is(err, syscall.ECONNREFUSED) && isLoopback(x.to):
		f.summary, f.detail = "nothing answers at "+x.to.Host+": is the model's server running?", ""
	case untrusted, errors.Is(err, http.ErrSchemeMismatch), dns != nil && dns.IsNotFound:
	default:
		f.transient = true
	}
	return f
}

// refusal explains an error that the server reported.
func (x *exchange) refusal(status int, header http.Header, body []byte) *failure {
	text, _ := readComplaint(body)
	f := &failure{fault: Rejected, detail: strings.TrimSuffix(fmt.Sprintf("%d: %s", status, text), ": "), wait: retryAfter(header)}
	if status/100 != 3 {
		f.status, f.body = status, strings.ToLower(string(body))
	}
	host, variable, says := x.to.Host, x.provider.Defaults().KeyVariable, f.says
	switch {
	case status/100 == 3:
		f.summary, f.detail = x.address()+" redirects, which rein does not follow: set the base URL to the new address", header.Get("Location")
	case status == http.StatusPaymentRequired,
		says("insufficient_quota", "insufficient balance", "credit balance is too low", "enforced_spend_limit_reached", "specified api usage limits"):
		f.fault, f.summary = NoBalance, "the account at "+host+" has no balance left, or has reached its spending limit: add credit or raise the limit"
	case x.key == "" && (status == http.StatusUnauthorized || status == http.StatusForbidden):
		f.fault, f.summary = BadKey, host+" needs an API key, and none was sent: set "+variable
	case status == http.StatusUnauthorized, says("api key not valid", "pass a valid api key"):
		f.fault, f.summary = BadKey, host+" refused the API key: check "+variable+", or the stored key"
	case status == http.StatusTooManyRequests:
		f.fault, f.transient, f.summary = RateLimited, true, host+" is limiting the rate of requests"
	case status == http.StatusRequestEntityTooLarge,
		says("maximum context length", "context_length_exceeded", "prompt is too long", "exceed context limit"),
		says("exceeds the available context size", "exceeds the context window"),
		says("exceeds the maximum number of tokens", "longer than the context length", "exceeds the context length"):
		f.fault, f.summary = Overflow, "the conversation does not fit the model's window"
	case status == http.StatusNotFound:
		f.summary = x.address() + " has no such model or path: check the model's name and the base URL"
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status >= 500 && status != http.StatusNotImplemented:
		f.fault, f.transient, f.summary = Unreachable, true, host+" failed to answer"
	default:
		f.summary = host + " refused the request"
	}
	if header.Get("X-Should-Retry") == "false" {
		f.transient = false
	}
	return f
}

// readComplaint returns an error's text, and the status that it stands for.
func readComplaint(body []byte) (text string, status int) {
	var c struct {
		Error   jsontext.Value `json:"error"`
		Message string         `json:"message"`
		Type    string         `json:"type"`
		Code    jsontext.Value `json:"code"`
	}
	text, status = string(body), http.StatusInternalServerError
	var list []jsontext.Value // Gemini sends a list of one
	if decode(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	for range 2 { // the fields are at the top, or under "error"
		c.Error = nil
		if decode(body, &text) == nil || decode(body, &c) != nil {
			break
		}
		text, body = cmp.Or(c.Message, text), c.Error
		if !present(body) {
			break
		}
	}
	code := strings.Trim(string(c.Code), `"`)
	switch number, _ := strconv.Atoi(code); {
	case number >= 400 && number < 600:
		return text, number
	case code == "rate_limit_exceeded", code == "too_many_requests":
		return text, http.StatusTooManyRequests
	case strings.HasPrefix(code, "invalid_"), strings.HasPrefix(code, "unsupported_"), strings.Contains(code, "policy"):
		status = http.StatusBadRequest
	}
	switch c.Type {
	case "invalid_request_error", "permission_error", "not_found_error":
		status = http.StatusBadRequest
	case "authentication_error":
		status = http.StatusUnauthorized
	case "billing_error":
		status = http.StatusPaymentRequired
	case "rate_limit_error":
		status = http.StatusTooManyRequests
	}
	return text, status
}

func retryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if wait, err := time.ParseDuration(text + "s"); err == nil {
		return wait
	}
	if at, err := http.ParseTime(text); err == nil {
		return time.Until(at)
	}
	return 0
}

// address is the endpoint without its password or query.
func (x *exchange) address() string { return x.to.Scheme + "://" + x.to.Host + x.to.EscapedPath() }

// quote makes outside text fit to show and store: one short line with no secret and no control character.
func (x *exchange) quote(text string) string {
	secrets := []string{x.key, x.to.RawQuery}
	if user := x.to.User; user != nil {
		password, _ := user.Password()
		secrets = append(secrets, user.String(), password, base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	text = redact.Text(text, secrets)
	line := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " "))
	if len(line) > maxQuote {
		return string(line[:maxQuote]) + "…"
	}
	return string(line)
}
