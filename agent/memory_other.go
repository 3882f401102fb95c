//go:build !linux

package agent

func hideMemory() {}
