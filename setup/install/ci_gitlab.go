package install

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"rein/internal/config"
	"rein/internal/document"
	"rein/internal/state"
	"rein/project"
)

// GitLab's own file, and the one with rein's jobs that it is to include.
const (
	PipelineFile = ".gitlab-ci.yml"
	JobsFile     = ".gitlab/ci/rein.yml"
)

const includeJobs = "include:\n  - local: " + JobsFile + "\n"

// A Pipeline is GitLab's file, as far as rein's jobs depend on it.
type Pipeline struct {
	Stages   yaml.Node            `yaml:"stages"`
	Include  yaml.Node            `yaml:"include"`
	Workflow yaml.Node            `yaml:"workflow"`
	Jobs     map[string]yaml.Node `yaml:",inline"`

	// Text holds the file and the project's own files that it includes by name, without their comment lines.
	Text string `yaml:"-"`
}

// ReadPipeline reads the project's PipelineFile.
func ReadPipeline(p *project.Project) (Pipeline, error) {
	data, err := p.WorkFile(PipelineFile)
	if err != nil {
		return Pipeline{}, err
	}
	pipeline, err := parsePipeline(data)
	for _, name := range config.Scalars(&pipeline.Include) {
		if name = strings.TrimPrefix(name, "/"); name != JobsFile {
			included, _ := p.WorkFile(name) // most are not files
			pipeline.Text += "\n" + withoutComments(string(included))
		}
	}
	return pipeline, err
}

func parsePipeline(data []byte) (Pipeline, error) {
	content, err := config.Text(PipelineFile, data)
	if err != nil {
		return Pipeline{}, err
	}
	content = strings.ReplaceAll(content, "\r\n", "\n")
	// A header with the pipeline's inputs may come first, as a document of its own.
	documents := strings.Split(content, "\n---\n")
	pipeline, fault := config.DecodeYAML[Pipeline](PipelineFile, documents[len(documents)-1])
	if fault != nil {
		return Pipeline{}, fault
	}
	pipeline.Text = withoutComments(content)
	return pipeline, nil
}

func withoutComments(content string) string {
	isComment := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "#") }
	return strings.Join(slices.DeleteFunc(strings.Split(content, "\n"), isComment), "\n")
}

// IncludesRein reports whether the pipeline includes JobsFile.
func (p Pipeline) IncludesRein() bool {
	return slices.ContainsFunc(config.Scalars(&p.Include), func(name string) bool {
		matches, _ := filepath.Match(strings.TrimPrefix(name, "/"), JobsFile)
		return matches
	})
}

// Has reports whether the file itself defines the job.
func (p Pipeline) Has(job string) bool { return p.Jobs[job].Kind != 0 }

// stage returns one that the pipeline has.
func (p Pipeline) stage() string {
	stages := slices.DeleteFunc(config.Scalars(&p.Stages), func(stage string) bool { return strings.HasPrefix(stage, ".") })
	includesOthers := slices.ContainsFunc(config.Scalars(&p.Include), func(word string) bool { return word != "local" && word != JobsFile })
	switch {
	case len(stages) > 0 && !slices.Contains(stages, "test"):
		return stages[0]
	case len(stages) == 0 && includesOthers:
		return ".post" // an included file may list the stages, and this one is always there
	default:
		return "test"
	}
}

// jobs returns JobsFile for this pipeline. A job for a kind of pipeline that the project does
// not run would start a second one, and either of the two might then gate the merge.
func (p Pipeline) jobs() string {
	jobs := template("gitlab/rein.yml")
	letters := strings.ReplaceAll(strings.ToLower(p.Text), "_", "")
	switch {
	case p.Workflow.Kind != 0: // it chooses the pipelines
	case strings.Contains(letters, "mergerequest"):
		jobs = withoutLines(jobs, "$CI_COMMIT_BRANCH")
	default:
		jobs = withoutLines(jobs, "merge_request_event")
	}
	return strings.Replace(jobs, "stage: test", "stage: "+strconv.QuoteToASCII(p.stage()), 1)
}

func writeGitLab(p *project.Project, r *Report) error {
	if !has(p, PipelineFile) {
		if err := r.CI.create(p, initialFile{PipelineFile, template("gitlab/pipeline.yml") + "\n" + includeJobs}); err != nil {
			return err
		}
	}
	pipeline, err := ReadPipeline(p)
	if err != nil {
		return err
	}
	for _, f := range []initialFile{{JobsFile, pipeline.jobs()}, {witnessFile(GitLab), template("gitlab/rein-witness.yml")}} {
		if err := r.CI.create(p, f); err != nil {
			return err
		}
	}
	if pipeline.IncludesRein() {
		return nil
	}
	if err := addInclude(p, pipeline); err != nil {
		r.warn(PipelineFile + " is left alone: " + err.Error())
		r.warn("then add this to its include list: - local: " + JobsFile)
		r.Incomplete = true
		return nil
	}
	r.CI.Edited = append(r.CI.Edited, PipelineFile)
	return nil
}

// addInclude adds lines at the end of the user's file, if that changes nothing else.
func addInclude(p *project.Project, pipeline Pipeline) error {
	for _, job := range []string{"rein", ".rein", "rein-checks", "rein-landed"} {
		if pipeline.Has(job) {
			return errors.New("its job " + job + " has a name that rein needs; remove or rename that")
		}
	}
	if pipeline.Include.Kind != 0 {
		return errors.New("it includes other files; check that rein's jobs fit them")
	}
	data, err := p.WorkFile(PipelineFile)
	if err != nil {
		return err
	}
	added := includeJobs
	if len(data) > 0 && data[len(data)-1] != '\n' {
		added = "\n" + added
	}
	data = append(data, strings.ReplaceAll(added, "\n", document.Newline(string(data)))...)
	if after, err := parsePipeline(data); err != nil || !after.IncludesRein() || len(after.Jobs) != len(pipeline.Jobs) {
		return errors.New("lines cannot be added at its end; open it")
	}
	file := filepath.Join(p.Top, PipelineFile)
	was, err := os.Lstat(file)
	if err != nil || !was.Mode().IsRegular() {
		return errors.New("it is not a plain file; open what it leads to")
	}
	return state.Overwrite(file, data, was)
}
