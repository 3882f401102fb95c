//go:build !linux && !darwin

package process

func describe(int) (p Parent, parent int, ok bool) { return p, 0, false }

func environment(int) []string { return nil }

func workingDir(int) string { return "" }
