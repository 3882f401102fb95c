package trail

import (
	"crypto/rand"
	"path"
	"slices"
	"strings"
	"time"

	"rein/internal/text"
	"rein/notes"
	"rein/trail/files"
)

// The stages that a day's work passes through.
const (
	inInbox = iota
	inDaily
	inWeekly
)

// dayOf returns a time's own date as midnight UTC, where all days are equally long.
func dayOf(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}

func stageOf(day, now time.Time) int {
	switch today := dayOf(now); {
	case !day.Before(today):
		return inInbox
	case !day.Before(today.AddDate(0, 0, -7)):
		return inDaily
	default:
		return inWeekly
	}
}

// A Move is a file whose text has rolled into another.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// rolling holds the files on their way, each named FOLDER_FILE_TOKEN_NAME: where
// it goes, the marker that it gets there, and what it was called. So whoever comes
// after a killed process can tell whether the text has arrived.
const rolling = files.State + "/rolling"

// rotate rolls old files over. The caller holds the lock.
func rotate(dir files.Dir, now time.Time) ([]Move, error) {
	if err := deliver(dir); err != nil {
		return nil, err
	}
	moves, err := pickUp(dir, now)
	if err != nil || len(moves) == 0 {
		return nil, err
	}
	return moves, deliver(dir)
}

func pickUp(dir files.Dir, now time.Time) (moves []Move, err error) {
	for stage, folder := range []string{inInbox: "inbox", inDaily: "daily"} {
		names, err := dir.List(folder, "")
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			from := folder + "/" + name
			day, ok := dayOfNote(dir, from, now)
			if !ok || stageOf(day, now) <= stage {
				continue
			}
			// What cannot be read, or is no text, stays where it is.
			if content, err := dir.ReadText(from); err != nil || strings.Contains(content, "\x00") {
				continue
			}
			to := homesOf(notes.Work, day)[stageOf(day, now)]
			label := strings.Join([]string{path.Dir(to), path.Base(to), rand.Text(), text.Cut(name, 180)}, "_")
			if err := dir.Move(from, rolling+"/"+label); err != nil {
				return nil, err
			}
			moves = append(moves, Move{from, to})
		}
	}
	return moves, nil
}

// dayOfNote returns the date that starts a note's name, or else that of its last change.
func dayOfNote(dir files.Dir, file string, now time.Time) (day time.Time, isNote bool) {
	if !slices.Contains([]string{".md", ".markdown", ".txt"}, strings.ToLower(path.Ext(file))) {
		return day, false
	}
	info, err := dir.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return day, false
	}
	name := info.Name()
	if day, err = time.Parse(time.DateOnly, name[:min(len(name), len(time.DateOnly))]); err != nil {
		day = dayOf(info.ModTime().In(now.Location()))
	}
	return day, true
}

func deliver(dir files.Dir) error {
	labels, err := dir.List(rolling, "")
	if err != nil {
		return err
	}
	var parcels [][]string
	for _, label := range labels {
		if parts := strings.SplitN(label, "_", 4); len(parts) == 4 && (parts[0] == "daily" || parts[0] == "weekly") {
			parcels = append(parcels, parts)
		}
	}
	slices.SortFunc(parcels, func(a, b []string) int { return strings.Compare(a[3], b[3]) })
	ps := pages{dir, map[string]*page{}}
	for _, parts := range parcels {
		content, err := dir.ReadText(rolling + "/" + strings.Join(parts, "_"))
		if err != nil {
			return err
		}
		p, err := ps.open(parts[0] + "/" + parts[1])
		if err != nil {
			return err
		}
		if !strings.HasPrefix(content, markerStart) {
			content = "## " + inert(parts[3]) + "\n" + content
		}
		p.add("moved "+parts[2], content)
	}
	if err := ps.save(); err != nil {
		return err
	}
	for _, parts := range parcels {
		if err := dir.Remove(rolling + "/" + strings.Join(parts, "_")); err != nil {
			return err
		}
	}
	return nil
}
