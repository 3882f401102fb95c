package undo

import (
	"io/fs"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	"rein/internal/git"
)

// A Path is relative to the top of the tree, or absolute if it lies outside. A folder's
// ends with a slash, and the top's is empty.
type Path string

func (p Path) isOutside() bool { return strings.HasPrefix(string(p), "/") }
func (p Path) isFolder() bool  { return strings.HasSuffix(string(p), "/") }

// parent returns the folder that holds p.
func (p Path) parent() Path {
	name := strings.TrimSuffix(string(p), "/")
	return p[:strings.LastIndexByte(name, '/')+1]
}

// holds reports whether other is p, or lies under it.
func (p Path) holds(other Path) bool {
	if p == "" {
		return !other.isOutside()
	}
	return p == other || strings.HasPrefix(string(other), strings.TrimSuffix(string(p), "/")+"/")
}

// MarshalText quotes a name that is not UTF-8, as git does, since JSON would spoil it.
func (p Path) MarshalText() ([]byte, error) {
	if utf8.ValidString(string(p)) && !strings.HasPrefix(string(p), `"`) {
		return []byte(p), nil
	}
	return strconv.AppendQuote(nil, string(p)), nil
}

// UnmarshalText reverses MarshalText.
func (p *Path) UnmarshalText(text []byte) (err error) {
	name := string(text)
	if strings.HasPrefix(name, `"`) {
		name, err = strconv.Unquote(name)
	}
	*p = Path(name)
	return err
}

// A Version is a file at one time. The zero Version is a file that does not exist.
type Version struct {
	// ID is the hash that git would give the content, or a link's target.
	ID   git.ID      `json:"id,omitzero"`
	Mode fs.FileMode `json:"mode,omitzero"`
	// FromGit is set for a version that was never seen on disk. Its ID is that of git's blob, which
	// a filter may have made, and of its Mode only what git records is known.
	FromGit bool `json:"from_git,omitzero"`
	// FolderMode is that of the folder around it, which an undo may have to make again.
	FolderMode fs.FileMode `json:"folder_mode,omitzero"`
	// Committed is set where git has the content, and so the store does not.
	Committed origin `json:"committed,omitzero"`
	// NotKept says why there is no copy. Such a version has no ID.
	NotKept string `json:"not_kept,omitzero"`
}

// An origin is a file in a commit.
type origin struct {
	Repository Path   `json:"repository,omitzero"`
	Commit     git.ID `json:"commit"`
	Path       Path   `json:"path"` // in that repository
}

// Exists reports whether there was a file.
func (v Version) Exists() bool { return v.ID != "" || v.NotKept != "" }

func (v Version) isCommitted() bool { return v.Committed.Commit != "" }
func (v Version) isStored() bool    { return v.ID != "" && !v.isCommitted() }
func (v Version) isLink() bool      { return v.Mode&fs.ModeSymlink != 0 }

// isWork reports a version that exists, and that git does not have.
func (v Version) isWork() bool { return v.Exists() && !v.isCommitted() }

// equals is false for a version that was not kept, since nothing is known of its content.
func (v Version) equals(other Version) bool {
	switch {
	case v.NotKept != "" || other.NotKept != "":
		return false
	case v.FromGit || other.FromGit:
		isSameFile := v.isCommitted() && v.Committed == other.Committed
		return (isSameFile || v.ID == other.ID) && v.gitMode() == other.gitMode()
	default:
		return v.ID == other.ID && v.Mode == other.Mode
	}
}

// gitMode returns as much of the mode as git records.
func (v Version) gitMode() fs.FileMode {
	switch {
	case v.isLink():
		return fs.ModeSymlink
	case v.Mode&0o100 != 0:
		return 0o755
	default:
		return 0o644
	}
}

// fromGit returns the Version of a file in a commit or the index, as yet with no origin.
func fromGit(v git.Version) Version {
	switch {
	case !v.IsBlob():
		return Version{}
	case v.Mode() == "120000":
		return Version{ID: v.ID(), FromGit: true, Mode: fs.ModeSymlink}
	case v.Mode() == "100755":
		return Version{ID: v.ID(), FromGit: true, Mode: 0o755}
	default:
		return Version{ID: v.ID(), FromGit: true, Mode: 0o644}
	}
}

// A stamp tells whether a file has changed, without reading it. The zero stamp is an absent file.
type stamp struct {
	Mode    uint32 `json:"mode"` // as in stat(2)
	Size    int64  `json:"size"`
	Changed int64  `json:"changed"` // the ctime, which no program can set back
	Inode   uint64 `json:"inode"`
}

func stampOf(file string) stamp {
	var s unix.Stat_t
	if unix.Lstat(file, &s) != nil {
		return stamp{}
	}
	return stamp{Mode: uint32(s.Mode), Size: s.Size, Changed: s.Ctim.Nano(), Inode: s.Ino} //nolint:unconvert // narrower on macOS
}

func (s stamp) isLink() bool   { return s.Mode&unix.S_IFMT == unix.S_IFLNK }
func (s stamp) isFolder() bool { return s.Mode&unix.S_IFMT == unix.S_IFDIR }

// isFile is true of links too, and false of folders, sockets and devices.
func (s stamp) isFile() bool { return s.isLink() || s.Mode&unix.S_IFMT == unix.S_IFREG }

func (s stamp) fileMode() fs.FileMode {
	if s.isLink() {
		return fs.ModeSymlink
	}
	return fs.FileMode(s.Mode).Perm()
}

// isBefore reports whether the file's last change was surely before a moment. A file
// system's clock is coarser than ours, and on some it counts whole seconds.
func (s stamp) isBefore(moment time.Time) bool {
	tick := 10 * time.Millisecond
	if s.Changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	return time.Unix(0, s.Changed).Add(tick).Before(moment)
}
