package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	requestTimeout = 30 * time.Second
	maxReply       = 32 << 20
	maxAttempts    = 3
	firstBackoff   = 150 * time.Millisecond
	// maxWait is the longest rate limit that is waited out.
	maxWait = 5 * time.Second
)

// A client sends requests to one API. Each address is the root and a path that a driver made: it follows
// no redirect and no link, so nothing in a reply can lead the token elsewhere.
type client struct {
	site
	root string
	http *http.Client
}

func newClient(s site, root string) *client {
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &client{s, root, &http.Client{Timeout: requestTimeout, CheckRedirect: stay}}
}

func (c *client) Kind() Kind { return c.kind }

type reply struct {
	status int
	header http.Header
	body   []byte
	// began is a time on the forge's clock before it read anything for this reply. It is zero if the forge gave no date.
	began time.Time
}

// get reads one JSON value.
func get[T any](ctx context.Context, c *client, path string) (value T, r reply, err error) {
	return ask[T](ctx, c, http.MethodGet, path, nil)
}

func ask[T any](ctx context.Context, c *client, method, path string, body []byte) (value T, r reply, err error) {
	r, err = c.call(ctx, method, path, body)
	if err != nil {
		return value, r, err
	}
	if err := json.Unmarshal(r.body, &value); err != nil {
		return value, r, c.unreachable("sent a reply that is not "+string(c.kind)+"'s: "+err.Error(), nil)
	}
	return value, r, nil
}

func post[T any](ctx context.Context, c *client, path string, value T) error {
	body, err := json.Marshal(value)
	if err == nil {
		_, err = c.call(ctx, http.MethodPost, path, body)
	}
	return err
}

// call is exchange for a request that must succeed.
func (c *client) call(ctx context.Context, method, path string, body []byte) (reply, error) {
	r, err := c.exchange(ctx, method, path, body)
	if err == nil && r.status >= http.StatusMultipleChoices {
		return r, c.rejection(method, path, r)
	}
	return r, err
}

// exchange waits out a short rate limit, and repeats a read that the server failed. A failed write may
// have taken effect, so it is never repeated.
func (c *client) exchange(ctx context.Context, method, path string, body []byte) (reply, error) {
	for attempt := 1; ; attempt++ {
		r, err := c.send(ctx, method, path, body)
		if err != nil {
			return r, err
		}
		wait, isLimited := r.rateLimit()
		isLast := attempt == maxAttempts
		switch {
		case isLimited && (isLast || wait > maxWait):
			return r, c.limited(wait)
		case isLimited:
		case r.status < http.StatusInternalServerError:
			return r, nil
		case isLast || method != http.MethodGet:
			e := c.unreachable(fmt.Sprintf("failed with status %d %s", r.status, r.message()), nil)
			e.Status = r.status
			return r, e
		default:
			wait = firstBackoff * time.Duration(attempt)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return r, c.unreachable("did not answer in time", ctx.Err())
		}
	}
}

func (c *client) send(ctx context.Context, method, path string, body []byte) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.root+path, bytes.NewReader(body))
	if err != nil {
		return reply{}, c.unreachable("cannot be asked: "+err.Error(), nil)
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "rein")
	if c.kind == GitHub {
		request.Header.Set("X-GitHub-Api-Version", "2022-11-28")
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	start := time.Now()
	response, err := c.http.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if err != nil {
		return reply{}, c.unreachable("could not be reached: "+err.Error(), ctx.Err())
	}
	defer func() { _ = response.Body.Close() }()
	r := reply{status: response.StatusCode, header: response.Header}
	if date, err := http.ParseTime(r.header.Get("Date")); err == nil {
		r.began = date.Add(-time.Since(start))
	}
	r.body, err = io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	if err != nil {
		return reply{}, c.unreachable("broke off its reply: "+err.Error(), ctx.Err())
	}
	if len(r.body) > maxReply {
		return reply{}, c.unreachable(fmt.Sprintf("sent a reply of over %d MiB", maxReply>>20), nil)
	}
	return r, nil
}

// rateLimit reports whether the reply is one, and how long it lasts. GitHub may send it as a 403.
func (r reply) rateLimit() (wait time.Duration, ok bool) {
	retryAfter := r.header.Get("Retry-After")
	isSpent := cmp.Or(r.header.Get("X-RateLimit-Remaining"), r.header.Get("RateLimit-Remaining")) == "0"
	saysSo := retryAfter != "" || isSpent || bytes.Contains(r.body, []byte("rate limit"))
	if r.status != http.StatusTooManyRequests && (r.status != http.StatusForbidden || !saysSo) {
		return 0, false
	}
	now := cmp.Or(r.began, time.Now())
	reset := cmp.Or(r.header.Get("X-RateLimit-Reset"), r.header.Get("RateLimit-Reset"))
	wait = time.Minute
	if seconds, err := strconv.ParseInt(retryAfter, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(retryAfter); err == nil {
		wait = date.Sub(now)
	} else if epoch, err := strconv.ParseInt(reset, 10, 64); err == nil && isSpent {
		wait = time.Unix(epoch, 0).Sub(now)
	}
	return min(max(wait, 0), 24*time.Hour), true
}

func escapePath(path string) string { return strings.ReplaceAll(url.PathEscape(path), "%2F", "/") }
