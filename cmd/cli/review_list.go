package cli

import (
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/gate/review"
	"rein/gate/verify"
	"rein/internal/text"
	"rein/notes"
	"rein/project/findings"
)

func (s *session) listCommand() *cli.Command {
	return &cli.Command{
		Name: "list", ArgsUsage: changeArgument, Usage: "show the records about the change",
		Description: "Where there is no change to take, it shows every record in the repository.",
		Flags:       changeFlags(switchFlag("everything", "show every record in the repository")),
		Action:      s.inRepo(s.reviewList),
	}
}

func (s *session) reviewList(ctx *cli.Context) error {
	c, listings, err := s.listings(ctx)
	if err != nil {
		return err
	}
	labels, err := s.gate.Labels(listings, c)
	if err != nil {
		return err
	}
	if s.json {
		return s.printListingsJSON(listings, labels)
	}
	if len(listings) == 0 {
		s.warn("there are no records")
	}
	var t table
	for i, l := range listings {
		if l.State != notes.Valid {
			t = append(t, []string{"", string(l.State), recordSubject(l, labels[i], c), "", remarks(l)})
			continue
		}
		when := l.Time.Local().Format("2006-01-02 15:04")
		t = append(t, []string{when, string(l.Kind), recordSubject(l, labels[i], c), l.Signer, remarks(l)})
	}
	t.print(s.stdout, "")
	for i, l := range listings {
		if report := findings.ReportOf(s.repo.StateDir(), l.Entry); len(report.Findings) > 0 {
			s.say("")
			s.say("Findings of " + modelName(*l.Model) + " on " + recordSubject(l, labels[i], c) + ":")
			s.printFindings(report)
		}
	}
	return nil
}

// listings returns the zero change with every record in the repository.
func (s *session) listings(ctx *cli.Context) (c gate.Change, listings []gate.Listing, err error) {
	if !ctx.Bool("everything") {
		if c, err = s.change(ctx); err != nil {
			return c, nil, err
		}
	}
	if ctx.Bool("everything") || (c.Empty() && !ctx.Args().Present() && c.Pull == nil) {
		listings, err = s.gate.AllRecords()
		return gate.Change{}, listings, err
	}
	listings, err = s.gate.Records(c)
	return c, listings, err
}

// recordSubject names what a record is about: a branch and a commit or, where no commit has its tree, some of its files.
func recordSubject(l gate.Listing, label review.Label, c gate.Change) string {
	what := label.Commit.Short() + " " + text.Cut(label.Subject, 60)
	switch {
	case label.Commit == "" && l.On == c.Tree:
		what = describe(c)
	case label.Commit == "" && l.State == notes.Valid && len(l.Files) > 0:
		what = "a version of " + text.Some(verify.Paths(l.Files), 1) + " (tree " + l.On.Short() + ")"
	case label.Commit == "":
		what = "tree " + l.On.Short()
	case l.State == notes.Valid && l.Commits > 1:
		what = text.Count(l.Commits, "commit") + " up to " + what
	}
	if label.Rebased {
		what += " (since rebased)"
	}
	if label.Earlier {
		what += " (an earlier commit with the same files)"
	}
	if label.Branch == "" {
		return what
	}
	return label.Branch + ": " + what
}

func remarks(l gate.Listing) string {
	var all []string
	if l.State == notes.Valid {
		all = append(all, text.Count(len(l.Files), "file"))
		if !l.ByHand() {
			all = append(all, "automatic")
		}
		if l.Late {
			all = append(all, "late")
		}
		if l.Model != nil {
			all = append(all, "by "+modelName(*l.Model), text.Count(l.Model.Blocking+l.Model.Other, "finding"))
		}
		if l.ListedSince {
			all = append(all, "key not listed at that time")
		} else if !l.Listed {
			all = append(all, "key not listed")
		}
	}
	if l.Superseded {
		all = append(all, "superseded")
	}
	if l.State == notes.Valid && l.Reason != "" {
		all = append(all, `"`+l.Reason+`"`)
	}
	if l.State == notes.Valid && l.Branch != "" {
		all = append(all, "for "+l.Branch)
	}
	return strings.Join(all, ", ")
}

func (s *session) printListingsJSON(listings []gate.Listing, labels []review.Label) error {
	type listingJSON struct {
		ID         string      `json:"id"`
		State      notes.State `json:"state"`
		Tree       gate.ID     `json:"tree"`
		Kind       notes.Kind  `json:"kind,omitempty"`
		Base       gate.ID     `json:"base,omitempty"`
		By         string      `json:"by,omitempty"`
		Key        string      `json:"key,omitempty"`
		Time       time.Time   `json:"time,omitzero"`
		Reason     string      `json:"reason,omitempty"`
		ByHand     bool        `json:"by_hand"`
		Listed     bool        `json:"listed"`
		Superseded bool        `json:"superseded"`

		Branch string `json:"branch,omitempty"`
		Late   bool   `json:"late,omitempty"`

		Model    *notes.Model       `json:"model,omitempty"`
		Findings []findings.Finding `json:"findings,omitempty"`

		review.Label
	}
	all := make([]listingJSON, len(listings))
	for i, l := range listings {
		all[i] = listingJSON{l.ID(), l.State, l.On, l.Kind, l.Base, l.Signer, l.Key.Fingerprint(), l.Time, l.Reason, l.ByHand(), l.Listed, l.Superseded,
			l.Branch, l.Late, l.Model, findings.ReportOf(s.repo.StateDir(), l.Entry).Findings, labels[i]}
	}
	return s.printJSON(all)
}
