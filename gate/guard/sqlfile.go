package guard

import (
	"compress/gzip"
	"io"
	"os"
	"strings"

	"rein/internal/text"
)

// maxSQL is how many bytes of files of statements one call may run. More is not read, and so is stopped.
const maxSQL = 32 << 20

// statementsOf judges a value's own text, and the files on disk that it is made of.
func (s *scope) statementsOf(v value) (destroys bool) {
	destroys = s.statements(v.text)
	// The files are on this machine, wherever the client runs.
	for _, source := range v.source {
		for _, path := range s.topScope().matches(value{text: source, glob: strings.ContainsAny(source, "*?")}) {
			destroys = destroys || s.statementsIn(path)
		}
	}
	return destroys
}

func (s *scope) statementsIn(path string) (destroys bool) {
	if s.sqlRead[path] {
		return false
	}
	s.sqlRead[path] = true
	data := readUnpacked(path, maxSQL-s.sqlBytes+1)
	s.sqlBytes += len(data)
	if s.sqlBytes > maxSQL {
		s.flag(unreadStatements, s.show(path)).fill("FILE", s.pathWord(path))
		return true
	}
	return s.statements(text.Decode(data))
}

// readUnpacked returns the start of a regular file, which may be packed with gzip.
func readUnpacked(path string, most int) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	var content io.Reader = f
	if strings.HasSuffix(path, ".gz") {
		if content, err = gzip.NewReader(f); err != nil {
			return nil
		}
	}
	data, _ := io.ReadAll(io.LimitReader(content, int64(most)))
	return data
}

// includes are how the clients are told to run another file.
const includes = `\i \ir \include \include_relative \. .read source SOURCE :r`

// included returns the file that a line of a client's own commands runs, or "".
func included(line string) string {
	verb, file, _ := strings.Cut(strings.TrimSpace(line), " ")
	if !oneOf(includes, verb) {
		return ""
	}
	return strings.Trim(file, ` '";`)
}

// includedContent returns a file that the call has written only once, since it may include itself.
func (s *scope) includedContent(file string) value {
	path := s.absolute(file)
	if _, written := s.files[path]; written {
		if s.sqlRead[path] {
			return value{}
		}
		s.sqlRead[path] = true
	}
	return s.content(value{text: file})
}
