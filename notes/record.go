// Package notes keeps signed, append-only records in git notes, attached to trees.
//
// A note holds one JSON record per line. Lines are only ever added, so two notes
// merge by union, and a line that this version cannot read is kept as it is.
// The package says who signed a record; whether that signer counts is for the
// caller to decide.
package notes

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	fastjson "github.com/go-json-experiment/json"

	"rein/internal/git"
)

// Version is the record format that this package writes and understands.
const Version = 1

// An ID is a git object id.
type ID = git.ID

// A File is one path's mode and object id before and after a change.
type File = git.Change

// A Kind says what a record states.
type Kind string

// The kinds of record.
const (
	Approve  Kind = "approve"  // the change from Base to Tree was reviewed and is good
	Reject   Kind = "reject"   // it was reviewed and must not land
	Commit   Kind = "commit"   // the signer committed it
	Override Kind = "override" // the signer lands it without a colleague, and its review is owed
	Withdraw Kind = "withdraw" // a review of Tree was dismissed on the forge
	Check    Kind = "check"    // a command ran on Tree
	Compare  Kind = "compare"  // Tree's tests were compared with those of its base
	Link     Kind = "link"     // Tree was committed under a definition of done
	Remark   Kind = "comment"  // a comment on a line of Tree, or an answer to one
	Log      Kind = "log"      // an entry of the trail, made while HEAD had Tree
)

func (k Kind) known() bool {
	return k.IsEdge() || k == Withdraw || k == Check || k == Compare || k == Link || k == Log || k == Remark
}

// IsEdge reports whether a record of the kind is about a change, and so has a Base.
func (k Kind) IsEdge() bool { return k == Approve || k == Reject || k == Commit || k == Override }

// A Record is one statement about a tree.
type Record struct {
	V      int       `json:"v"`
	Kind   Kind      `json:"kind"`
	Tree   ID        `json:"tree"`
	Base   ID        `json:"base,omitempty"`
	By     string    `json:"by"` // the signer's own word; the key decides who it is
	Time   time.Time `json:"time"`
	Reason string    `json:"reason,omitempty"`

	// Branch is the protected branch that a review is for, and Tip that branch's
	// tip as the reviewer knew it. Records of format 1 have neither.
	Branch string `json:"branch,omitempty"`
	Tip    ID     `json:"tip,omitempty"`
	// StartedFrom is the protected branch that uncommitted work was started from, where that is
	// not Branch. It tells a colleague which range to review, and no verdict depends on it.
	StartedFrom string `json:"started_from,omitempty"`
	// Late is set where the branch had taken the change before it was reviewed.
	Late bool `json:"late,omitempty"`

	// Supersedes holds the IDs of the rejections that an approval lifts, or of the
	// runs that a later one replaces.
	Supersedes []string `json:"supersedes,omitempty"`
	// Makers holds each distinct pair of author and committer among the reviewed
	// commits. It is empty where the change was reviewed before it was committed.
	Makers [][2]string `json:"makers,omitempty"`
	// Via holds the trees of the commits inside a reviewed range.
	Via []ID `json:"via,omitempty"`
	// Commits is the number of commits in a reviewed range, less its merges.
	Commits int `json:"commits,omitempty"`
	// Shown holds digests of the content that exists only inside a reviewed range.
	Shown []string `json:"shown,omitempty"`
	// Unmet holds the digests of the criteria that the reviewer was told had failed.
	Unmet []string `json:"unmet,omitempty"`
	// Growth is the bytes that a rejected change adds less those it removes.
	Growth int64 `json:"growth,omitempty"`
	// Files is the whole difference between Base and Tree, so that the change
	// can be recognised where neither tree is at hand.
	Files []File `json:"files,omitempty"`

	// Work is the piece of work that a person's verdict or a thread's first comment is about.
	Work *Origin `json:"work,omitempty"`
	// PartlyRead is set where a rejection's signer had not read all of the change.
	PartlyRead bool `json:"partly_read,omitempty"`

	Click   *Click      `json:"witnessed,omitempty"` // in what a witness signs
	Comment *Comment    `json:"comment,omitempty"`   // in a Remark, whose text is the Reason
	Model   *Model      `json:"model,omitempty"`     // in a model's approval or rejection
	Run     *Run        `json:"run,omitempty"`       // in a Check
	Tests   *Comparison `json:"tests,omitempty"`     // in a Compare
	Task    *Task       `json:"dod,omitempty"`       // in a Link
	Text    *Text       `json:"text,omitempty"`      // in a Log
}

// A State says how far a line of a note can be trusted.
type State string

// The states of an entry.
const (
	Valid     State = "valid"
	Unchecked State = "unchecked" // a record whose signature nobody has checked yet
	Damaged   State = "damaged"   // a record that cannot be read, or whose signature fails
	Misplaced State = "misplaced" // a record about another tree
	Unknown   State = "unknown"   // another kind or version, or no record at all
)

// An Entry is a decoded line of a note. Unless it is Valid or Misplaced, its
// fields, Key and Namespace too, are only what the line claims.
type Entry struct {
	Record
	State     State
	Key       Key // who signed it
	Namespace Namespace
	Line      []byte

	isSigned func() bool // checks the signature once, for any goroutine; nil when the State is settled
}

