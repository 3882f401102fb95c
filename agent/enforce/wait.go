package enforce

import (
	"time"

	"rein/gate"
	"rein/gate/guard/ledger"
	"rein/internal/process"
	"rein/project/identity"
)

// hookPatience is how long a call can wait in a client's hook, which is ended after 60 seconds.
const hookPatience = 50 * time.Second

// floodLimit is how many open requests of the last minutes silence the notifier.
const floodLimit = 20

// settle logs a case. If that files a request, it has the user's notifier told, and waits
// for as long as they have set. No answer is a no.
func (s Session) settle(c ledger.Case) (ledger.Outcome, bool, error) {
	settings, _ := identity.ReadSettings()
	to := settings.Notify
	c.CanAsk = s.CanAsk && (!to.IsSet() || !to.Always && !s.Unattended)
	l, err := Ledger()
	if err != nil {
		return ledger.Outcome{}, c.CanAsk, err
	}
	o, err := l.Settle(c, time.Now())
	if o.New && to.IsSet() && !isFlooded(l) {
		_ = process.Detach("guard", "notify", o.Request)
	}
	if o.Request == "" || c.Verdict.Action != gate.Ask {
		return o, c.CanAsk, err
	}
	for deadline := time.Now().Add(min(time.Duration(to.Wait), s.Patience)); time.Now().Before(deadline); {
		select {
		case <-s.Interrupted:
			return o, c.CanAsk, err
		case <-time.After(50 * time.Millisecond):
		}
		if r, err := l.Request(o.Request, time.Now()); err != nil || r.State != ledger.Requested {
			o, err = l.Settle(c, time.Now())
			return o, c.CanAsk, err
		}
	}
	return o, c.CanAsk, err
}

func isFlooded(l ledger.Ledger) bool {
	pending, _ := l.Pending(time.Now())
	return len(pending) > floodLimit && time.Until(pending[len(pending)-1-floodLimit].Expires) > ledger.RequestLife-10*time.Minute
}
