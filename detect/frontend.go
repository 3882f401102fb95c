package detect

import (
	"path"
	"strings"
)

// frameworks are in order, since most of them also depend on vite. A library may depend on
// one too, so it takes a sign of an app, or a script that starts the server.
var frameworks = []struct {
	dependency, serve string
	app               sign
}{
	{"next", "next dev --port {port}",
		sign{files: "next.config.* app/layout.tsx app/layout.js src/app/layout.tsx pages/index.js pages/index.tsx"}},
	{"nuxt", "nuxt dev --port {port}", sign{files: "nuxt.config.*"}},
	{"astro", "astro dev --port {port}", sign{files: "astro.config.*"}},
	{"gatsby", "gatsby develop --port {port}", sign{"gatsby-config.*", "siteMetadata"}},
	{"@angular/cli", "ng serve --port {port}", sign{"angular.json", "dev-server"}},
	{"@angular/core", "ng serve --port {port}", sign{"angular.json", "dev-server"}},
	{"@docusaurus/core", "docusaurus start --no-open --port {port}", sign{files: "docusaurus.config.*"}},
	{"@sveltejs/kit", "vite dev --port {port} --strictPort", sign{files: "src/app.html"}},
	{"@react-router/dev", "react-router dev --port {port} --strictPort", sign{files: "app/root.tsx app/root.jsx"}},
	{"@remix-run/dev", "remix vite:dev --port {port} --strictPort", sign{files: "app/root.tsx app/root.jsx"}},
	{"@vue/cli-service", "vue-cli-service serve --port {port}", sign{files: "public/index.html"}},
	{"react-scripts", "react-scripts start", sign{files: "public/index.html"}}, // reads $PORT
	{"vite", "vite --port {port} --strictPort", sign{files: "index.html src/index.html"}},
}

func (n nodeFolder) addRender(f *finding) {
	p := n.nodePackage(n.dir)
	for _, framework := range frameworks {
		if !p.needs(framework.dependency) {
			continue
		}
		isApp := n.shows(n.dir, framework.app) != "" || p.serves(framework.serve)
		if !isApp || n.isViteLibrary() {
			continue
		}
		serve := framework.serve
		if n.manager == "yarn" {
			serve = "yarn run " + serve
		}
		f.subtype = Frontend
		source := path.Join(n.dir, "package.json")
		f.commands = append(f.commands, Command{Slot: Render, Dir: n.dir, Run: serve, Source: source, URL: "http://localhost:{port}/"})
		return
	}
}

// serves reports whether a script starts the server on the package itself, and not on a folder such as a playground.
func (p *nodePackage) serves(serve string) bool {
	start, _, _ := strings.Cut(serve, " --")
	if start == "vite" {
		return false // that needs a page
	}
	for _, script := range p.Scripts {
		if _, rest, ok := strings.Cut(" "+string(script)+" -", " "+start+" "); ok && rest[0] == '-' {
			return true
		}
	}
	return false
}

// isViteLibrary is true even for one with a page to try it on.
func (n nodeFolder) isViteLibrary() bool {
	config := n.text(n.shows(n.dir, sign{files: "vite.config.*"}))
	return strings.Contains(strings.Join(strings.Fields(config), ""), "lib:{")
}
