// Package notify tells a person elsewhere that a tool call waits for them.
package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"time"

	"rein/gate/guard/ledger"
	"rein/internal/process"
	"rein/internal/text"
	"rein/project/identity"
)

const (
	attempts   = 3
	maxMessage = 3000 // ntfy turns a longer message into a file
)

// A Notice is what a command reads on its standard input.
type Notice struct {
	Message string `json:"message"`
	// Request is nil for a test.
	Request *ledger.Request `json:"request,omitempty"`
}

// About words a request. Its call is as the ledger keeps it, without secrets.
func About(r ledger.Request) Notice {
	host, _ := os.Hostname()
	lines := []string{fmt.Sprintf("%s on %s waits for you: %s (%s)", r.Agent, host, text.Cut(r.Verdict.Summary, 300), r.Verdict.Rule),
		"call: " + r.Call.Gist(500), "folder: " + r.Call.Dir}
	if len(r.Verdict.Files) > 0 {
		lines = append(lines, "files: "+text.Some(r.Verdict.Files, 5))
	}
	for _, step := range r.Verdict.Steps {
		lines = append(lines, "step: "+step)
	}
	for i := range lines {
		lines[i] = text.Safe(lines[i])
	}
	return Notice{text.Cut(strings.Join(lines, "\n"), maxMessage) + fmt.Sprintf("\nanswer: rein guard approve %s, or: rein guard deny %[1]s", r.ID), &r}
}

// Send gives a notice to each notifier that the user has.
func Send(ctx context.Context, to identity.Notify, n Notice) error {
	posted := make(chan error, 1)
	go func() { posted <- post(ctx, to.Webhook, n.Message) }()
	return errors.Join(run(ctx, to.Command, n), <-posted)
}

// run starts the command outside the agent's session, so that it can pass a person's answer on.
func run(ctx context.Context, command string, n Notice) error {
	if command == "" {
		return nil
	}
	input, err := json.Marshal(n)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, ledger.ApprovalLife)
	defer cancel()
	var said []byte
	cmd := exec.CommandContext(ctx, "sh", "-c", command)
	cmd.Dir, _ = identity.Dir()
	cmd.Env, cmd.Stdin = append(identity.OutsideSession(os.Environ()), "REIN_MESSAGE="+n.Message), bytes.NewReader(input)
	if n.Request != nil {
		cmd.Env = append(cmd.Env, "REIN_REQUEST="+n.Request.ID)
	}
	cmd.Stderr = process.Listener(func(p []byte) { said = append(said[max(0, len(said)-300):], p...) })
	if err := process.Run(cmd, nil); err != nil {
		return fmt.Errorf("notify.command: %w: %s", err, text.Cut(strings.TrimSpace(string(said)), 300))
	}
	return nil
}

// post sends one body that suits both services. Slack shows "text", in which &, < and >
// would be markup. The headers have ntfy show "message".
func post(ctx context.Context, address, message string) error {
	if address == "" {
		return nil
	}
	body, err := json.Marshal(struct {
		Text     string `json:"text"`
		Markdown bool   `json:"mrkdwn"`
		Message  string `json:"message"`
	}{strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(message), false, message})
	if err != nil {
		return err
	}
	client := http.Client{Timeout: 20 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	for attempt := 1; ; attempt++ {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
		if err != nil || request.URL.Host == "" {
			return errors.New("notify.webhook must be a URL that starts with https://")
		}
		request.Header = http.Header{"Content-Type": {"application/json"}, "X-Template": {"yes"}, "X-Message": {"{{.message}}"}, "X-Title": {"rein"}}
		response, err := client.Do(request)
		passing := true
		if err == nil {
			if _ = response.Body.Close(); response.StatusCode/100 == 2 {
				return nil
			}
			err, passing = errors.New(response.Status), response.StatusCode >= 500 || response.StatusCode == http.StatusTooManyRequests
		} else if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err // the address is a secret
		}
		if !passing || attempt == attempts || ctx.Err() != nil {
			return fmt.Errorf("notify.webhook: %w", err)
		}
		time.Sleep(time.Duration(attempt) * time.Second)
	}
}
