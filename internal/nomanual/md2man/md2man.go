// Package md2man takes the place of the manual page writer that urfave/cli imports.
// rein never calls it, and the real one compiles regular expressions at every start.
package md2man

// Render panics: remove the replace line in rein's go.mod to write manual pages.
func Render([]byte) []byte { panic("rein is built without the manual page writer") }
