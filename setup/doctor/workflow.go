package doctor

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"rein/internal/config"
	"rein/project"
)

// A job is one job of a workflow on GitHub, Gitea or Forgejo.
type job struct {
	file, name     string
	workflow       string   // the workflow's name
	triggers       []string // the events that start it
	follows        []string // the workflows that start it
	hasEnvironment bool
	words          string // each key and value of the job and of its workflow's env, a line each
}

func (j job) on(triggers ...string) bool {
	return slices.ContainsFunc(triggers, func(t string) bool { return slices.Contains(j.triggers, t) })
}

func (j job) says(pattern string) bool { return regexp.MustCompile(pattern).MatchString(j.words) }

// readJobs reads the workflows in a folder. It reports a fault only in one that names rein.
func readJobs(p *project.Project, d *findings, folder string) (jobs []job) {
	entries, _ := os.ReadDir(filepath.Join(p.Top, folder))
	for _, entry := range entries {
		file := folder + "/" + entry.Name()
		if extension := path.Ext(file); extension != ".yml" && extension != ".yaml" {
			continue
		}
		data, _ := p.WorkFile(file)
		if !regexp.MustCompile(`(?i)\brein(\b|_)`).Match(data) {
			continue
		}
		found, err := parseWorkflow(file, data)
		if err != nil {
			d.problem("ci", err.Error(), fixOf(err))
		}
		jobs = append(jobs, found...)
	}
	return jobs
}

func parseWorkflow(file string, data []byte) (jobs []job, err error) {
	content, err := config.Text(file, data)
	if err != nil {
		return nil, err
	}
	w, fault := config.DecodeYAML[struct {
		Name    string
		On, Env yaml.Node
		Jobs    map[string]yaml.Node
	}](file, content)
	if fault != nil {
		return nil, fault
	}
	var events map[string]yaml.Node
	triggers := config.Scalars(&w.On)
	if w.On.Decode(&events) == nil { // it may also be a word, or a list
		triggers = slices.Collect(maps.Keys(events))
	}
	follows := events["workflow_run"]
	for _, id := range slices.Sorted(maps.Keys(w.Jobs)) {
		node := w.Jobs[id]
		var fields struct {
			Name        string
			Environment yaml.Node
		}
		_ = node.Decode(&fields) // the forge reports a job that is no mapping
		jobs = append(jobs, job{
			file: file, name: cmp.Or(fields.Name, id), workflow: w.Name, triggers: triggers, follows: config.Scalars(&follows),
			hasEnvironment: fields.Environment.Kind != 0,
			words:          strings.Join(slices.Concat(config.Scalars(&w.Env), config.Scalars(&node)), "\n"),
		})
	}
	return jobs, nil
}
