package doctor

import (
	"slices"
	"strings"

	"rein/gate"
	"rein/internal/text"
	"rein/project"
	"rein/setup/install"
)

const (
	initCI    = "rein init --ci"
	replaceIt = "; if a branch may have read the key, replace it"
)

// examineCI reads the project's workflows. It cannot see the forge's settings, such as where a secret is kept.
func examineCI(p *project.Project, d *findings, rules gate.Rules) {
	hasWitness := len(rules.Witnesses()) > 0
	examinePipeline(p, d, hasWitness)
	before := len(*d)
	// Forgejo's choice is the first folder that exists. Only then is it worth asking which forge this is.
	jobs := readJobs(p, d, install.WorkflowFolder(p, install.Forgejo))
	if len(jobs) == 0 {
		return
	}
	isGitHub := strings.HasPrefix(jobs[0].file, ".github/") && install.FindForge(p) == install.GitHub
	for _, j := range jobs {
		examineTriggers(d, j, isGitHub, hasWitness)
		switch {
		case !j.says(`(?i)REIN_WITNESS_KEY`):
		case isGitHub:
			examineWitnessJob(d, j, jobs)
		default:
			d.problem("ci", j.file+" uses the witness's key, and on this forge any branch can read a repository's secrets",
				"move that workflow and its secrets to a repository that only admins can reach"+replaceIt)
		}
	}
	if hasWitness {
		examineCover(d, jobs, rules)
	}
	if len(*d) == before {
		d.fine("ci", "no fault in the workflows; the forge's own settings were not checked")
	}
}

func examineTriggers(d *findings, j job, isGitHub, hasWitness bool) {
	edit := "edit " + text.Shell(j.file)
	switch {
	case j.says(`--checks-only`) && j.on("pull_request_target", "pull_request_review", "workflow_run", "issue_comment"):
		d.problem("ci", j.file+" runs unreviewed code on a trigger that brings secrets", edit+", and keep pull_request alone")
	case j.name != "rein" || !isGitHub:
	case hasWitness && j.on("pull_request", "pull_request_target"):
		d.problem("ci", j.file+" has a job named rein, which blocks a pull request even when the witness's status passes",
			"remove that file, then run: "+initCI)
	case j.on("pull_request_target") && !j.on("pull_request"):
		d.fine("ci", j.file+" needs pull_request_target, which GitHub disables on a public repository until an admin allows it")
	}
}

// examineWitnessJob looks at a job on GitHub that holds the witness's key.
func examineWitnessJob(d *findings, j job, all []job) {
	edit := "edit " + text.Shell(j.file)
	wakesIt := func(other job) bool {
		return other.on("pull_request_review") && slices.Contains(j.follows, other.workflow)
	}
	switch {
	case !j.hasEnvironment:
		d.problem("ci", j.file+" takes the witness's key from the repository's secrets, which any branch can read",
			"keep the key in an environment that only the default branch may use"+replaceIt)
	case j.on("pull_request", "pull_request_review"):
		d.problem("ci", j.file+" holds the witness's key, and a pull request runs its own copy of it", edit+", and use workflow_run")
	case j.says(`\bvars\.`):
		d.problem("ci", j.file+" holds the witness's key, and reads a variable that whoever can push can change", edit)
	case j.says(`(?m)^REIN_REF$`) && !j.says(`(?m)^REIN_REF\n[0-9a-fA-F]{40,64}$`):
		d.problem("ci", j.file+" does not name rein's source by a full commit id", edit+", and fill in REIN_REPOSITORY and REIN_REF")
	case !slices.ContainsFunc(all, wakesIt):
		d.problem("ci", "no review starts "+j.file+": it follows no workflow that runs on pull_request_review", initCI)
	}
}

// examineCover looks for the two jobs that a witness's status relies on.
func examineCover(d *findings, jobs []job, rules gate.Rules) {
	verifiesPush := func(j job) bool { return j.on("push") && (j.name == "rein" || j.says(`rein"? verify`)) }
	if !slices.ContainsFunc(jobs, verifiesPush) {
		d.problem("ci", "no workflow verifies a push, so nothing would catch a forged status", initCI)
	}
	runsChecks := func(j job) bool { return j.name == "rein-checks" && j.on("pull_request") }
	if len(rules.Checks.Require) > 0 && !slices.ContainsFunc(jobs, runsChecks) {
		d.problem("ci", "no job named rein-checks runs on pull_request, so a change by someone without rein cannot pass", initCI)
	}
}

// examinePipeline does the same for GitLab.
func examinePipeline(p *project.Project, d *findings, hasWitness bool) {
	pipeline, err := install.ReadPipeline(p)
	jobs, _ := p.WorkFile(install.JobsFile)
	switch {
	case err != nil: // GitLab reports that
	case strings.Contains(pipeline.Text, "REIN_WITNESS_KEY"), strings.Contains(pipeline.Text, "forge sync"):
		d.problem("ci", install.PipelineFile+" runs the witness, and whoever may merge can read this project's protected variables",
			"move that job and its variables to a project that only admins can reach"+replaceIt)
	case hasWitness && pipeline.Has("rein"):
		d.problem("ci", install.PipelineFile+" has a job named rein, so GitLab refuses the witness's status of that name",
			"remove that job, then run: "+initCI)
	case jobs != nil && !pipeline.IncludesRein():
		d.problem("ci", install.PipelineFile+" does not include "+install.JobsFile, initCI)
	}
}
