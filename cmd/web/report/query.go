package report

import (
	"cmp"
	"strings"
	"time"

	"rein/agent/oversight/usage"
	"rein/gate"
)

// NewQuery chooses the history to report on from a range or branch and a period, any of which may
// be "". Without a range it takes 90 days, and without a name the protected branch.
func NewQuery(g *gate.Gate, name, since, until string, now time.Time) (q Query, err error) {
	q = Query{Name: name, Now: now}
	q.Since, q.Until, err = usage.ParsePeriod(since, until, now)
	if err != nil {
		return q, err
	}
	if strings.Contains(name, "..") {
		q.Target, q.Tip, err = g.Ends(name)
		return q, err
	}
	if q.Since.IsZero() {
		q.Since = cmp.Or(q.Until, now).AddDate(0, 0, -90)
	}
	if name == "" {
		q.Name, q.Tip, err = protectedBranch(g)
	} else {
		q.Tip, err = g.Commit(name)
	}
	return q, err
}

func protectedBranch(g *gate.Gate) (name string, tip gate.ID, err error) {
	if name, tip, err = g.Upstream(); err != nil {
		return "", "", err
	}
	if rules, err := g.RulesAt(tip); rules != nil || err != nil {
		return name, tip, err
	}
	// The remote's branch has no policy until the first push.
	tip, err = g.Commit("HEAD")
	return cmp.Or(strings.TrimPrefix(name, "origin/"), "HEAD"), tip, err
}
