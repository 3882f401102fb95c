package install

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
	"rein/project"
)

// ClientsSetting is the git setting that remembers --agents, for doctor and the next init.
const ClientsSetting = "rein.agents"

// A Connection is what init did for one client.
type Connection struct {
	ID      string `json:"id"`
	File    string `json:"file"`
	Edited  bool   `json:"edited"`
	Problem string `json:"problem,omitempty"`

	Client *client.Description `json:"-"`
}

// NamedClients reads a list of clients as --agents takes it.
func NamedClients(names string) (named []*client.Description, err error) {
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(names, ",", " ")))
	if slices.Equal(words, []string{"none"}) {
		return nil, nil
	}
	named = slices.DeleteFunc(all.WithHooks(), func(c *client.Description) bool { return !slices.Contains(words, c.ID) })
	if slices.Sort(words); len(named) == 0 || len(named) != len(slices.Compact(words)) {
		return nil, gate.Usagef("--agents takes %s, several with commas, or none; not %q", text.Join(all.IDs(all.WithHooks())), names)
	}
	return named, nil
}

// WantedClients returns the clients that are named, or were last time, or else are found.
func WantedClients(p *project.Project, names string) ([]*client.Description, error) {
	remembered, _ := p.Repo.Config(ClientsSetting)
	if names = cmp.Or(names, remembered); names != "" {
		return NamedClients(names)
	}
	return slices.DeleteFunc(all.WithHooks(), func(c *client.Description) bool { return !c.Found(p.Repo.WorkTree) }), nil
}

// connect adds the clients' hooks and the entry text. A file that it cannot edit
// does not stop the rest of the set-up.
func connect(p *project.Project, r *Report, o Options) error {
	top := p.Repo.WorkTree
	if top == "" {
		return nil
	}
	wanted, err := WantedClients(p, o.Agents)
	if err == nil && o.Agents != "" {
		err = p.Repo.SetConfig(ClientsSetting, o.Agents)
	}
	if err != nil {
		return err
	}
	for _, c := range wanted {
		done := Connection{ID: c.ID, File: c.Hooks.File, Client: c}
		done.Edited, err = c.Install(top)
		if err != nil {
			done.Problem, r.Incomplete = err.Error(), true
		}
		r.Clients = append(r.Clients, done)
	}
	if len(wanted) > 0 {
		linkBinary(p, r, o.Binary)
	}
	if !o.Entry {
		return nil
	}
	for _, file := range client.EntryFiles(top, all.WithHooks()) {
		if changed, err := client.WriteEntry(top, file); err != nil {
			r.warn(file + " is left alone: " + err.Error())
			r.Incomplete = true
		} else if changed {
			r.Entry = append(r.Entry, file)
		}
	}
	return nil
}

func linkBinary(p *project.Project, r *Report, binary string) {
	// The git hooks keep a copy of what `go run` built, which is gone on exit.
	kept := filepath.Join(p.Repo.StateDir(), "bin", "rein")
	if _, err := os.Stat(kept); err == nil && strings.Contains(binary, "go-build") {
		binary = kept
	}
	if err := client.Link(binary); err != nil {
		r.warn("the agents' hooks will find rein only on PATH: " + err.Error())
	}
}

// adviseClients says what still keeps a client from running the hooks.
func adviseClients(p *project.Project, r *Report) {
	for _, done := range r.Clients {
		if done.Problem != "" {
			continue
		}
		problems := ExamineClient(p, done.Client)
		trust := done.Client.Hooks.Trust
		if trust != "" && done.Edited && len(problems) == 0 {
			problems = []client.Problem{{Fix: trust}}
		}
		if done.Edited && len(committable(p, done.File)) == 0 && !p.Private {
			r.warn("git ignores " + done.File + ", so each colleague must run rein init to connect " + done.Client.Title)
		}
		for _, problem := range problems {
			if problem.Fix == trust {
				problem.Text = done.Client.Title + " needs the hooks trusted once"
			}
			r.Next = append(r.Next, gate.Fix{Label: problem.Text, Command: problem.Fix})
		}
	}
}

// ExamineClient returns what keeps a client from running rein's hooks in the project.
func ExamineClient(p *project.Project, c *client.Description) []client.Problem {
	return c.Examine(p.Repo.WorkTree, filepath.Dir(p.Repo.CommonDir))
}

// committable leaves out the files that git ignores, or cannot add as they are behind a link.
func committable(p *project.Project, files ...string) []string {
	return slices.DeleteFunc(files, func(file string) bool {
		kept, _ := p.NotIgnored([]string{file})
		return len(kept) == 0
	})
}

// ownSettings lists the clients' files that differ from HEAD by rein's hooks alone.
func ownSettings(p *project.Project, r *Report) (files []string) {
	for _, done := range r.Clients {
		if done.Client.OnlyAdded(p.Repo.WorkTree, p.Repo.CommittedFile(done.File)) {
			files = append(files, done.File)
		}
	}
	return committable(p, files...)
}
