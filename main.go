// Rein makes "this change was reviewed" a fact that git carries and anyone can verify.
package main

import (
	"os"

	"rein/cmd/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
