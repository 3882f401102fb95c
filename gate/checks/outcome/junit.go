package outcome

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// largestReport bounds what is read of one report.
const largestReport = 256 << 20

// notReports are folders that hold dependencies, compiled code, or copies of the files that tests read.
var notReports = []string{
	".git", "node_modules", "site-packages", "__pycache__", ".m2", ".gradle", "incremental", ".fingerprint",
	"classes", "test-classes", "testdata", "fixtures",
}

// freshXML returns the XML files under a folder that were written since a moment. It looks into no other repository, but for the tree's.
func freshXML(top, folder string, tracked []string, since unix.Timespec) (files []string) {
	entries, _ := os.ReadDir(filepath.Join(top, folder))
	isRepository := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" })
	if folder != "" && isRepository && !slices.Contains(tracked, folder) {
		return nil
	}
	parent := filepath.Base(folder)
	for _, e := range entries {
		switch name := e.Name(); {
		case e.IsDir():
			// Below Maven's reports TestNG writes the same results again, and Gradle copies resources into its build folder.
			isCopy := parent == "surefire-reports" || parent == "failsafe-reports" || (parent == "build" && name == "resources")
			if !isCopy && !slices.Contains(notReports, name) {
				files = append(files, freshXML(top, filepath.Join(folder, name), tracked, since)...)
			}
		case e.Type().IsRegular() && strings.EqualFold(filepath.Ext(name), ".xml"):
			var stat unix.Stat_t
			file := filepath.Join(top, folder, name)
			// A file that was moved has a new ctime, and one from a wrong clock a new mtime.
			if unix.Lstat(file, &stat) == nil && min(stat.Mtim.Nano(), stat.Ctim.Nano()) >= since.Nano() {
				files = append(files, file)
			}
		}
	}
	return files
}

// A junitReader reads JUnit XML as it streams past, since a report may hold all that the tests printed.
type junitReader struct {
	roll
	suites    []string // the names of the open ones
	test      *Test
	inFailure bool
	failure   quote
}

// readJUnit returns no test and no error for XML of another kind.
func readJUnit(source io.Reader) (roll, error) {
	decoder := xml.NewDecoder(lenient(source))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	var j junitReader
	for isReport := false; ; {
		token, err := decoder.Token()
		if err != nil && (!isReport || errors.Is(err, io.EOF)) {
			return j.roll, nil
		} else if err != nil {
			return j.roll, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if isReport = isReport || token.Name.Local == "testsuites" || token.Name.Local == "testsuite"; !isReport {
				return roll{}, nil
			}
			j.open(token)
		case xml.EndElement:
			j.close(token.Name.Local)
		case xml.CharData:
			if j.inFailure {
				j.failure.addAll(strings.TrimPrefix(strings.TrimSpace(string(token)), string(j.failure)))
			}
		}
	}
}

func (j *junitReader) open(element xml.StartElement) {
	attribute := func(name string) string {
		if at := slices.IndexFunc(element.Attr, func(a xml.Attr) bool { return a.Name.Local == name }); at >= 0 {
			return element.Attr[at].Value
		}
		return ""
	}
	switch name := element.Name.Local; {
	case name == "testsuite":
		j.suites = append(j.suites, attribute("name"))
	case name == "testcase":
		j.test, j.failure = &Test{Group: attribute("classname"), Name: attribute("name"), Result: Passed}, ""
		if j.test.Group == "" && len(j.suites) > 0 {
			j.test.Group = j.suites[len(j.suites)-1]
		}
		if slices.Contains([]string{"notrun", "disabled", "skipped"}, attribute("status")) {
			j.test.Result = Skipped
		}
	case j.test == nil:
	case name == "failure", name == "error":
		j.test.Result, j.inFailure = Failed, true
		j.failure.addAll(attribute("message"))
	case name == "skipped" && j.test.Result != Failed:
		j.test.Result = Skipped
	}
}

func (j *junitReader) close(name string) {
	switch j.inFailure = false; {
	case name == "testsuite" && len(j.suites) > 0:
		j.suites = j.suites[:len(j.suites)-1]
	case name == "testcase" && j.test != nil:
		j.test.Failure = string(j.failure)
		if j.test.Result != Failed {
			j.test.Name = cmp.Or(j.test.Name, "(unnamed)")
		}
		j.add(*j.test)
		j.test = nil
	}
}

// lenient returns a report as UTF-8 that Go's decoder accepts. Reporters copy what a test printed, even characters that XML forbids.
func lenient(source io.Reader) io.Reader {
	buffered := bufio.NewReader(source)
	start, _ := buffered.Peek(len(`<?xml version="1.0" encoding="ISO-8859-1"`))
	charset := unicode.UTF8
	if declared := strings.ToLower(string(start)); strings.Contains(declared, "iso-8859") || strings.Contains(declared, "windows-") {
		charset = charmap.Windows1252
	}
	return transform.NewReader(transform.NewReader(buffered, unicode.BOMOverride(charset.NewDecoder())), blanker{})
}

// A blanker puts spaces for control characters, for references to them, and for a version of XML that Go refuses.
type blanker struct{ transform.NopResetter }

func (blanker) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	const version = `version="1.1"`
	for written < len(src) {
		rest, length := src[written:], 0
		if len(dst)-written < len(version) {
			return written, written, transform.ErrShortDst
		} else if len(rest) < len(version) && !atEOF {
			return written, written, transform.ErrShortSrc
		}
		switch rest = rest[:min(len(rest), len(version))]; {
		case rest[0] < ' ' && rest[0] != '\n':
			length = 1
		case rest[0] == 'v' && string(rest) == version:
			length = len(version)
		case rest[0] == '&' && isControlReference(string(rest)):
			length = bytes.IndexByte(rest, ';') + 1
		default:
			dst[written] = rest[0]
			written++
		}
		written += copy(dst[written:], strings.Repeat(" ", length))
	}
	return written, written, nil
}

// isControlReference reports whether text starts with a reference such as &#27; or &#x1B;. That of a newline is not meant.
func isControlReference(text string) bool {
	digits, _, isEnded := strings.Cut(strings.TrimPrefix(text, "&#"), ";")
	base := 10
	if hex, isHex := strings.CutPrefix(digits, "x"); isHex {
		digits, base = hex, 16
	}
	code, err := strconv.ParseUint(digits, base, 8)
	return isEnded && err == nil && code < ' ' && code != '\n'
}
