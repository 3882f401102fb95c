package detect

import (
	"path"
	"slices"
	"strings"
)

// The functions here say whether a project below another is part of the same build.

func always(*tree, string, string) bool { return true }

// isMavenModule reports whether a chain of <module> elements leads from dir to sub.
func isMavenModule(t *tree, dir, sub string) bool {
	for parent := sub; parent != dir; {
		parent = folder(parent)
		if pom := t.first(parent, "pom.xml"); pom != "" {
			name := strings.ToLower(relative(parent, sub))
			if containsAny(t.lowerText(pom), ">"+name+"</module>", "/"+name+"</module>", name+"/</module>", name+"/pom.xml</module>") {
				return parent == dir || isMavenModule(t, dir, parent)
			}
		}
	}
	return false
}

// isGradleSubproject is false for a build with settings of its own.
func isGradleSubproject(t *tree, dir, sub string) bool {
	return base(sub) == "buildSrc" || base(sub) == "build-logic" ||
		folder(t.nearest(sub, "settings.gradle", "settings.gradle.kts")) == dir
}

func isUmbrellaApp(t *tree, dir, sub string) bool {
	return folder(sub) == path.Join(dir, "apps") && t.shows(dir, sign{"mix.exs", "apps_path"}) != ""
}

// inSolution reports whether a solution lists a .NET project, which then needs no commands of its own.
func (t *tree) inSolution(project string) bool {
	if t.solutions == nil {
		all := "\n"
		for _, file := range slices.Concat(t.glob(".", "**/*.sln"), t.glob(".", "**/*.slnx")) {
			all += t.lowerText(file)
		}
		t.solutions = &all
	}
	name := strings.ToLower(base(project)) + `"`
	return containsAny(*t.solutions, `"`+name, `\`+name, "/"+name)
}
