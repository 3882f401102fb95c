package approval

import (
	"slices"
	"strings"

	"rein/gate"
	"rein/notes"
	"rein/project"
)

// unknownAuthors returns the authors whom the reviewer should be asked about. A newcomer is none
// where all that the change does is to list them, as someone other than the reviewer.
func unknownAuthors(p *project.Project, c gate.Change, key notes.Key) ([]string, error) {
	authors, err := p.Gate.Unplaced(c, key)
	if err != nil || len(authors) == 0 {
		return nil, err
	}
	files, err := p.Repo.Diff(c.Base, c.Tree)
	if err != nil || len(files) != 1 || files[0].Path != gate.SignersFile {
		return authors, err
	}
	after, _ := p.Gate.RulesAt(c.Tree) // a list that cannot be read places nobody
	if after == nil {
		return authors, nil
	}
	return slices.DeleteFunc(authors, func(author string) bool {
		email := strings.TrimSuffix(author[strings.LastIndex(author, "<")+1:], ">")
		member := after.Named(email)
		return member != nil && member != after.Holder(key)
	}), nil
}
