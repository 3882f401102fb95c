package guard

import (
	"path/filepath"
	"slices"

	"rein/internal/disk"
)

// archive returns what git archive writes: files as a commit has them.
func (g gitCall) archive() value {
	if g.flags.has("--prefix --remote") {
		return unknownValue
	}
	out := g.selecting(g.operands[min(1, len(g.operands)):], nil)
	out.stored = true
	for _, file := range g.values("-o --output") {
		g.remember(file, out)
	}
	return out
}

// reverts follows the programs other than git that put a commit's files back in the work tree.
func (s *scope) reverts(c command) {
	switch {
	case oneOf("tar bsdtar gtar", c.name) && c.has("-x --extract") && !c.has("-k -O --keep-old-files --skip-old-files --to-stdout"):
		s.unpack(s.inputOf(c, c.values("-f --file")), joined(c.values("-C --directory")))
	case c.name == "unzip" && c.has("-o"):
		_, operands := c.parse("-d")
		s.unpack(s.inputOf(c, operands), joined(c.values("-d")))
	case c.name == "patch" && c.has("-R --reverse") && !c.has("--dry-run -C"):
		s.revert(s.inputOf(c, c.values("-i --input")).picks)
	}
}

// inputOf returns the content of the first of the files, or else the command's input.
func (s *scope) inputOf(c command, files []value) value {
	if len(files) == 0 || files[0].text == "-" {
		return c.stdin
	}
	return s.content(files[0])
}

func (s *scope) unpack(archive, into value) {
	if !archive.stored || archive.picks == nil {
		return
	}
	dir := s.real(s.absolute(into.text))
	if slices.ContainsFunc(archive.picks.roots, func(root string) bool { return disk.Holds(dir, root) }) {
		s.revert(archive.picks)
	}
}

// revert flags the uncommitted changes to files that git has listed.
func (s *scope) revert(files *selection) {
	if files == nil || len(files.roots) == 0 {
		return
	}
	g := gitCall{scope: s, command: command{name: "restore"}}
	if s.place == here {
		g.work = s.workAt(files.roots[0])
	}
	var pathspecs []value
	for _, root := range files.roots {
		pathspecs = append(pathspecs, value{text: filepath.Clean(root)})
	}
	g.discard(pathspecs, (*work).tracked)
}
