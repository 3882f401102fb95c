//go:build !linux

package builtin

func hideMemory() {}
