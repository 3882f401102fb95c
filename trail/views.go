package trail

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"rein/internal/text"
	"rein/notes"
	"rein/trail/files"
)

// A page is a view's file. Pages only grow, and each piece that rein adds stands
// under a marker line, so that adding it again changes nothing.
type page struct {
	text    strings.Builder
	markers map[string]bool
	grown   bool
}

const markerStart, markerEnd = "<!-- rein:", " -->"

// pages are the views' files that one update has read.
type pages struct {
	dir    files.Dir
	byName map[string]*page
}

func (ps pages) open(name string) (*page, error) {
	if p := ps.byName[name]; p != nil {
		return p, nil
	}
	content, err := ps.dir.ReadText(name)
	if err != nil {
		return nil, err
	}
	p := &page{markers: map[string]bool{}}
	p.text.WriteString(content)
	for line := range strings.Lines(content) {
		if id, ok := strings.CutPrefix(line, markerStart); ok {
			p.markers[strings.TrimSuffix(strings.TrimSpace(id), markerEnd)] = true
		}
	}
	ps.byName[name] = p
	return p, nil
}

func (p *page) add(id, piece string) {
	if p.markers[id] {
		return
	}
	if p.text.Len() > 0 {
		if !strings.HasSuffix(p.text.String(), "\n") {
			p.text.WriteString("\n")
		}
		p.text.WriteString("\n")
	}
	p.text.WriteString(markerStart + id + markerEnd + "\n" + piece)
	p.markers[id], p.grown = true, true
}

func (ps pages) save() error {
	for name, p := range ps.byName {
		if !p.grown {
			continue
		}
		if err := ps.dir.Write(name, []byte(p.text.String())); err != nil {
			return err
		}
	}
	return nil
}

// show adds each entry to its view, unless some view has it.
func show(dir files.Dir, entries []*notes.Entry, now time.Time) error {
	ps := pages{dir, map[string]*page{}}
	for _, e := range entries {
		when := e.Time.In(now.Location())
		homes := homesOf(e.Text.Topic, dayOf(when))
		if len(homes) == 0 {
			continue
		}
		id, shown := markerOf(e), false
		// It may have been shown under another time zone, or another clock.
		for shift := -2; shift <= 2; shift++ {
			for _, name := range homesOf(e.Text.Topic, dayOf(when).AddDate(0, 0, shift)) {
				p, err := ps.open(name)
				if err != nil {
					return err
				}
				shown = shown || p.markers[id]
			}
		}
		if !shown {
			ps.byName[homes[min(stageOf(dayOf(when), now), len(homes)-1)]].add(id, render(e, when))
		}
	}
	return ps.save()
}

// homesOf lists the files that a day's entries pass through as they age.
func homesOf(topic notes.Topic, day time.Time) []string {
	switch topic {
	case notes.Work:
		year, week := day.ISOWeek()
		date := day.Format(time.DateOnly)
		return []string{"inbox/" + date + ".md", "daily/" + date + ".md", fmt.Sprintf("weekly/%04d-W%02d.md", year, week)}
	case notes.Decision, notes.Incident:
		return []string{string(topic) + "s/" + day.Format("2006-01") + ".md"}
	default:
		return nil
	}
}

// markerOf leaves out the tree, as a waiting entry can be recorded on two. Two
// clones that make the same proposal have made one.
func markerOf(e *notes.Entry) string {
	key := fmt.Sprintf("%s %d %q %q %q", e.Key, e.Time.UnixMicro(), e.Text.Topic, e.Text.Title, e.Text.Body)
	if isProposal(e.Text) && Status(e.Text.Status) == Proposed {
		key = e.Text.Name
	}
	return fmt.Sprintf("entry %.12x", sha256.Sum256([]byte(key)))
}

const headingTime = "2006-01-02 15:04"

// render starts no line with the entry's own words, so none can pass for a marker.
func render(e *notes.Entry, when time.Time) string {
	about := []string{e.By, e.Text.Agent, e.Text.Branch}
	if isProposal(e.Text) {
		about = append(about, e.Text.Name, e.Text.Status)
	}
	about = slices.DeleteFunc(about, func(s string) bool { return s == "" })
	var b strings.Builder
	fmt.Fprintf(&b, "## %s %s\nBy %s\n", when.Format(headingTime), inert(e.Text.Title), inert(strings.Join(about, ", ")))
	for line := range strings.Lines(e.Text.Body) {
		b.WriteString(strings.TrimRight("> "+inert(strings.TrimRight(line, "\r\n")), " ") + "\n")
	}
	return b.String()
}

// inert makes words one line of Markdown that holds no HTML.
func inert(words string) string {
	return strings.ReplaceAll(text.Safe(strings.ReplaceAll(words, "\t", "    ")), "<", "&lt;")
}
