package main

// writePlan chains 1,000 tasks. Half name a Go test that exists, and half a Python
// one that they promise.
const writePlan = `
mkdir -p cart; echo 'package cart' >cart/cart_test.go; echo '# Change: large' >tasks.md; last=none; n=0
while [ $n -lt 1000 ]; do
	n=$((n+1)); command="pytest tests/test_part$n.py"
	if [ $((n%2)) = 0 ]; then
		command="go test ./cart -run TestPart$n"; echo "func TestPart$n(t *testing.T) {}" >>cart/cart_test.go
	fi
	printf -- '- [ ] T%d Build a part\n  - Depends on: %s\n  - Verification: \140%s\140\n  - Acceptance:\n    - test_part%d.py shows it\n' $n $last "$command" $n >>tasks.md
	last=T$n
done
`

func planRow() row {
	return row{
		name: "plan-check, 1000 tasks", shape: shape{1000, 1000, 1}, rounds: 15, setUp: writePlan,
		rein: contender{command: "rein plan-check --gate", says: "1000 tasks"},
		peer: gitStatus,
	}
}
