package builtin

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"rein/agent/builtin/setup"
	"rein/internal/disk"
	"rein/project"
	"rein/trail/files"
)

const (
	instructionsFile = "AGENTS.md"
	maxInstructions  = 256 << 10
)

// systemPrompt is written once for a session, as any change would spoil the cache.
func systemPrompt(p setup.Preset, dir string, now time.Time, warn func(string)) (string, error) {
	prompt := strings.TrimSpace(p.System)
	if p.Instructions {
		instructions, err := readInstructions(dir, warn)
		if err != nil {
			return "", err
		}
		prompt += instructions
	}
	return fmt.Sprintf("%s\n\nFolder: %s\nPlatform: %s\nDate: %s", prompt, dir, runtime.GOOS, now.Format(time.DateOnly)), nil
}

// readInstructions joins the AGENTS.md files from the project's top down to dir.
// One that links out of the project is left out, as it could name any secret.
func readInstructions(dir string, warn func(string)) (all string, err error) {
	top := dir
	if place, ok := project.Find(dir); ok {
		top = place.Top
	}
	below, err := filepath.Rel(top, dir)
	if err != nil {
		return "", err
	}
	folders := []string{below}
	for below != "." {
		below = filepath.Dir(below)
		folders = append(folders, below)
	}
	for _, name := range slices.Backward(folders) {
		file := filepath.Join(name, instructionsFile)
		target, inside := strings.CutPrefix(disk.Resolve(filepath.Join(top, file)), strings.TrimSuffix(top, "/")+"/")
		if !inside {
			warn("rein: " + file + " is not read, as it links out of the project; copy the text into it")
			continue
		}
		content, err := files.Dir{Top: top}.ReadText(target)
		if err != nil {
			return "", setup.Error("cannot read the project's instructions: " + err.Error())
		}
		if content = strings.TrimSpace(strings.ToValidUTF8(content, "\ufffd")); content != "" {
			all += "\n\n# " + file + "\n\n" + content
		}
	}
	if len(all) > maxInstructions {
		return "", setup.Error("the project's " + instructionsFile + " files are larger than the limit of 256 KiB")
	}
	return all, nil
}
