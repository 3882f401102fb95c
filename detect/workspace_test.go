package detect

import (
	"fmt"
	"testing"
)

// workspace has a member whose linter fixes files, and one whose linter does not.
func workspace(slot Slot, script string) repo {
	return repo{
		"package.json":          fmt.Sprintf(`{"workspaces": ["apps/*"], "scripts": {%q: %q}}`, slot, script),
		"apps/web/package.json": `{"name": "@shop/web", "scripts": {"lint": "biome check --write .", "test": "ava"}}`,
		"apps/api/package.json": `{"name": "api", "scripts": {"lint": "eslint .", "test": "ava"}}`,
		"turbo.json":            `{"tasks": {"verify": {"dependsOn": ["^lint"]}}}`,
	}
}

func TestFixerInMember(t *testing.T) {
	for _, script := range []string{
		"npm run lint --workspaces", "npm run lint -w apps/web", "npm --workspace=@shop/web run lint", "npm run lint -w apps",
		"pnpm -r lint", "pnpm --filter web lint", "pnpm -F './apps/**' run lint", "pnpm --filter '@shop/*' lint",
		"pnpm --filter '!api' lint", "pnpm --filter '...[main]' lint", "pnpm -C apps/web lint", "bun run --filter '*' lint",
		"yarn workspace @shop/web lint", "yarn workspaces foreach -Ap run lint", "yarn workspaces run lint",
		"turbo lint", "npx turbo run build lint", "turbo run @shop/web#lint", "turbo run verify", "lerna run lint --scope=@shop/web",
		"nx run-many -t build,lint", "pnpm nx affected --target=lint", "nx run @shop/web:lint",
	} {
		p, err := Find(workspace(Lint, script).files(), ".")
		if got, want := summary(p, Lint), "apps/api: npm run lint; apps/web: biome check ."; err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", script, got, err, want)
		}
	}
}

func TestFilterSparesFixer(t *testing.T) {
	for _, script := range []string{
		"npm run lint -w api", "pnpm --filter '!@shop/web' lint", "yarn workspace api lint", "turbo run lint --filter=api",
		"lerna run lint --ignore @shop/web", "nx run-many -t lint -p api", "nx run api:lint",
	} {
		p, err := Find(workspace(Lint, script).files(), ".")
		if got, want := summary(p, Lint), "npm run lint; apps/web: biome check ."; err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", script, got, err, want)
		}
	}
}

var workspaceExamples = []example{
	{"the top has one member's linter", workspace(Lint, "eslint ."), Lint, "npm run lint; apps/web: biome check ."},
	{"the top tests all", workspace(Test, "pnpm -r test"), Test, "npm run test"},
	{"the top tests one", workspace(Test, "pnpm -F api test"), Test, "npm run test; [apps/web]"},
	{"the top tests itself", workspace(Test, "ava"), Test, "npm run test; apps/api: npm run test; apps/web: npm run test"},
	{"nx's executor fixes", repo{"package.json": `{"scripts": {"lint": "nx run-many -t lint"}}`,
		"libs/a/project.json": `{"targets": {"lint": {"executor": "@nx/eslint:lint", "options": {"fix": true}}}}`}, Lint, ""},
	{"a script's own flag", repo{"package.json": `{"scripts": {"lint": "yarn js --include a", "js": "eslint --fix"}}`}, Lint, ""},
	{"the top is included", repo{"package.json": `{"scripts": {"lint": "pnpm -r --include-workspace-root js", "js": "xo --fix"}}`},
		Lint, ""},
	{"lerna's own list", repo{"package.json": `{"scripts": {"lint": "lerna run lint"}}`, "lerna.json": `{"packages": ["p/*"]}`,
		"p/a/package.json": `{"scripts": {"lint": "prettier --write ."}}`}, Lint, ""},
	{"a library for angular", repo{"package.json": `{"devDependencies": {"@angular/core": "21"}}`}, Render, ""},
	{"a library for next", repo{"package.json": `{"devDependencies": {"next": "15"}, "scripts": {"dev": "next dev demo"}}`}, Render, ""},
	{"an app by its script", repo{"package.json": `{"dependencies": {"next": "15"}, "scripts": {"dev": "next dev"}}`},
		Render, "next dev --port {port}"},
	{"an app by its settings", repo{"package.json": `{"dependencies": {"nuxt": "3"}}`, "nuxt.config.ts": ""},
		Render, "nuxt dev --port {port}"},
}

// No script at the top makes a member's fixer a command.
func FuzzWorkspaceScript(f *testing.F) {
	for _, seed := range []string{"pnpm -F", "turbo run verify --filter=[", "nx run-many -t=, -p", "yarn workspace {a}... lint"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		p, _ := Find(workspace(Lint, script).files(), ".")
		for _, c := range p.Commands {
			if c.Slot == Lint && c.Dir == "apps/web" && c.Run != "biome check ." {
				t.Fatalf("%q: got %q", script, c.Run)
			}
		}
	})
}
