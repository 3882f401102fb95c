package history

import (
	"slices"

	"rein/gate/history/rebuild"
	"rein/gate/verify"
	"rein/internal/git"
	"rein/notes"
)

func (r *Repo) hasContent(v git.Version) (bool, error) {
	if !v.IsBlob() {
		return true, nil
	}
	o, err := r.git.Stat(string(v.ID()))
	return o.Type == "blob", err
}

// recoverTexts works out, from what landed, the reviewed versions that are not at hand, and
// reports whether it has them all. The draft is nil where the files are only a part of it.
func (s *search) recoverTexts(files []git.Change, base ID, d draft) (bool, error) {
	missing, err := s.missing(files)
	if err != nil || len(missing) == 0 {
		return true, err
	}
	if s.rebuilds++; s.rebuilds > maxRebuilds {
		return false, nil
	}
	slack, isSized, err := s.slackOf(d, files, missing)
	if err != nil {
		return false, err
	}
	if has, err := s.rebuildFiles(files, missing, slack, isSized); err != nil || has {
		return has, err
	}
	// To miss a rejection would let a change pass, so no means is spared for one.
	isRejection := d != nil && d[0].Kind == notes.Reject
	if !isRejection && (s.effort != verify.FullSearch || !s.mayNeedGit(files, missing)) {
		return false, nil
	}
	// What landed, merged back onto the reviewed base, leaves the versions behind.
	if _, err := s.Merge(git.ThreeWay{Base: s.from, Ours: base, Theirs: s.to}); err != nil {
		return false, err
	}
	if missing, err = s.missing(missing); err != nil {
		return false, err
	}
	return s.rebuildFiles(files, missing, 0, false)
}

// mayNeedGit reports whether a missing version is one that no text of the same name leads
// to: git has followed a rename to merge it, or it is very large.
func (s *search) mayNeedGit(files, missing []git.Change) bool {
	deletes := slices.ContainsFunc(files, func(f git.Change) bool { return f.New == "" })
	return slices.ContainsFunc(missing, func(f git.Change) bool {
		if f.Old == "" {
			return deletes
		}
		o, _ := s.git.Stat(string(f.Old.ID())) // it was read a moment ago
		return !s.lands(f) || o.Size > maxText/2
	})
}

func (s *search) missing(files []git.Change) (missing []git.Change, err error) {
	for _, f := range files {
		if has, err := s.hasContent(f.New); err != nil {
			return nil, err
		} else if !has {
			missing = append(missing, f)
		}
	}
	return missing, nil
}

// slackOf returns how many more bytes the missing files gained in the draft than in what landed.
func (s *search) slackOf(d draft, files, missing []git.Change) (slack int64, known bool, err error) {
	growth, known := d.growth()
	if d == nil || !known {
		return 0, false, nil
	}
	accounted := slices.Clone(files)
	for i, f := range files {
		if !hasPath(missing, f.Path) {
			continue
		}
		if accounted[i], err = s.landingOf(f, files); err != nil {
			return 0, false, err
		}
	}
	sum, err := s.git.Growth(accounted)
	return growth - sum, true, err
}

// An attempt is one search for a reviewed text.
type attempt struct {
	reviewed, landed git.Change
	slack            int64
	takesAllSlack    bool // so its size is known
}

// rebuildFiles reports whether it found each of the missing versions.
func (s *search) rebuildFiles(files, missing []git.Change, slack int64, isSized bool) (bool, error) {
	for i, f := range missing {
		landed, err := s.landingOf(f, files)
		try := attempt{f, landed, slack, isSized && (slack == 0 || i == len(missing)-1)}
		if err != nil || landed.New == "" || s.failed[try] {
			return false, err
		}
		surplus, found, err := s.rebuildFile(try)
		if err != nil || !found {
			s.failed[try] = true
			return false, err
		}
		slack -= surplus
	}
	return true, nil
}

// rebuildFile finds a version from its text before the review, and the texts that it
// landed on and as. It returns how many more bytes it gained than what landed did.
func (r *Repo) rebuildFile(try attempt) (surplus int64, found bool, err error) {
	var texts [][]byte
	err = r.Texts([]git.Change{{New: try.reviewed.Old}, try.landed}, func(_ int, before, after []byte, isText bool) {
		if isText {
			texts = append(texts, before, after)
		}
	})
	if err != nil || len(texts) < 4 {
		return 0, false, err
	}
	base, from, to := texts[1], texts[2], texts[3]
	spare := 64 // hashing is the cost, so few texts of an unlikely size get it
	text, found := rebuild.File(base, from, to, func(text []byte) bool {
		surplus = int64(len(text) - len(base) - len(to) + len(from))
		if surplus != try.slack && (try.takesAllSlack || (surplus != 0 && spare == 0)) {
			return false
		}
		spare = max(0, spare-1)
		return r.git.BlobID(text) == try.reviewed.New.ID()
	})
	if found {
		_, err = r.git.ScratchBlob(text)
	}
	return surplus, found, err
}
