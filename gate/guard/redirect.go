package guard

import (
	"os"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (s *scope) redirectIn(r *syntax.Redirect, stdin value) value {
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		if r.Hdoc == nil {
			return value{}
		}
		if quoted := r.Word.Lit() == "" || strings.Contains(r.Word.Lit(), `\`); quoted {
			return value{text: r.Hdoc.Lit()}
		}
		return s.quoted(r.Hdoc.Parts)
	case syntax.WordHdoc:
		return s.single(r.Word)
	case syntax.RdrIn:
		file := s.single(r.Word)
		if oneOf("/dev/stdin /dev/fd/0", file.text) {
			return stdin
		}
		content := s.input(file)
		if r.N != nil {
			s.vars[descriptor(r.N.Value)] = []value{content.copied()}
		}
		return content
	case syntax.DplIn:
		return s.openedAs(r.Word.Lit(), stdin)
	default:
		return stdin
	}
}

func (s *scope) redirectOut(r *syntax.Redirect, out value) value {
	how := replacing
	switch r.Op {
	case syntax.AppOut, syntax.AppAll:
		how = appending
	case syntax.RdrOut, syntax.RdrAll, syntax.RdrClob:
	case syntax.DplOut:
		if target := r.Word.Lit(); target == "-" || len(target) == 1 {
			if r.N == nil || r.N.Value == "1" {
				return out.copied()
			}
			return out
		}
	default:
		return out
	}
	file, isOutput := s.single(r.Word), r.N == nil || r.N.Value == "1"
	if isOutput && how == replacing && strings.TrimSpace(out.text) == "" {
		how = emptying
	} else if isOutput && how == replacing && out.stored {
		how = restoring
	}
	if isOutput {
		out = s.secretsInto(file, out)
	}
	if isOutput && file.text != os.DevNull && (out.exposes == environment || s.searched) {
		note(&s.facts.Secrets, map[bool]string{false: environmentName, true: "what a search for passwords finds"}[s.searched])
	}
	s.facts.Typed = s.facts.Typed || (isOutput && out.text != unknown && MayHoldSecret(out.text))
	if how == appending && strings.Contains(out.text, "|") && oneOf(startupFiles, strings.TrimPrefix(file.text, s.home+"/")) {
		s.subshell().code(out, unknownValue)
	}
	s.writeText(file, how, out)
	if !isOutput {
		return out
	}
	s.remember(file, out)
	if out.patch != nil {
		s.noteBackup(file, out.patch)
	}
	return value{}
}
