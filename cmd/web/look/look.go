// Package look is what rein's pages share: colours and type, light and dark, and a few plain parts.
package look

import _ "embed"

// CSS goes before a page's own style sheet. The page follows the system's theme, unless
// its root element has data-theme="light" or "dark".
//
//go:embed look.css
var CSS string
