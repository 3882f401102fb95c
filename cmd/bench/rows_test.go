package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryCommandHasARow(t *testing.T) {
	reference, err := os.ReadFile("../../docs/reference.md")
	commands := regexp.MustCompile(`(?m)^### (rein [a-z -]+)`).FindAllStringSubmatch(string(reference), -1)
	if len(commands) == 0 {
		t.Fatal("the reference lists no command: ", err)
	}
	all := rows()
	for _, c := range commands {
		command := strings.Replace(c[1], "agent ask", "ask", 1) // one command with two names
		if !slices.ContainsFunc(all, func(r row) bool { return strings.HasPrefix(r.rein.command+" ", command+" ") }) {
			t.Errorf("no row times %s", command)
		}
	}
}
