package install

import "testing"

// Whatever the user's pipeline says, rein's jobs are YAML, and keep the stage that was chosen.
func FuzzPipeline(f *testing.F) {
	f.Add("stages: [.pre, 'a: b', \"c\\n\"]\njob: {only: [merge_requests]}")
	f.Add("spec: {inputs: {}}\n---\n.s: &s [build]\nstages: *s\ninclude: [{local: a.yml}]\nworkflow: {}")
	f.Add("stages: [merge_request_event]")
	f.Fuzz(func(t *testing.T, content string) {
		pipeline, err := parsePipeline([]byte(content))
		if err != nil {
			return
		}
		written, err := parsePipeline([]byte(pipeline.jobs()))
		if err != nil {
			t.Fatal(err)
		}
		var base struct{ Stage string }
		node := written.Jobs[".rein"]
		if err := node.Decode(&base); err != nil || base.Stage != pipeline.stage() {
			t.Errorf("the stage is %q, want %q: %v", base.Stage, pipeline.stage(), err)
		}
	})
}
