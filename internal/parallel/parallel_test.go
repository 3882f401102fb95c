package parallel

import (
	"slices"
	"testing"
)

func TestEveryItemHasItsResultInItsPlace(t *testing.T) {
	var items, want []int
	for n := range 300 {
		if got := Map(items, func(item int) int { return -item }); !slices.Equal(got, want) {
			t.Fatalf("%d items: got %v", n, got)
		}
		items, want = append(items, n+1), append(want, -n-1)
	}
}
