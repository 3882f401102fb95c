package review

import (
	"embed"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"rein/cmd/web/look"
)

//go:embed assets/*.html assets/*.css assets/*.js assets/vendor
var assets embed.FS

func serveAsset(w http.ResponseWriter, r *http.Request) {
	name := "assets" + r.URL.Path
	if r.URL.Path == "/" {
		name += "index.html"
	}
	data, err := assets.ReadFile(name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	content, kind := string(data), "text/plain"
	switch path.Ext(name) {
	case ".html":
		content, kind = strings.Replace(content, "<!-- modules -->", preloads(), 1), "text/html"
	case ".css":
		content, kind = look.CSS+content, "text/css"
	case ".js":
		kind = "text/javascript"
	}
	w.Header().Set("Content-Type", kind+"; charset=utf-8")
	_, _ = io.WriteString(w, content)
}

// preloads names every module, so that the browser need not find them one import at a time.
func preloads() string {
	var links strings.Builder
	modules, _ := fs.Glob(assets, "assets/*.js") // only a bad pattern fails
	for _, name := range modules {
		if !strings.HasSuffix(name, "_worker.js") {
			links.WriteString(`<link rel="modulepreload" href="` + path.Base(name) + `">`)
		}
	}
	return links.String()
}
