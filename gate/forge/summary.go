package forge

import (
	"errors"
	"os"
	"strings"

	"rein/internal/text"
)

// Summarise adds to the job's summary page, if it has one. The heading is
// Markdown. The lines go in a code block, where no markup, link or mention works.
func Summarise(getenv func(string) string, heading string, lines []string) error {
	path := getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	var b strings.Builder
	b.WriteString("\n### " + heading + "\n\n")
	for _, line := range lines {
		b.WriteString("    " + text.Safe(clip(line)) + "\n")
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(b.String() + "\n")
	return errors.Join(err, file.Close())
}
