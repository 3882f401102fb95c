package guard_test

import (
	"fmt"

	"rein/gate/guard"
)

func Example() {
	g := guard.Guard{Env: []string{"HOME=/home/ann"}}
	for _, command := range []string{
		`git commit -m "never run rm -rf ~"`,
		`sudo sh -c 'rm -rf ~'`,
	} {
		v := g.Judge(guard.Call{Dir: "/home/ann/shop", Command: command})
		fmt.Printf("%s %q\n", v.Action, v.Rule)
	}
	// Output:
	// allow ""
	// deny "files.delete-everything"
}
