package done

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/agent/delegate/ship"
	"rein/internal/state"
)

// A journal is the Work, stored from the first removal to the last step. It lets a
// rerun find what has lost its branch or its plan; all is proved again.

func journalDir(stateDir string) string { return filepath.Join(stateDir, "done") }

// unfinished returns the work of that name which a call began to close, or nil.
func unfinished(stateDir, name string) (*Work, error) {
	entries, _ := os.ReadDir(journalDir(stateDir))
	for _, e := range entries {
		if !strings.HasSuffix(e.Name(), ".json") {
			continue
		}
		w := &Work{stateDir: stateDir, resumed: true}
		file := filepath.Join(journalDir(stateDir), e.Name())
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(data, w); err != nil || slices.Contains(w.Parts, nil) {
			return nil, Error(file + " is damaged; delete it, and repeat this")
		}
		if w.Archive != nil && !exists(w.Archive.current()) {
			w.Archive = nil
		}
		if w.Name == name || w.Asked == name {
			return w, nil
		}
	}
	return nil, nil
}

func (w *Work) saveJournal() error {
	w.journal = filepath.Join(journalDir(w.stateDir), fmt.Sprintf("%.12x.json", sha256.Sum256([]byte(w.Name))))
	return state.WriteJSON(w.journal, w, 0o600)
}

// keepTips carries over where the branches were before they were removed.
func (w *Work) keepTips(earlier []*Part) {
	for _, part := range w.Parts {
		for _, old := range earlier {
			if old.Top == part.Top && old.Branch == part.Branch {
				part.Tip, part.Base = old.Tip, old.Base
			}
		}
	}
}

// hold keeps other closings and the run's own process out until release.
func (w *Work) hold(dryRun bool) (release func(), err error) {
	unlock, free := func() {}, func() {}
	if !dryRun {
		if unlock, err = state.Lock(filepath.Join(journalDir(w.stateDir), "lock"), 0o600); err != nil {
			return nil, err
		}
	}
	if !w.Delegated {
		return unlock, nil
	}
	if dryRun {
		w.live = w.store().IsLive()
	} else if held, err := w.store().Hold(); err == nil {
		free = held
	} else if _, w.live = errors.AsType[ship.Error](err); !w.live {
		unlock()
		return nil, err
	}
	release = func() { free(); unlock() }
	run, err := w.store().Load()
	if errors.Is(err, ship.ErrNoRun) && w.resumed {
		return release, nil
	} else if err != nil {
		release()
		return nil, err
	}
	earlier := w.Parts
	if w.take(run); w.resumed {
		w.keepTips(earlier)
	}
	return release, nil
}
