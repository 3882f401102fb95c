// Package guidance writes safety advice for the tools that a project has, from the guard's rules.
//
// The advice goes into a shared file, so it depends on the project alone: not on
// the user's settings, nor on what they have installed.
package guidance

import (
	"cmp"
	"slices"
	"strings"

	"rein/agent/client"
	"rein/gate"
	"rein/gate/guard"
	"rein/internal/markdown"
	"rein/internal/text"
)

// A Project is what the advice is made from.
type Project struct {
	Paths   []string
	Read    func(path string) string
	Servers []string // its MCP servers
	Policy  gate.Guard
}

const introduction = `## Safety

rein's guard judges each tool call. **Ask** needs a person's approval, and **never** is refused. Take the safer way, and do
not reword a call that was stopped. To see a verdict in advance: ` + "`rein guard check 'COMMAND'`.\n"

// Section returns the advice.
func (p Project) Section() client.Section {
	all := append([]tool{{title: "Git", rules: "files.delete-work git.discard git.force-push git.delete-remote git.rewrite-history rein.skip-hooks"}}, p.tools()...)
	if len(p.Servers) > 0 {
		all = append(all, tool{title: "MCP servers: " + codeList(p.Servers), rules: "mcp.destroy mcp.bulk mcp.payment"})
	}
	advice := introduction
	for _, t := range all {
		advice += part(t.title, p.adviceOn(t))
	}
	advice += part("This project's own rules", p.ownRules())
	return client.Section{Name: "rein:guidance", Command: "rein guard guidance", Text: advice}
}

func part(title string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return "\n### " + title + "\n\n- " + strings.Join(lines, "\n- ") + "\n"
}

func rule(id string) guard.Rule {
	rules := guard.Rules()
	return rules[slices.IndexFunc(rules, func(r guard.Rule) bool { return r.ID == id })]
}

func (p Project) action(r guard.Rule) gate.Action {
	return guard.Settings{Project: p.Policy, Accepted: true}.Action(r)
}

func lead(a gate.Action) string {
	if a == gate.Deny {
		return "**Never**"
	}
	return "**Ask**"
}

func (p Project) adviceOn(t tool) (lines []string) {
	for id := range strings.FieldsSeq(t.rules) {
		r := rule(id)
		if p.action(r) == gate.Allow {
			continue
		}
		line := lead(p.action(r)) + " if " + r.Summary
		if examples := r.Examples(t.programs); len(examples) > 0 {
			line += ", as in " + code(examples[0])
		}
		// A rein command is no other way to do the job.
		if safer := cmp.Or(t.safer, r.Alternative); !strings.HasPrefix(safer, "rein ") {
			line += ". Safer: " + code(safer)
		}
		lines = append(lines, line+".")
	}
	return lines
}

func (p Project) ownRules() (lines []string) {
	for _, r := range p.Policy.Rules {
		if r.Action == gate.Allow {
			continue
		}
		verb := "run"
		if r.Path != "" {
			verb = "read or change"
		} else if r.Tool != "" {
			verb = "call"
		}
		line := ownLead(r.Action) + verb + " " + code(cmp.Or(r.Command, r.Path, r.Tool))
		if r.Reason != "" {
			line += ": " + code(r.Reason)
		}
		lines = append(lines, line+".")
	}
	if action := p.action(rule("files.protected")); action != gate.Allow && len(p.Policy.Protected) > 0 {
		lines = append(lines, ownLead(action)+"change "+codeList(p.Policy.Protected)+".")
	}
	return lines
}

func ownLead(a gate.Action) string {
	if a == gate.Deny {
		return lead(a) + " "
	}
	return lead(a) + " before you "
}

// code keeps a project's text inert: one line, no markup, no @import, and no section's mark.
func code(s string) string {
	return markdown.CodeSpan(strings.ReplaceAll(text.Safe(s), "<!--", `<\!--`))
}

func codeList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = code(item)
	}
	return strings.Join(quoted, ", ")
}
