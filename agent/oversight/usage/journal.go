package usage

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"rein/agent/builtin/sessions"
	"rein/agent/client"
)

const zstdMagic = "\x28\xb5\x2f\xfd"

var errFrame = errors.New("it is torn, damaged, or from a newer rein")

// readJournal reads one of rein's own sessions, and goes on after damage.
func readJournal(name string, data []byte, wanted func(dir string) bool, found *tally) {
	damage, from, line := Damage{File: name}, &origin{session: name}, 0
	foreign := false
	visit := func(e sessions.Event) bool {
		if line++; e.Header != nil {
			from = &origin{session: e.Header.ID, dir: e.Header.Dir}
			if foreign = !wanted(from.dir); foreign {
				return false
			}
		}
		if !inRange(e.Usage) {
			damage.add(line, client.ErrCount)
			return true
		}
		r := Response{e.Time, modelName(e.Model), Rein, cmp.Or(e.Task, NoDefinition), e.Usage, e.Usage.Prompt(), from}
		found.add(fmt.Sprint(from.session, " ", line), "", r)
		return true
	}
	for len(data) > 0 {
		whole, err := sessions.Scan(data, visit)
		if foreign {
			return
		}
		if data = data[whole:]; err == nil && len(data) == 0 {
			break
		}
		line++
		damage.add(line, errFrame)
		// Scan has passed a whole frame with a bad line in it, but not a bad frame.
		if size, _ := sessions.Scan(data, func(sessions.Event) bool { return false }); size == 0 && len(data) > 0 {
			next := bytes.Index(data[1:], []byte(zstdMagic))
			if next < 0 {
				break
			}
			data = data[1+next:]
		}
	}
	found.report(damage)
}
