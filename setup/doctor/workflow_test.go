package doctor

import (
	"slices"
	"testing"
)

func FuzzWorkflow(f *testing.F) {
	f.Add("on: [push]\njobs: {rein: {steps: [{run: rein verify}]}}")
	f.Add("on: {workflow_run: {workflows: [a]}}\nenv: &e {A: b}\njobs: {a: {env: *e, environment: x}, b: 1}")
	f.Add("on: &a [*a]\njobs: {a: {}}")
	f.Fuzz(func(t *testing.T, content string) {
		jobs, err := parseWorkflow("rein.yml", []byte(content))
		if err != nil && len(jobs) > 0 {
			t.Errorf("%d jobs beside the error %v", len(jobs), err)
		}
	})
}

func TestEachFormOfTriggerIsRead(t *testing.T) {
	for _, on := range []string{"push", "[push]", "{push: {branches: [pull_request]}}", "\n  push:"} {
		jobs, err := parseWorkflow("rein.yml", []byte("on: "+on+"\njobs: {a: {name: rein}}"))
		if err != nil || len(jobs) != 1 || jobs[0].name != "rein" || !slices.Equal(jobs[0].triggers, []string{"push"}) {
			t.Errorf("on: %s gave %+v, %v", on, jobs, err)
		}
	}
}
