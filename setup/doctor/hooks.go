package doctor

import (
	"rein/githooks"
	"rein/internal/text"
	"rein/project"
	"rein/setup/install"
)

func examineHooks(p *project.Project, d *findings) {
	switch missing := githooks.Missing(p.Repo); {
	case len(missing) > 0:
		d.problem("hooks", "git does not reach rein from "+text.Join(missing), "rein init")
	case len(githooks.Edited(p.Repo)) > 0:
		d.problem("hooks", githooks.EditedWarning(githooks.Edited(p.Repo)), "rein init")
	case githooks.SwitchedOff(p.Repo) != "":
		d.problem("hooks", githooks.SwitchedOff(p.Repo)+"=0 switches them off", "unset "+githooks.SwitchedOff(p.Repo))
	case !githooks.FindsBinary(p.Repo):
		d.problem("hooks", "the rein binary that they name is gone", "rein init")
	default:
		d.fine("hooks", "active")
	}
	if githooks.LacksLFS(p.Repo) {
		d.problem("lfs", "git-lfs is not found, so a push cannot upload its content", "install Git LFS: https://git-lfs.com")
	}
}

func examineClients(p *project.Project, d *findings) {
	wanted, err := install.WantedClients(p, "")
	if err != nil {
		d.problem("agents", err.Error(), "git config --unset "+install.ClientsSetting)
	}
	for _, c := range wanted {
		problems := install.ExamineClient(p, c)
		for _, problem := range problems {
			d.problem(c.ID, problem.Text, problem.Fix)
		}
		if len(problems) == 0 {
			d.fine(c.ID, "hooks in "+c.Hooks.File)
		}
	}
}
