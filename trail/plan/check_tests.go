package plan

import (
	"path"
	"slices"
	"strings"
)

// checkTests finds the tests that open tasks name, and that neither exist nor are promised.
func (p *Plan) checkTests(top string) (all []Finding) {
	promised := p.promises()
	repos := map[string]*sources{}
	for i, t := range p.Tasks {
		if t.Done {
			continue
		}
		if repos[t.Repo] == nil {
			dir, err := RepoDir(top, t.Repo)
			if err != nil {
				all = append(all, t.fault(t.lines.repo, UnknownRepo, "cannot be placed: %v", err))
				continue
			}
			repos[t.Repo] = &sources{top: dir, content: map[string]string{}}
		}
		for _, command := range t.Verification {
			for _, test := range testsNamed(command) {
				if promised[i].covers(test) || test.exists(repos[t.Repo]) || inherited(promised, i, test) {
					continue
				}
				f := t.fault(t.lines.verification, UnknownTest, "runs %s, which does not exist; if this task or one that it depends on writes it, name %s under Acceptance", test.shown, test.names[0])
				f.Blocking = !promised[i].addsTests()
				all = append(all, f)
			}
		}
	}
	return all
}

// A promise is what a task says that it will do.
type promise struct {
	text  string // in lower case, without its commands
	area  []string
	after []int // the tasks that it depends on
}

func (p *Plan) promises() []promise {
	all := make([]promise, len(p.Tasks))
	for i, t := range p.Tasks {
		text := t.Text
		for _, command := range t.Verification {
			if !strings.Contains(text, command) { // it is wrapped or indented
				text, command = strings.Join(strings.Fields(text), " "), strings.Join(strings.Fields(command), " ")
			}
			text = strings.Replace(text, command, "", 1)
		}
		all[i] = promise{text: strings.ToLower(text), area: t.Area}
		for _, id := range t.DependsOn {
			if k := p.position(id); k >= 0 {
				all[i].after = append(all[i].after, k)
			}
		}
	}
	return all
}

func (p promise) covers(test namedTest) bool {
	return slices.ContainsFunc(test.names, func(name string) bool { return strings.Contains(p.text, strings.ToLower(name)) }) ||
		slices.ContainsFunc(p.area, func(area string) bool {
			return strings.HasPrefix(path.Clean(test.file), path.Clean(strings.TrimRight(area, "*"))+"/")
		})
}

// addsTests reports whether the task speaks of writing tests, which may be the named ones.
func (p promise) addsTests() bool {
	words := strings.Fields(plain(p.text))
	for i, word := range words {
		if (word == "test" || word == "tests") && slices.ContainsFunc(words[max(0, i-4):i], func(verb string) bool {
			return slices.Contains([]string{"add", "adds", "write", "writes", "create", "creates", "new", "with"}, verb)
		}) {
			return true
		}
	}
	return false
}

// inherited reports whether a task that this one depends on, however far back, promises the test.
func inherited(all []promise, task int, test namedTest) bool {
	seen := make([]bool, len(all))
	for queue := []int{task}; len(queue) > 0; queue = queue[1:] {
		for _, i := range all[queue[0]].after {
			if seen[i] {
				continue
			}
			if all[i].covers(test) {
				return true
			}
			seen[i], queue = true, append(queue, i)
		}
	}
	return false
}
