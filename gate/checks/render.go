package checks

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"rein/gate"
)

// PortTaken means that the page could come from some other server.
const PortTaken gate.Code = "port-taken"

const (
	serverStart = 2 * time.Minute
	maxPage     = 16 << 20
)

// render starts the server, fetches its page and stops it. It passes on a 2xx
// answer with a body, which holds the expected text if the policy gives one.
func (s *session) render(ctx context.Context, dir string, env []string, r *Result) error {
	port, err := freePort()
	if err != nil {
		return err
	}
	fill := strings.NewReplacer("{port}", port)
	page, err := url.Parse(fill.Replace(r.URL))
	if err != nil {
		return err
	}
	address := net.JoinHostPort(page.Hostname(), cmp.Or(page.Port(), "80"))
	if conn, err := net.DialTimeout("tcp", address, time.Second); err == nil {
		r.refuse(CannotVerify, PortTaken, "something listens on "+address+" already, so its page would prove nothing", "stop it, or use {port} in the URL, then")
		return conn.Close()
	}
	var fault error
	e, err := s.shell(ctx, dir, append(env, "PORT="+port, "BROWSER=none"), fill.Replace(r.Run), func(running context.Context) {
		starting, cancel := context.WithTimeout(running, serverStart)
		defer cancel()
		fault = awaitPage(starting, page, r.need.Expect)
	})
	if err != nil {
		return err
	}
	r.Millis, r.Log, r.digest = e.took.Milliseconds(), e.log, e.digest
	switch {
	case fault == nil:
		r.Outcome = Pass
		return nil
	case e.MissingTool != "":
		r.lacks(e.MissingTool, s.installer(r.Job, e.MissingTool))
	case e.status >= 0 && errors.Is(fault, errNoAnswer):
		r.refuse(Fail, gate.ChecksFailed, fmt.Sprintf("%s failed: the server exited with %d before it served a page", r.Name(), e.status), "mend it, then")
	default:
		r.refuse(Fail, gate.ChecksFailed, fmt.Sprintf("%s failed: %s %v", r.Name(), page, fault), "mend it, then")
	}
	r.Excerpt = e.Excerpt
	return nil
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, errors.Join(err, listener.Close())
}

var errNoAnswer = errors.New("never answered")

// awaitPage retries while the server is starting, and takes its first real answer.
func awaitPage(ctx context.Context, page *url.URL, expect string) error {
	client := http.Client{
		Transport: &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(r *http.Request, via []*http.Request) error {
			if r.URL.Host != page.Host || len(via) > 10 {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
	fault := errNoAnswer
	for {
		status, body, err := fetch(ctx, &client, page)
		switch {
		case err != nil:
		case status == http.StatusServiceUnavailable:
			fault = fmt.Errorf("answered with status %d", status)
		case status/100 != 2:
			return fmt.Errorf("answered with status %d", status)
		case len(bytes.TrimSpace(body)) == 0:
			return errors.New("is empty")
		case !bytes.Contains(body, []byte(expect)):
			return fmt.Errorf("does not hold %q", expect)
		default:
			return loadScripts(ctx, &client, page, string(body))
		}
		select {
		case <-ctx.Done():
			return fault
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// loadScripts fetches the page's own scripts. An app's page is an empty shell that
// is served even where its entry script is gone, or does not compile.
func loadScripts(ctx context.Context, client *http.Client, page *url.URL, body string) error {
	tags := strings.Split(body, "<script")
	for _, tag := range tags[1:min(len(tags), 50)] {
		tag, _, _ = strings.Cut(tag, ">")
		_, value, _ := strings.Cut(strings.Join(strings.Fields("x"+tag), " "), " src=")
		source, _, _ := strings.Cut(value, " ")
		script, err := page.Parse(html.UnescapeString(strings.Trim(source, `"'`)))
		if source == "" || err != nil || script.Host != page.Host {
			continue
		}
		status, code, err := fetch(ctx, client, script)
		// A server that answers every unknown path with the page has not found the script.
		if err != nil || status/100 != 2 || bytes.HasPrefix(bytes.TrimSpace(code), []byte("<")) {
			return fmt.Errorf("cannot load its script %s", script.Path)
		}
	}
	return nil
}

func fetch(ctx context.Context, client *http.Client, page *url.URL) (status int, body []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, page.String(), nil)
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Accept", "text/html,*/*")
	response, err := client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxPage))
	return response.StatusCode, body, err
}
