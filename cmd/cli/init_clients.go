package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/agent/client"
	"rein/agent/client/all"
	"rein/gate"
	"rein/internal/text"
)

// agentsSetting is the git setting that remembers --agents, for doctor and the next init.
const agentsSetting = "rein.agents"

// A connection is what init did for one client.
type connection struct {
	ID      string `json:"id"`
	File    string `json:"file"`
	Edited  bool   `json:"edited"`
	Problem string `json:"problem,omitempty"`

	client *client.Description
}

func namedClients(names string) (named []*client.Description, err error) {
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(names, ",", " ")))
	if slices.Equal(words, []string{"none"}) {
		return nil, nil
	}
	named = slices.DeleteFunc(all.WithHooks(), func(c *client.Description) bool { return !slices.Contains(words, c.ID) })
	if slices.Sort(words); len(named) == 0 || len(named) != len(slices.Compact(words)) {
		return nil, usagef("--agents takes %s, several with commas, or none; not %q", join(all.IDs(all.WithHooks())), names)
	}
	return named, nil
}

// wantedClients returns the clients that are named, or were last time, or else are found.
func (s *session) wantedClients(names string) ([]*client.Description, error) {
	remembered, _ := s.repo.Config(agentsSetting)
	if names = cmp.Or(names, remembered); names != "" {
		return namedClients(names)
	}
	return slices.DeleteFunc(all.WithHooks(), func(c *client.Description) bool { return !c.Found(s.repo.WorkTree) }), nil
}

// connect adds the clients' hooks and the entry text. A file that it cannot edit
// does not stop the rest of the set-up.
func (s *session) connect(r *initReport, o initOptions) error {
	top := s.repo.WorkTree
	if top == "" {
		return nil
	}
	wanted, err := s.wantedClients(o.agents)
	if err == nil && o.agents != "" {
		err = s.repo.SetConfig(agentsSetting, o.agents)
	}
	if err != nil {
		return err
	}
	for _, c := range wanted {
		done := connection{ID: c.ID, File: c.Hooks.File, client: c}
		if done.Edited, err = c.Install(top); err != nil {
			done.Problem, r.incomplete = err.Error(), true
			s.warn(c.Hooks.File + " is left alone: " + done.Problem)
			entry, _ := c.Add("")
			s.warn("mend it and run rein init again, or add this to it:")
			_, _ = s.stderr.WriteString(entry)
		}
		r.Clients = append(r.Clients, done)
	}
	if len(wanted) > 0 {
		s.linkBinary(o.binary)
	}
	if !o.entry {
		return nil
	}
	for _, file := range client.EntryFiles(top, all.WithHooks()) {
		if changed, err := client.WriteEntry(top, file); err != nil {
			s.warn(file + " is left alone: " + err.Error())
			r.incomplete = true
		} else if changed {
			r.Entry = append(r.Entry, file)
		}
	}
	return nil
}

func (s *session) linkBinary(binary string) {
	// The git hooks keep a copy of what `go run` built, which is gone on exit.
	kept := filepath.Join(s.repo.StateDir(), "bin", "rein")
	if _, err := os.Stat(kept); err == nil && strings.Contains(binary, "go-build") {
		binary = kept
	}
	if err := client.Link(binary); err != nil {
		s.warn("the agents' hooks will find rein only on PATH: " + err.Error())
	}
}

// adviseClients says what still keeps a client from running the hooks.
func (s *session) adviseClients(r *initReport) {
	for _, done := range r.Clients {
		if done.Problem != "" {
			continue
		}
		problems := s.examineClient(done.client)
		trust := done.client.Hooks.Trust
		if trust != "" && done.Edited && len(problems) == 0 {
			problems = []client.Problem{{Fix: trust}}
		}
		for _, p := range problems {
			if p.Fix == trust {
				p.Text = done.client.Title + " needs the hooks trusted once"
			}
			r.Next = append(r.Next, gate.Fix{Label: p.Text, Command: p.Fix})
		}
	}
}

func (s *session) examineClient(c *client.Description) []client.Problem {
	return c.Examine(s.repo.WorkTree, filepath.Dir(s.repo.CommonDir))
}

// committable leaves out the files that git ignores, or cannot add as they are behind a link.
func (s *session) committable(files ...string) []string {
	return slices.DeleteFunc(files, func(file string) bool {
		kept, _ := s.project.NotIgnored([]string{file})
		return len(kept) == 0
	})
}

// ownSettings lists the clients' files that differ from HEAD by rein's hooks alone.
func (s *session) ownSettings(r *initReport) (files []string) {
	for _, done := range r.Clients {
		if done.client.OnlyAdded(s.repo.WorkTree, s.repo.CommittedFile(done.File)) {
			files = append(files, done.File)
		}
	}
	return s.committable(files...)
}

// disconnect removes every client's hooks, and returns the files that held them.
func (s *session) disconnect() (edited []string, complete bool, err error) {
	top := s.repo.WorkTree
	if top == "" {
		return nil, true, nil
	}
	complete = true
	for _, c := range all.WithHooks() {
		committed := s.repo.CommittedFile(c.Hooks.File)
		if c.OnlyAdded(top, committed) && !s.project.Private {
			if err := s.repo.Reset(c.Hooks.File); err != nil {
				return edited, false, err
			}
		}
		if changed, err := c.Uninstall(top, committed); err != nil {
			s.warn(text.Shell(c.Hooks.File) + " is left alone, with any hooks of rein's in it: " + err.Error())
			complete = false
		} else if changed {
			edited = append(edited, c.Hooks.File)
		}
	}
	return edited, complete, s.repo.SetConfig(agentsSetting, "")
}
