package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"rein/gate"
	"rein/gate/forge"
)

// reportToActions gives verify's answer to a runner that obeys commands in its
// log, with annotations and a job summary.
func (s *session) reportToActions(r verification, err error) error {
	if err != nil {
		s.annotateFailure(err)
		return forge.InertError(err)
	}
	s.annotateVerdict(r)
	if !s.json {
		return s.printVerified(verification{forge.InertVerdict(r.Verdict), forge.Inert(r.chosen), r.ofTag, r.isOfChecks})
	}
	data, err := json.Marshal(r.asJSON())
	if err != nil {
		return err
	}
	return errors.Join(answer(r.Verdict), s.printJSON(json.RawMessage(forge.InertJSON(data))))
}

func (s *session) annotateVerdict(r verification) {
	var lines []string
	if r.chosen != "" {
		lines = append(lines, r.chosen)
	}
	for _, p := range r.Problems {
		a := annotation(p)
		a.Warning = !r.Enforced
		s.annotate(a)
		lines = append(lines, a.Lines...)
	}
	switch {
	case r.OK():
		s.summarise("verified", append(lines, r.verifiedLines()...))
	case r.Enforced:
		s.summarise("merge blocked", lines)
	default:
		s.summarise("merge would be blocked, but enforce = false", lines)
	}
}

func (s *session) annotateFailure(err error) {
	heading, a := "cannot tell", forge.Annotation{Title: "rein", Lines: []string{err.Error()}}
	if bad, ok := errors.AsType[*gate.ConfigError](err); ok {
		heading, a.Title, a.File, a.Line = "bad settings", "rein: config-invalid", bad.File, bad.Line
	} else if p, ok := errors.AsType[*gate.Problem](err); ok {
		a = annotation(*p)
	}
	s.annotate(a)
	s.summarise(heading, a.Lines)
}

func annotation(p gate.Problem) forge.Annotation {
	a := forge.Annotation{Title: "rein: " + string(p.Code), Lines: headed(headline(p), particulars(p))}
	if len(p.Files) > 0 {
		a.File = p.Files[0]
	}
	return a
}

// annotate keeps out of the way of JSON: runners read both streams.
func (s *session) annotate(a forge.Annotation) {
	s.clearProgress()
	var out io.Writer = s.stdout
	if s.json {
		out = s.stderr
	}
	_, _ = fmt.Fprintln(out, a)
}

func (s *session) summarise(outcome string, lines []string) {
	if err := forge.Summarise(os.Getenv, "rein: "+outcome, lines); err != nil {
		s.warn(forge.Inert("the job summary was not written: " + err.Error()))
	}
}
