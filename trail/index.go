package trail

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"rein/internal/text"
	"rein/notes"
)

// Facts are where the project stands, as the caller has just found it.
type Facts struct {
	Branch string
	Lines  []string // on the last commit, uncommitted work and the active definition
}

// IndexFile is the index's name in the trail's folder.
const IndexFile = "index.md"

const (
	indexBegin = markerStart + "begin (rein rewrites the lines from here to rein:end)" + markerEnd
	indexEnd   = markerStart + "end (your own lines go below, and are kept)" + markerEnd
)

// Index brings the views up to date with the records, rolls old ones over, writes
// index.md and returns its text. It reads only what is new since its last call.
func (t *Trail) Index(f Facts, now time.Time) (string, error) {
	index, _, err := t.index(f, now, false)
	return index, err
}

// Briefing is Index, with the last hand-off if there is one.
func (t *Trail) Briefing(f Facts, now time.Time) (index string, last *HandOff, err error) {
	return t.index(f, now, false)
}

// Rebuild is Index and Restore over all the records, so it also brings back
// whatever was deleted from the folder.
func (t *Trail) Rebuild(f Facts, now time.Time) (string, error) {
	index, _, err := t.index(f, now, true)
	if err != nil {
		return "", err
	}
	return index, t.restore(true)
}

func (t *Trail) index(f Facts, now time.Time, afresh bool) (index string, last *HandOff, err error) {
	err = t.update(now, afresh, func(u update) error {
		last = u.handOffFor(f.Branch)
		old, err := t.Files.ReadText(IndexFile)
		if err != nil {
			return err
		}
		parts, lines := t.readIndex(old), u.lines(f, t.Files.Name, now)
		generated := strings.Join(lines, "\n") + "\n"
		index = parts.above + generated + parts.below
		content := parts.above + indexBegin + "\n" + generated + indexEnd + "\n" + parts.below
		if content == old || u.readOnly {
			return nil
		}
		// The old lines stay known, in case a kill leaves the old index.
		if err := t.Files.Cache(generatedFile, []byte(generated+strings.Join(parts.generated, "\n"))); err != nil {
			return err
		}
		return t.Files.Write(IndexFile, []byte(content))
	})
	return index, last, err
}

// around returns the text before, in and after the first marked part. Without both
// markers nothing shows which lines are rein's, so all are kept, as below.
func around(content, begin, end string) (above, inside, below string) {
	start, body, at := -1, 0, 0
	for line := range strings.Lines(content) {
		switch marker := strings.TrimSpace(line); {
		case marker == begin:
			start, body = at, at+len(line)
		case marker == end && start >= 0:
			return content[:start], content[body:at], content[at+len(line):]
		}
		at += len(line)
	}
	return "", "", content
}

// lines returns 5 to 23 lines, which the two markers bring to at most 25.
func (s *summary) lines(f Facts, folder string, now time.Time) []string {
	lines := []string{"# Where the project stands", "Branch: " + inert(text.Cut(f.Branch, 200))}
	for _, fact := range f.Lines[:min(len(f.Lines), 4)] {
		lines = append(lines, inert(text.Cut(fact, 300)))
	}
	for _, part := range []struct {
		topic   notes.Topic
		heading string
		most    int
		always  bool
	}{{notes.Work, "Latest work", 5, true}, {notes.Decision, "Decisions", 3, true}, {notes.Incident, "Incidents", 2, false}} {
		latest := s.Latest[part.topic]
		if len(latest) > 0 {
			lines = append(lines, part.heading+":")
		} else if part.always {
			lines = append(lines, part.heading+": none recorded")
		}
		for _, h := range latest[:min(len(latest), part.most)] {
			lines = append(lines, "- "+h.Time.In(now.Location()).Format(time.DateOnly)+" "+inert(h.Title))
		}
	}
	if open := slices.DeleteFunc(slices.Clone(s.Proposals), func(p Proposal) bool { return p.Status != Proposed }); len(open) > 0 {
		lines = append(lines, fmt.Sprintf("%s for a person to accept or decline (rein trail incidents):", text.Count(len(open), "open proposal")))
		for _, p := range open[:min(len(open), 2)] {
			lines = append(lines, "- "+inert(text.Cut(p.ID+": "+p.Title, 160)))
		}
	}
	return append(lines, "The full trail is in "+inert(folder)+"/. To add to it: rein trail add [--decision] TEXT")
}
