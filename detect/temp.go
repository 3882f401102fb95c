package detect

// Matters reports whether a file can affect what Find returns.
func Matters(path string) bool { return true }

// Find returns the project in dir, which is "." for the repository's top.
func Find(files Files, dir string) (Project, error) { return Project{Dir: dir}, nil }
