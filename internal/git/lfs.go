package git

import "io"

// HasLFS reports whether git finds git-lfs, which it also looks for in a folder of its own.
func (r *Repo) HasLFS() bool { return r.Command("lfs", "version").Run() == nil }

// TracksLFSFiles reports whether the index holds a file that belongs in Git LFS.
func (r *Repo) TracksLFSFiles() bool {
	pointers, _ := r.Command("ls-files", "--", ":(top,attr:filter=lfs)").Output()
	return len(pointers) > 0
}

// UploadLFS does the work of Git LFS's pre-push hook, given that hook's arguments and input.
func (r *Repo) UploadLFS(args []string, input []byte, progress io.Writer) error {
	return r.Command(append([]string{"lfs", "pre-push", "--"}, args...)...).Input(input).Stream(progress, progress)
}

// WriteLFSHooks has Git LFS write its hooks into dir.
func (r *Repo) WriteLFSHooks(dir string) error {
	return r.Command("-c", "core.hooksPath="+dir, "lfs", "update").Run()
}
