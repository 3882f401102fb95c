package main

import (
	"testing"
	"time"
)

func TestARowIsJudgedByTimeAndMemory(t *testing.T) {
	waiting := row{target: 2, slack: 50 * time.Millisecond, maxMemory: 100e6}
	for _, c := range []struct {
		row        row
		rein, peer time.Duration
		peak       int64
		want       string
	}{
		{waiting, 70, 10, 100e6, "yes"},
		{waiting, 71, 10, 20e6, "**no**"},
		{waiting, 20, 10, 101e6, "**no, by memory**"},
		{row{target: 0.5}, 6, 10, 0, "**no**"},
		{row{slack: time.Second}, 999, 1, 500e6, "yes"},
		{row{memory: true}, 999, 1, 500e6, ""},
	} {
		if got := judge(c.row, c.rein*time.Millisecond, c.peer*time.Millisecond, c.peak); got != c.want {
			t.Errorf("%d ms against %d ms, at %d bytes, for the goal %q: got %q, want %q", c.rein, c.peer, c.peak, goal(c.row), got, c.want)
		}
	}
}
