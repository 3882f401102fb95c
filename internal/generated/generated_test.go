package generated

import "testing"

func TestWhenIgnored(t *testing.T) {
	for path, want := range map[string]bool{
		"node_modules/": true, "web/dist/app.js": true, "a/b.pyc": true, "shop.egg-info/": true,
		".env": false, "db.sqlite3": false, "notes/": false, "uploads/a.png": false, "build": false,
	} {
		if got := WhenIgnored(path); got != want {
			t.Errorf("%s: got %t, want %t", path, got, want)
		}
	}
}