// ID names the entry by its stored bytes.
func (e *Entry) ID() string {
	sum := sha256.Sum256(e.Line)
	return hex.EncodeToString(sum[:16])
}

// ByHand reports whether the entry is a person's own judgement, which they or a witness signed.
func (e *Entry) ByHand() bool { return e.Namespace == Hand || e.IsWitnessed() }

// A Signed is a record in its stored form.
type Signed struct {
	Tree ID
	Line []byte
}

const signatureField = `,"sig":"`

// Sign encodes the record and signs it. It fills in the version and, if it is
// zero, the time. It fails unless the signature verifies, and is by the signer's
// key in that namespace.
func Sign(r Record, signer Signer, namespace Namespace) (Signed, error) {
	r.V = Version
	if r.Time.IsZero() {
		r.Time = time.Now().UTC().Truncate(time.Microsecond)
	}
	r.Files = slices.Clone(r.Files)
	for i, f := range r.Files {
		// JSON would turn different invalid bytes into the same character.
		if !utf8.ValidString(f.Path) || strings.HasPrefix(f.Path, `"`) {
			r.Files[i].Path = strconv.Quote(f.Path)
		}
	}
	message, err := json.Marshal(r)
	if err != nil {
		return Signed{}, err
	}
	signature, err := signer.Sign(message, namespace)
	if err == nil {
		err = checkNew(message, signature, signer.Key(), namespace)
	}
	if err != nil {
		return Signed{}, fmt.Errorf("cannot sign: %w", err)
	}
	line := slices.Concat(message[:len(message)-1], []byte(signatureField))
	return Signed{r.Tree, append(base64.StdEncoding.AppendEncode(line, signature), `"}`...)}, nil
}

// Parse decodes and checks the note that is attached to tree.
func Parse(tree ID, note []byte) []*Entry {
	entries := decodeNote(tree, note)
	checkAll(entries)
	return entries
}

func checkAll(decoded []*Entry) {
	for _, e := range decoded {
		e.claimSigner()
	}
	CheckSignatures(decoded...)
}

// lines returns a note's distinct lines.
func lines(note []byte) [][]byte {
	var all [][]byte
	seen := map[string]bool{}
	for line := range bytes.Lines(note) {
		if line = bytes.TrimSpace(line); len(line) > 0 && !seen[string(line)] {
			all = append(all, line)
			if len(line) < len(note)-1 {
				seen[string(line)] = true
			}
		}
	}
	return all
}

// decodeNote does not look at the signatures.
func decodeNote(tree ID, note []byte) []*Entry {
	var entries []*Entry
	for _, line := range lines(note) {
		e := &Entry{Line: line}
		if e.State = e.decode(); e.State == Unchecked && e.Tree != tree {
			e.State = Misplaced
		}
		entries = append(entries, e)
	}
	return entries
}

func (e *Entry) decode() State {
	if err := fastjson.Unmarshal(e.Line, &e.Record); err != nil {
		// A later format may give a known field another type.
		e.Record = Record{}
		if _ = json.Unmarshal(e.Line, &e.Record); json.Valid(e.Line) && (e.V != Version || !e.Kind.known()) {
			return Unknown
		}
		if e.Line[0] == '{' || bytes.Contains(e.Line, []byte(signatureField)) {
			return Damaged
		}
		return Unknown
	}
	if e.V != Version || !e.Kind.known() {
		return Unknown
	}
	if !wellFormed(e.Tree) || e.Kind.IsEdge() != wellFormed(e.Base) ||
		(e.Kind == Check) != (e.Run != nil) || (e.Kind == Link) != (e.Task != nil) || (e.Kind == Log) != (e.Text != nil) ||
		slices.ContainsFunc(e.Via, func(id ID) bool { return !wellFormed(id) }) {
		return Damaged
	}
	if (e.Kind == Compare) != (e.Tests != nil) || (e.Tests != nil && !wellFormed(e.Tests.Base)) {
		return Damaged
	}
	if (e.Kind == Remark) != (e.Comment != nil) || (e.Comment != nil && !e.Comment.wellFormed()) {
		return Damaged
	}
	if e.Tip != "" && !wellFormed(e.Tip) {
		return Damaged
	}
	for i, f := range e.Files {
		if strings.HasPrefix(f.Path, `"`) {
			path, err := strconv.Unquote(f.Path)
			if err != nil {
				return Damaged
			}
			e.Files[i].Path = path
		}
		// Readers count on a real diff: sorted, each path once, each one changed.
		if path := e.Files[i].Path; path == "" || f.Old == f.New || i > 0 && path <= e.Files[i-1].Path {
			return Damaged
		}
	}
	return Unchecked
}

func wellFormed(id ID) bool {
	parsed, _ := git.ParseID(string(id))
	return parsed != ""
}

// split returns the bytes that were signed, less their closing brace, and the signature.
func (e *Entry) split() (fields, signature []byte, ok bool) {
	i := bytes.LastIndexByte(e.Line, ',') // base64 has none
	if i < 0 || !bytes.HasPrefix(e.Line[i:], []byte(signatureField)) {
		return nil, nil, false
	}
	encoded, ok := bytes.CutSuffix(e.Line[i+len(signatureField):], []byte(`"}`))
	signature, err := base64.StdEncoding.Strict().AppendDecode(nil, encoded)
	return e.Line[:i], signature, ok && err == nil
}
