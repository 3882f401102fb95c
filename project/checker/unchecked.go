package checker

import (
	"path"
	"slices"

	"rein/detect"
	"rein/gate"
	"rein/gate/checks"
	"rein/internal/disk"
	"rein/internal/text"
)

// Unchecked is what rein has seen in the files and does not check.
type Unchecked struct {
	Projects []string      `json:"projects"` // folders that checks.subprojects could name
	Stacks   []detect.Part `json:"stacks"`   // those that the test commands plainly leave out
}

// Names lists the stacks and then the projects.
func (u Unchecked) Names() (names []string) {
	for _, part := range u.Stacks {
		names = append(names, part.String())
	}
	return append(names, u.Projects...)
}

// Warning is one line that names them, or "" if everything is checked.
func (u Unchecked) Warning() string {
	if len(u.Names()) == 0 {
		return ""
	}
	return "not checked: " + text.Some(u.Names(), 5) + "; to see what to add, run: rein detect"
}

// findUnchecked passes over a manifest that cannot be read. Where one decides a command, planning reports it.
func findUnchecked(find checks.Finder, settings gate.Checks) Unchecked {
	u := Unchecked{Projects: []string{}, Stacks: []detect.Part{}}
	listed := settings.Subprojects
	if len(listed) == 0 {
		listed = []gate.Folder{"."}
	}
	var seen []detect.Stack
	for _, dir := range listed {
		project, _ := find(string(dir))
		u.Projects, seen = append(u.Projects, project.Candidates...), append(seen, project.Stacks...)
		for _, part := range project.Parts {
			if isLeftOut(part, dir, settings) {
				u.Stacks = append(u.Stacks, part)
			}
		}
	}
	if !slices.Contains(listed, ".") {
		top, _ := find(".")
		u.Projects = append(u.Projects, top.Candidates...)
		for _, part := range top.Parts {
			isInside := slices.ContainsFunc(listed, func(dir gate.Folder) bool { return disk.Holds(string(dir), path.Dir(part.Source)) })
			// The top of a workspace has its members' stack, and no tests of its own.
			part.Unchecked = !isInside && !slices.Contains(seen, part.Stack)
			if part.Unchecked && isLeftOut(part, ".", settings) {
				u.Stacks = append(u.Stacks, part)
			}
		}
	}
	slices.Sort(u.Projects)
	u.Projects = slices.DeleteFunc(slices.Compact(u.Projects), func(dir string) bool { return slices.Contains(listed, gate.Folder(dir)) })
	return u
}

// isLeftOut judges a part by the policy's test commands where it has any, and otherwise by the detected ones.
func isLeftOut(part detect.Part, dir gate.Folder, settings gate.Checks) bool {
	leftOut := part.Unchecked
	for _, n := range settings.Needs([]detect.Slot{detect.Test, detect.Integration}, func(f gate.Folder) bool { return f == dir }) {
		if n.Command == "" {
			continue
		}
		if !part.LeftOutBy(n.Command) {
			return false
		}
		leftOut = leftOut || n.Slot == detect.Test
	}
	return leftOut
}
