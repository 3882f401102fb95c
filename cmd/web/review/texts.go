package review

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"path"
	"strings"

	"rein/internal/git"
	"rein/internal/text"
)

// maxShown is the size of the largest version that the page is sent.
const maxShown = 16 << 20

type textRequest struct {
	Path raw `json:"path"`
	diff
}

// A content is one version of a file.
type content struct {
	Size int64  `json:"size"`
	Text string `json:"text"`
	// Picture is a data URL.
	Picture  string `json:"picture,omitempty"`
	UTF16    bool   `json:"utf16,omitempty"`
	TooLarge bool   `json:"too_large,omitempty"`
	Words    []span `json:"words,omitempty"`
}

type texts struct {
	Old content `json:"old"`
	New content `json:"new"`
}

func (s *Server) texts(r textRequest) (out texts, err error) {
	out.Old, err = s.content(r, r.Old)
	if err != nil {
		return out, err
	}
	out.New, err = s.content(r, r.New)
	out.Old.Words, out.New.Words = changedWords(strings.Split(out.Old.Text, "\n"), strings.Split(out.New.Text, "\n"), r.Hunks)
	return out, err
}

func (s *Server) content(r textRequest, v git.Version) (c content, err error) {
	if v == "" {
		return c, nil
	}
	if !v.IsBlob() {
		return content{Text: "Subproject commit " + string(v.ID()) + "\n"}, nil
	}
	err = s.repo.ReadBlobs([]git.ID{v.ID()}, maxShown, func(_ int, data []byte, ok bool) error {
		c.Size, c.TooLarge, c.Picture = int64(len(data)), !ok, pictureOf(string(r.Path), data)
		if !r.Binary {
			c.Text, c.UTF16 = textOf(data)
		}
		return nil
	})
	return c, err
}

// textOf keeps the lines that git counts, and every character in them.
func textOf(data []byte) (s string, isUTF16 bool) {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		// A script could start with the same two bytes, and would read as nonsense once decoded.
		decoded, hasZeros := text.Decode(data), bytes.Count(data, []byte{0}) > len(data)/4
		if hasZeros && strings.Count(decoded, "\n") == bytes.Count(data, []byte("\n")) {
			return raw(decoded).String(), true
		}
	}
	return raw(data).String(), false
}

func pictureOf(name string, data []byte) string {
	kind := http.DetectContentType(data)
	if strings.EqualFold(path.Ext(name), ".svg") {
		kind = "image/svg+xml"
	}
	if len(data) == 0 || !strings.HasPrefix(kind, "image/") {
		return ""
	}
	return "data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(data)
}

type findRequest struct {
	place
	Text string `json:"text"`
}

// A hit is a line that the change adds or removes.
type hit struct {
	Path    raw  `json:"path"`
	Line    int  `json:"line"`
	Removed bool `json:"removed,omitempty"`
	Text    raw  `json:"text"`
}

const mostHits = 200

// find stands in for the browser's own search, which sees only the rows that are on the screen.
func (s *Server) find(r findRequest) ([]hit, error) {
	v, err := s.recall(r.Version)
	if err != nil {
		return nil, err
	}
	from, to, err := v.trees(s.project(), r.Commit)
	if err != nil {
		return nil, err
	}
	diffs, err := s.repo.FileDiffs(from, to)
	hits, wanted := []hit{}, strings.ToLower(r.Text)
	search := func(path string, lines []string, first int, removed bool) {
		for i, line := range lines {
			if len(hits) < mostHits && strings.Contains(strings.ToLower(line), wanted) {
				hits = append(hits, hit{raw(path), first + i, removed, raw(text.Cut(strings.TrimSpace(line), 120))})
			}
		}
	}
	for _, d := range diffs {
		for _, h := range d.Edits {
			search(d.Path, h.Removed, h.OldLine, true)
			search(d.Path, h.Added, h.NewLine, false)
		}
	}
	return hits, err
}
