package guard

import (
	"regexp"
	"strings"
)

// A sedStep is one command of sed: s, p or d.
type sedStep struct {
	address *regexp.Regexp // nil for every line
	negated bool
	verb    byte
	substitution
}

type substitution struct {
	pattern     *regexp.Regexp
	replacement string
	all, prints bool
}

func (s substitution) apply(line string) (string, bool) {
	match := s.pattern.FindStringSubmatchIndex(line)
	switch {
	case match == nil:
		return line, false
	case s.all:
		return s.pattern.ReplaceAllString(line, s.replacement), true
	default:
		return line[:match[0]] + string(s.pattern.ExpandString(nil, s.replacement, line, match)) + line[match[1]:], true
	}
}

func sedEdit(c command) lineEdit {
	flags, operands := c.parse("-e -f --expression")
	scripts := c.values("-e --expression")
	if len(scripts) == 0 {
		scripts = operands[:min(1, len(operands))]
	}
	var steps []sedStep
	for _, script := range scripts {
		more, ok := parseSed(script.text, c.name == "perl" || flags.has("-E -r --regexp-extended"))
		if !ok {
			return nil
		}
		steps = append(steps, more...)
	}
	if len(steps) == 0 || len(steps) > maxSedSteps || flags.has("-f -z") {
		return nil
	}
	quiet := flags.has("-n --quiet --silent")
	return func(line string) (string, bool) { return runSed(steps, line, quiet) }
}

func runSed(steps []sedStep, line string, quiet bool) (printed string, taken bool) {
	for _, step := range steps {
		if step.address != nil && step.address.MatchString(line) == step.negated {
			continue
		}
		switch step.verb {
		case 'd':
			return printed, taken
		case 'p':
			printed, taken = printed+line+"\n", true
		default:
			changed, matched := step.apply(line)
			if len(changed) > 1<<16 {
				return printed + line, false
			}
			line, taken = changed, taken || matched
			if matched && step.prints {
				printed += line + "\n"
			}
		}
	}
	if !quiet {
		printed += line
	}
	return printed, taken
}

// parseSed reports false for a script with any other command.
func parseSed(script string, extended bool) (steps []sedStep, ok bool) {
	expression := func(pattern string, anyCase bool) *regexp.Regexp {
		if !extended {
			pattern = fromBasic(pattern)
		}
		return compile(pattern, anyCase)
	}
	for len(steps) <= maxSedSteps {
		script = strings.TrimLeft(script, "; \t\n")
		if script == "" {
			return steps, true
		}
		var step sedStep
		if script[0] == '/' {
			address, rest := upTo(script[1:], '/')
			rest, step.negated = strings.CutPrefix(strings.TrimSpace(rest), "!")
			step.address, script = expression(address, false), strings.TrimSpace(rest)
			if step.address == nil || script == "" {
				return nil, false
			}
		}
		step.verb, script = script[0], script[1:]
		switch {
		case step.verb == 'd' || step.verb == 'p':
		case step.verb == 's' && script != "":
			pattern, rest := upTo(script[1:], script[0])
			replacement, rest := upTo(rest, script[0])
			script = strings.TrimLeft(rest, "gpiI")
			options := rest[:len(rest)-len(script)]
			step.pattern, step.replacement = expression(pattern, strings.ContainsAny(options, "iI")), asTemplate(replacement)
			step.all, step.prints = strings.Contains(options, "g"), strings.Contains(options, "p")
			if step.pattern == nil || len(replacement) > 200 || strings.Contains(replacement, unknown) {
				return nil, false
			}
		default:
			return nil, false
		}
		steps = append(steps, step)
	}
	return nil, false
}

const maxSedSteps = 20

// upTo cuts a text at the first delimiter that has no backslash before it.
func upTo(text string, delimiter byte) (before, after string) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case delimiter:
			return text[:i], text[i+1:]
		}
	}
	return text, ""
}

// asTemplate rewrites the references of sed and Perl as package regexp spells them.
func asTemplate(replacement string) string {
	pairs := []string{`\&`, "", "$&", "${0}", "&", "${0}"}
	for digit := range strings.SplitSeq("0123456789", "") {
		pairs = append(pairs, `\`+digit, "${"+digit+"}", "$"+digit, "${"+digit+"}")
	}
	return strings.NewReplacer(pairs...).Replace(replacement)
}
