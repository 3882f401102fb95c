package install

// A Step is something that only an admin of the forge can do.
type Step struct {
	Text    string   `json:"text"`
	Details []string `json:"details,omitempty"`
}

func step(text string, details ...string) Step { return Step{text, details} }

// adminSteps lists them in an order that never locks the team out: the status is required last.
func adminSteps(forge Forge, home string) []Step {
	source := step("Put a copy of rein's source on the forge, where jobs can read it, and set these variables:",
		"REIN_REPOSITORY  its owner/name",
		"REIN_REF         the full id of a commit of it")
	first := step("Land rein's set-up on "+home+" before you list anyone: a team's changes need a colleague's approval.",
		"rein review approve && git commit -m 'Set up rein' && git push")
	people := step("Make the witness's key. List it, and the account of each person who reviews, your own too:",
		"ssh-keygen -q -t ed25519 -N '' -f ~/rein-witness",
		`rein trust add witness@example.com "$(cat ~/rein-witness.pub)" --witness`,
		"rein trust add EMAIL --login NAME")
	land := step("Land that list on " + home + ", and delete the private key from your own machine.")
	service := "Or keep this running on a machine of your own, with that key and token: rein forge sync --watch"
	switch forge {
	case GitHub:
		return []Step{source,
			step("Write the same two values in "+witnessFile(forge)+", and stage it.",
				"Whoever can push can change a variable, so the witness reads none."),
			first, people,
			step("Make the environment rein-witness, and limit its deployment branches to "+home+".",
				"Give it the private key as the secret REIN_WITNESS_KEY. Never make that a secret of the repository."),
			land,
			step("Protect "+home+`: require the status "rein", and forbid force pushes and deletion.`,
				`Switch off "Dismiss stale pull request approvals", or a clean rebase loses its approval.`),
		}
	case GitLab:
		source.Details[0] = "REIN_URL         its git URL"
		return []Step{source, first, people,
			step("Copy "+witnessFile(forge)+" to the .gitlab-ci.yml of a private project that only admins can reach.",
				"There, set the variables above, REIN_PROJECT (this project's path), REIN_WITNESS_KEY (the private key)",
				"and REIN_FORGE_TOKEN (an access token for this project, with the scopes api and write_repository).",
				"Give it a pipeline schedule, and a trigger that this project's merge request webhook calls.", service),
			land,
			step("Protect "+home+`, and turn on "Pipelines must succeed".`,
				`Choose "Keep approvals" for when a commit is added, or a clean rebase may lose its approval.`),
		}
	default:
		source.Details = append(source.Details, "REIN_ARCHIVE     the URL of a release archive, unless the runners have Go")
		return []Step{source, first, people,
			step("Copy "+witnessFile(forge)+" to the workflows of a private repository that only admins can reach.",
				"There, set the variables above and REIN_PROJECT (this repository's owner/name), and the secrets",
				"REIN_WITNESS_KEY (the private key) and REIN_FORGE_TOKEN (of an account that can write here).",
				"Give it a runner of its own, labelled rein-witness. Any branch can read this repository's secrets.", service),
			land,
			step("Protect "+home+`: require the status "rein", and forbid force pushes.`,
				`Switch off "Dismiss stale approvals": rein says when an approval is stale.`),
		}
	}
}
