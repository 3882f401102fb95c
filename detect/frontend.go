package detect

import (
	"path"
	"slices"
	"strings"
)

// frameworks are in order, since most of them also depend on vite.
var frameworks = []struct {
	dependency, serve string
	page              bool // it is an app only if it has an index.html
}{
	{dependency: "next", serve: "next dev --port {port}"},
	{dependency: "nuxt", serve: "nuxt dev --port {port}"},
	{dependency: "astro", serve: "astro dev --port {port}"},
	{dependency: "gatsby", serve: "gatsby develop --port {port}"},
	{dependency: "@angular/cli", serve: "ng serve --port {port}"},
	{dependency: "@angular/core", serve: "ng serve --port {port}"},
	{dependency: "@docusaurus/core", serve: "docusaurus start --no-open --port {port}"},
	{dependency: "@sveltejs/kit", serve: "vite dev --port {port} --strictPort"},
	{dependency: "@react-router/dev", serve: "react-router dev --port {port} --strictPort"},
	{dependency: "@remix-run/dev", serve: "remix vite:dev --port {port} --strictPort"},
	{dependency: "@vue/cli-service", serve: "vue-cli-service serve --port {port}"},
	{dependency: "react-scripts", serve: "react-scripts start"}, // reads $PORT
	{dependency: "vite", serve: "vite --port {port} --strictPort", page: true},
}

func (n nodeFolder) addRender(f *finding) {
	p := n.nodePackage(n.dir)
	for _, framework := range frameworks {
		if !p.needs(framework.dependency) {
			continue
		}
		if framework.page && !n.isViteApp() || !framework.page && !p.serves(framework.serve) {
			continue
		}
		serve := framework.serve
		if n.manager == "yarn" {
			serve = "yarn run " + serve
		}
		f.subtype = Frontend
		f.commands = append(f.commands, Command{Render, n.dir, serve, path.Join(n.dir, "package.json"), "http://localhost:{port}/"})
		return
	}
}

// serves tells an app from a plugin, which has the framework only to be tested with it.
func (p *nodePackage) serves(command string) bool {
	program := strings.Fields(command)[0]
	for _, script := range p.Scripts {
		if slices.Contains(strings.Fields(string(script)), program) {
			return true
		}
	}
	return len(p.Peers) == 0
}

// isViteApp is false for a library, even one with a page to try it on.
func (n nodeFolder) isViteApp() bool {
	config := n.text(n.first(n.dir, "vite.config.ts", "vite.config.js", "vite.config.mts", "vite.config.mjs", "vite.config.cts", "vite.config.cjs"))
	return n.first(n.dir, "index.html", "src/index.html") != "" && !strings.Contains(strings.Join(strings.Fields(config), ""), "lib:{")
}
