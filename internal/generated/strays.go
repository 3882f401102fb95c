package generated

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
	"rein/internal/text"
)

const (
	// sharedFolders are filled by builds, and people put files there too.
	sharedFolders = "dist dist-* build build-* builds target out bin coverage cache .cache gen generated " + scratchFolders

	// strayFiles are dumps, settings, keys and notes. With databases, they are what no build makes.
	strayFiles = "*.dump *.sql.gz *.sql.zst *.sql.bz2 *.sql.xz *dump*.sql *backup*.sql *.tfstate .env .env.* *.key *key.pem *private*.pem *.p12 id_rsa id_ecdsa id_ed25519 " +
		"notes notes*.md notes*.txt *[-_.]notes.md *[-_.]notes.txt todo.md todo.txt todo.*.md plan.md ideas.md draft*.md"
	// notStray bear such a name, and are a tool's all the same.
	notStray = "*cache* test.* test[-_]* *[-_.]test.* build.db thumbs.db *.vc.db *.example *.sample *.template release*notes*"
	// copiedFrom are the folders whose files builds copy as they are.
	copiedFrom = ". src public static assets docs"

	// dataFiles and scripts may be a build's or a person's.
	dataFiles = "*.tsv *.jsonl *.parquet *.xls[xm] *.docx *.pptx *.pdf *.pkl *.pt *.ckpt *.safetensors *.npy *.npz *.h5"
	scripts   = "*.py *.rb *.r *.go *.txt"

	// Strays looks this far below a shared folder, and at this many names.
	strayDepth, strayNames = 3, 5000
)

// Strays lists the databases, dumps, settings, keys and notes at an ignored path, in a folder
// that builds fill and people use too. WhenIgnored takes them for a tool's. It looks at the
// nearest names first, and at a bounded number.
func Strays(top, relative string) (files []string) {
	queue := []string{relative}
	for i := 0; i < len(queue); i++ {
		entry := queue[i]
		if !strings.HasSuffix(entry, "/") {
			if isStray(top, entry) {
				files = append(files, entry)
			}
			continue
		}
		if len(queue) > strayNames || !mayHoldStrays(top, entry) {
			continue
		}
		inside, _ := os.ReadDir(filepath.Join(top, entry))
		for _, e := range inside {
			if e.IsDir() {
				queue = append(queue, entry+e.Name()+"/")
			} else if e.Type().IsRegular() {
				queue = append(queue, entry+e.Name())
			}
		}
	}
	return files
}

// InDoubt reports whether a person may have made a file that WhenIgnored takes for a tool's.
// It says yes more readily than Strays, and is for where a question costs little.
func InDoubt(top, relative string) bool {
	dir, file := path.Split(relative)
	name := strings.ToLower(file)
	if Always(relative) || text.Matches(outputFiles, file) {
		return false
	}
	folder, below := sharedFolder(dir)
	switch {
	case folder == "":
		return isToolFolder(path.Base(dir)) && LooksWritten(file)
	case isStray(top, relative):
		return true
	case isMarkedWithin(top, folder, dir):
		return false
	case text.Matches(scratchFolders, path.Base(folder)):
		return !strings.HasPrefix(below, "cache/")
	default:
		return LooksWritten(file) || text.Matches(dataFiles, name) || (below == "" && text.Matches(scripts, name))
	}
}

// sharedFolder splits a folder's path after the first shared folder. It finds none where a tool has the folder to itself.
func sharedFolder(dir string) (folder, below string) {
	end := 0
	for name := range strings.SplitSeq(strings.TrimSuffix(dir, "/"), "/") {
		end += len(name) + 1
		isShared := text.Matches(sharedFolders, name)
		if !isShared && WhenIgnored(name+"/") {
			return "", ""
		}
		if isShared && folder == "" {
			folder, below = dir[:end], dir[end:]
		}
	}
	return folder, below
}

func mayHoldStrays(top, dir string) bool {
	folder, below := sharedFolder(dir)
	if folder == "" || below == "" {
		return folder != ""
	}
	return strings.Count(below, "/") < strayDepth && !Always(dir) && !isMarkedWithin(top, folder, dir) && !disk.Exists(filepath.Join(top, dir, ".git"))
}

func isStray(top, relative string) bool {
	dir, file := path.Split(relative)
	name := strings.ToLower(file)
	if (!IsDatabase(name) && !text.Matches(strayFiles, name)) || text.Matches(notStray, name) || !mayHoldStrays(top, dir) {
		return false
	}
	folder, below := sharedFolder(dir)
	if IsDatabase(name) && IsMarked(filepath.Join(top, folder)) {
		return false
	}
	return !slices.ContainsFunc(strings.Fields(copiedFrom), func(source string) bool {
		return isSame(filepath.Join(top, relative), filepath.Join(top, folder, "..", source, below, file))
	})
}

// isMarkedWithin reports whether a tool has marked dir, or a folder between it and the outer one.
func isMarkedWithin(top, outer, dir string) bool {
	for dir = path.Clean(dir); strings.HasPrefix(dir+"/", outer); dir = path.Dir(dir) {
		if IsMarked(filepath.Join(top, dir)) {
			return true
		}
	}
	return false
}

// isSame says no for files of a mebibyte or more.
func isSame(a, b string) bool {
	const most = 1 << 20
	content := disk.Start(b, most)
	return content != "" && len(content) < most && content == disk.Start(a, most)
}
