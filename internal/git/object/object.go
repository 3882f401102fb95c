// Package object holds git's facts as plain values. It runs nothing, so code that
// must stay pure can speak of commits and trees without being able to reach git.
package object

import "strings"

// An ID names an object. The empty ID means "none".
type ID string

// Short abbreviates the id enough for a command to paste.
func (id ID) Short() string { return string(id[:min(len(id), 12)]) }

// A Version is a file's mode and object id, as in "100644 3b18e5…".
// It is empty where the file does not exist.
type Version string

// ID returns the version's object.
func (v Version) ID() ID {
	_, id, _ := strings.Cut(string(v), " ")
	return ID(id)
}

// Mode returns the version's mode, such as "100644".
func (v Version) Mode() string {
	mode, _, _ := strings.Cut(string(v), " ")
	return mode
}

// IsBlob is false for an absent file and for a submodule.
func (v Version) IsBlob() bool { return v != "" && v.Mode() != "160000" }

// A Change is what happened to one path. A rename is two changes.
type Change struct {
	Path string  `json:"path"`
	Old  Version `json:"old,omitempty"`
	New  Version `json:"new,omitempty"`
}

// A Commit is a commit's place in history and who made it.
type Commit struct {
	ID, Tree          ID
	Parents           []ID
	Author, Committer string // emails
	Time              int64  // when it was authored, in Unix seconds
	Committed         int64  // when it was committed
	Subject           string
}

// A ThreeWay names the trees of a merge.
type ThreeWay struct {
	Base, Ours, Theirs ID
	// Attributes is the commit or tree whose .gitattributes files say which paths
	// get git's union driver. With none, no path does.
	Attributes ID
	// PreferTheirs settles each conflict with the side of Theirs.
	PreferTheirs bool
}

// A Join names the commits that a merge commit brings together.
type Join struct {
	Parents    []ID
	Attributes ID // as in a ThreeWay
}

// A Merged is the outcome of a merge. Where it is not clean, Tree holds
// conflict markers.
type Merged struct {
	Tree      ID
	Clean     bool
	Conflicts []string
}
