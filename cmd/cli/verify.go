package cli

import (
	"context"
	"errors"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/gate/forge"
	"rein/internal/text"
	"rein/project/pulls"
)

func (s *session) verifyCommand() *cli.Command {
	return &cli.Command{
		Name: "verify", ArgsUsage: "[A..B|TAG]", Usage: "say whether B may be merged into A, by A's policy",
		Description: "It fetches the records first. With no argument, a job on GitHub, GitLab, Gitea or\n" +
			"Forgejo takes the range from its event. Elsewhere it takes this branch since the\n" +
			"protected one, or all history since rein was set up where the branch adds nothing.\n" +
			"With a tag, it takes what that adds to the nearest earlier tag, and the tag's own\n" +
			"tree must be covered too.",
		Flags: []cli.Flag{
			switchFlag("run-checks", "run the required checks that have no evidence, once the change is reviewed; it needs no key"),
			switchFlag("checks-only", "run those checks on unreviewed code too, and judge nothing else; for a job that holds no secret"),
			switchFlag("no-fetch", "use the local records and branches alone"), jsonFlag(),
		},
		Action: s.verify,
	}
}

func (s *session) verify(ctx *cli.Context) error {
	debug.SetGCPercent(200) // the records stay in use to the end, so collecting often frees little
	r, err := s.verification(ctx.Args().First(), !ctx.Bool("no-fetch"))
	if p, ok := errors.AsType[*gate.Problem](err); ok && p.Code == gate.RemoteUnreachable {
		offline := "rein verify --no-fetch"
		if ctx.NArg() > 0 {
			offline += " " + text.Shell(ctx.Args().First())
		}
		p.Offer("or go by what this clone has", offline)
	}
	r.isOfChecks = ctx.Bool("checks-only")
	if err == nil && r.isOfChecks {
		r.Verdict, err = s.checker().ChecksAlone(r.Verdict)
	} else if err == nil && ctx.Bool("run-checks") {
		r.Verdict, err = s.checker().BeforeMerge(r.Verdict)
	}
	switch {
	case forge.OnActions(os.Getenv):
		return s.reportToActions(r, err)
	case err != nil:
		return err
	case s.json:
		return errors.Join(answer(r.Verdict), s.printJSON(r.asJSON()))
	default:
		return s.printVerified(r)
	}
}

// A verification is a verdict and, where a CI event or a tag chose it, the range.
type verification struct {
	gate.Verdict
	chosen string
	ofTag  *gate.Release
	// isOfChecks is set where only the required checks were judged.
	isOfChecks bool
}

// A verificationJSON names the range where a tag chose it.
type verificationJSON struct {
	verdictJSON
	Range *gate.Release `json:"range,omitempty"`
}

func (r verification) asJSON() verificationJSON { return verificationJSON{asJSON(r.Verdict), r.ofTag} }

func (s *session) verification(arg string, fetch bool) (r verification, err error) {
	if err := s.open(); err != nil {
		return r, err
	}
	if arg != "" {
		return s.verificationOf(arg, fetch)
	}
	q, err := forge.Choose(s.repo, s.gate, os.Getenv, fetch)
	if err != nil {
		return r, err
	}
	if q.Branch != "" && q.Target != "" && q.Tip != "" {
		r.chosen = "verifying " + q.Target.Short() + ".." + q.Tip.Short() + " against " + q.Branch
	}
	r.Verdict, err = q.Ask(s.gate)
	if err == nil && fetch && q.IsProposal {
		pulls.NameUnsigned(context.Background(), s.project, &r.Verdict, q.Tip)
	}
	return r, err
}

func (s *session) verificationOf(name string, fetch bool) (r verification, err error) {
	release, err := s.release(name, fetch)
	if err != nil {
		return r, err
	}
	if release.IsWholeTag {
		r.chosen, r.ofTag = "verifying "+release.String(), &release
	}
	r.Verdict, err = s.gate.Released(release)
	return r, err
}

// release resolves a range or a tag. With fetch, it also fetches the records.
func (s *session) release(name string, fetch bool) (gate.Release, error) {
	r, err := s.gate.Release(name)
	if err != nil || !fetch {
		return r, err
	}
	s.gate.Expect(r.Target, r.Tip)
	return r, s.gate.FetchFor(r.Target, r.Tip)
}

func (s *session) printVerified(r verification) error {
	if r.chosen != "" {
		s.say(r.chosen)
	}
	if !r.OK() {
		return s.refuse("merge", r.Verdict)
	}
	for _, line := range r.verifiedLines() {
		s.say(line)
	}
	return nil
}

func (r verification) verifiedLines() []string {
	v := r.Verdict
	switch {
	case r.isOfChecks:
		return []string{"no required check is missing or has failed; the reviews were not judged"}
	case len(v.Commits) > 0:
	case r.ofTag != nil:
		return []string{"verified: no policy asked for a review of these commits"}
	default:
		return []string{"verified: the target holds every commit already"}
	}
	var t table
	name := func(label string, is func(gate.Finding) bool) {
		const most = 20
		commits := slices.DeleteFunc(slices.Clone(v.Commits), func(f gate.Finding) bool { return !is(f) })
		for _, f := range commits[:min(len(commits), most)] {
			t.add(label, strings.TrimSpace(f.ID.Short()+" "+f.Subject))
		}
		if len(commits) > most {
			t.add(label, "and "+text.Count(len(commits)-most, "more commit"))
		}
	}
	name("approved after it landed", func(f gate.Finding) bool { return f.State == gate.Late })
	name("no approval saw", func(f gate.Finding) bool { return f.Unshown || f.State == gate.Unreviewed })
	name("landed against a rejection", func(f gate.Finding) bool { return f.State == gate.Rejected })
	return headed("verified: "+text.Count(len(v.Commits), "commit")+"; the change "+standing(v), t)
}

// headed returns a line with a table under it.
func headed(first string, t table) []string {
	var b strings.Builder
	t.print(&b, "  ")
	lines := strings.Split(b.String(), "\n")
	return append([]string{first}, lines[:len(lines)-1]...)
}
