package trail

import (
	"path"
	"slices"
	"strings"
	"time"

	"rein/notes"
	"rein/trail/files"
)

// generatedFile holds the lines that rein last wrote between the index's markers.
const generatedFile = files.State + "/index.txt"

// An indexParts is the index, divided by who wrote it.
type indexParts struct {
	above, below string   // a person's
	generated    []string // rein's lines
}

// readIndex counts what a person wrote between the markers as written below them.
func (t *Trail) readIndex(content string) indexParts {
	above, inside, below := around(content, indexBegin, indexEnd)
	last, _ := t.Files.ReadText(generatedFile)
	known := strings.Split(last, "\n")
	for i := range known {
		known[i] = strings.TrimSpace(known[i])
	}
	var generated []string
	var own strings.Builder
	for line := range strings.Lines(inside) {
		switch bare := strings.TrimSpace(line); {
		case bare == "":
		case slices.Contains(known, bare), last == "" && looksGenerated(bare):
			generated = append(generated, bare)
		default:
			own.WriteString(line)
		}
	}
	return indexParts{above, own.String() + below, generated}
}

// looksGenerated judges a line of an index for which there is no generatedFile.
func looksGenerated(line string) bool {
	starts := []string{"# Where the project stands", "Branch: ", "Last commit: ", "Uncommitted: ", "Definition of done: ",
		"Latest work:", "Decisions:", "Incidents:", "The full trail is in "}
	if slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(line, start) }) {
		return true
	}
	item, isItem := strings.CutPrefix(line, "- ")
	word, _, _ := strings.Cut(item, " ")
	_, notDate := time.Parse(time.DateOnly, word)
	namesProposal := strings.HasSuffix(word, "-rule:") || strings.HasSuffix(word, "-specialist:")
	return (isItem && (notDate == nil || namesProposal)) || strings.HasSuffix(line, "(rein trail incidents):")
}

// Rebuildable returns a test of whether a file in the trail's folder holds nothing but
// what rein can write again. A definition of done passes, so record it before it goes.
func (t *Trail) Rebuildable() func(name string) bool {
	var rendered map[string]bool
	return func(name string) bool {
		folder, _, _ := strings.Cut(name, "/")
		switch folder {
		case ".gitignore":
			return true
		case files.State:
			return path.Dir(name) != rolling
		case "dod":
			return path.Dir(name) == folder && path.Ext(name) == ".md" && !strings.HasPrefix(path.Base(name), ".")
		case IndexFile:
			content, err := t.Files.ReadText(name)
			index := t.readIndex(content)
			return err == nil && strings.TrimSpace(index.above+index.below) == ""
		case "inbox", "daily", "weekly", "decisions", "incidents":
			if rendered == nil {
				rendered = t.renderedLines()
			}
			page, err := t.Files.ReadText(name)
			return err == nil && !slices.ContainsFunc(strings.Split(page, "\n"), func(line string) bool {
				return !rendered[withoutTime(line)] && !isMoveMarker(line)
			})
		}
		return false
	}
}

// renderedLines holds every line that the records put in a view. What cannot be read is
// left out, and so counts as a person's.
func (t *Trail) renderedLines() map[string]bool {
	lines := map[string]bool{"": true}
	entries, _, _ := t.Store.Since("")
	for _, e := range entries {
		if e.State != notes.Valid || e.Kind != notes.Log {
			continue
		}
		lines[markerStart+markerOf(e)+markerEnd] = true
		for line := range strings.Lines(render(e, e.Time)) {
			lines[withoutTime(line)] = true
		}
	}
	return lines
}

// withoutTime drops the time from an entry's heading, as it depends on the time zone.
func withoutTime(line string) string {
	const end = len("## " + headingTime)
	line = strings.TrimSpace(line)
	if _, err := time.Parse("## "+headingTime, line[:min(len(line), end)]); err == nil {
		return "##" + line[min(len(line), end):]
	}
	return line
}

func isMoveMarker(line string) bool {
	return strings.HasPrefix(line, markerStart+"moved ") && strings.HasSuffix(line, markerEnd)
}
