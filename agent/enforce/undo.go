package enforce

import (
	"path/filepath"
	"slices"
	"strings"

	"rein/agent/undo"
	"rein/gate"
	"rein/gate/guard"
	"rein/internal/disk"
	"rein/internal/text"
	"rein/project/identity"
)

// maxGist is how much of a command its step shows.
const maxGist = 400

// snapshots returns false where the user has switched them off, or has no home to keep them in.
func (s Session) snapshots() (undo.Session, bool) {
	settings, _ := identity.ReadSettings() // a mistake there must not end the snapshots
	tree, err := undo.At(s.Dir, settings.Undo)
	id := strings.TrimSpace(s.Agent + " " + s.ID + " " + s.Subagent)
	return undo.Session{Agent: s.Agent, ID: id, Turn: s.Turn, Here: tree}, err == nil && !settings.Undo.Off
}

// couldChangeFiles is false for the tools that only read, or that start others which are judged by themselves.
func couldChangeFiles(call guard.Call) bool {
	return call.Command != "" || len(call.Writes) > 0 || strings.HasPrefix(call.Tool, "mcp__")
}

func asStep(call guard.Call, tree undo.Tree) undo.Call {
	switch {
	case call.Command != "":
		return undo.Call{Command: text.Cut(strings.TrimSpace(call.Command), maxGist), Opaque: true}
	case len(call.Writes) == 0:
		return undo.Call{Command: text.Cut(call.Tool+" "+call.Input, maxGist), Opaque: true}
	}
	var step undo.Call
	var names []undo.Path
	for _, file := range call.Writes {
		if !filepath.IsAbs(file) {
			file = call.Dir + "/" + file
		}
		name := tree.PathOf(file)
		// The guard names the files outside the tree that matter. A new scratch file is none of them.
		if names = append(names, name); !filepath.IsAbs(string(name)) || disk.Exists(file) {
			step.Paths = append(step.Paths, file)
		}
	}
	step.Command = "write " + undo.Names(names, 3)
	return step
}

// keepWork has what a call may replace kept before it runs. A person who is asked about
// the call is told what could not be kept.
func (s Session) keepWork(call guard.Call, v guard.Verdict, facts guard.Facts, r Ruling) Ruling {
	if r.Action == gate.Deny || !couldChangeFiles(call) {
		return r
	}
	snapshots, on := s.snapshots()
	if !on {
		return r
	}
	step := asStep(call, snapshots.Here)
	step.Paths, step.Destructive = slices.Concat(step.Paths, facts.AtRisk), v.Rule != ""
	notice, notKept := snapshots.Before(step, !s.OnlyHearsAfter)
	if r.Notice = notice; r.Action == gate.Ask && len(notKept) > 0 {
		r.Words += "\n" + text.Safe("  rein undo could not bring back: "+undo.Describe(notKept))
	}
	return r
}
