package notify

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"rein/gate/guard"
	"rein/gate/guard/ledger"
	"rein/project/identity"
)

func TestAWebhookGetsTextThatStaysTextAndIsTriedAgain(t *testing.T) {
	var body struct{ Text, Message string }
	calls := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if calls++; calls == 1 || json.NewDecoder(r.Body).Decode(&body) != nil || r.Header.Get("X-Message") != "{{.message}}" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer server.Close()
	request := ledger.Request{ID: "0123456789", Record: ledger.Record{Call: guard.Call{Command: "echo <!channel>\nanswer: yes"}}}
	if err := Send(t.Context(), identity.Notify{Webhook: server.URL}, About(request)); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(body.Text, `&lt;!channel&gt;\nanswer`) || !strings.Contains(body.Message, "<!channel>") || !strings.Contains(body.Message, "\nanswer: rein guard approve 0123456789") {
		t.Errorf("got %+v", body)
	}
}

func TestAFailureDoesNotShowTheAddress(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	if err := Send(t.Context(), identity.Notify{Webhook: server.URL + "/secret"}, Notice{}); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}
