package ci

import (
	"maps"
	"os"
	"reflect"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"
)

func read[T any](t *testing.T, name string) (file T) {
	t.Helper()
	data, err := os.ReadFile(name)
	if err == nil {
		err = yaml.Unmarshal(data, &file)
	}
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// A second trigger would run a second check named rein, from a copy of the workflow that the author can edit.
func TestWorkflowHasOneTriggerForAPullRequest(t *testing.T) {
	workflow := read[struct{ On map[string]yaml.Node }](t, "workflow.yml")
	got, want := slices.Sorted(maps.Keys(workflow.On)), []string{"merge_group", "pull_request_target", "push"}
	if !slices.Equal(got, want) {
		t.Errorf("the triggers are %v, want %v", got, want)
	}
}

type gitLabJob struct {
	Stage, Image string
	Variables    struct {
		Depth    string `yaml:"GIT_DEPTH"`
		Strategy string `yaml:"GIT_STRATEGY"`
		Checkout string `yaml:"GIT_CHECKOUT"`
	}
	Before []string `yaml:"before_script"`
	Script []string
}

type gitLabFile struct {
	Workflow struct{ Rules []struct{ If, When string } }
	Alone    gitLabJob `yaml:"rein"`
	Base     gitLabJob `yaml:".rein"`
	Landed   gitLabJob `yaml:"rein-landed"`
}

// gitlab.yml must stand alone, since it may be pasted. It is still to do as the files that rein init writes.
func TestGitLabsOneJobIsMadeOfTheTemplates(t *testing.T) {
	alone, jobs := read[gitLabFile](t, "gitlab.yml"), read[gitLabFile](t, "gitlab/rein.yml")
	want := jobs.Base
	want.Before, want.Script = nil, slices.Concat(jobs.Base.Before, jobs.Landed.Script)
	if len(want.Script) == 0 || !reflect.DeepEqual(alone.Alone, want) {
		t.Errorf("the job is %+v, want %+v", alone.Alone, want)
	}
	if want := read[gitLabFile](t, "gitlab/pipeline.yml").Workflow; !reflect.DeepEqual(alone.Workflow, want) {
		t.Errorf("the workflow is %+v, want %+v", alone.Workflow, want)
	}
}
