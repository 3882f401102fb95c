// Package parallel spreads many small pieces of work over the machine's cores.
package parallel

import (
	"runtime"
	"sync"
)

// Map returns the result for each item, in the items' order. Each core takes one stretch of them.
func Map[Item, Result any](items []Item, each func(Item) Result) []Result {
	results, cores := make([]Result, len(items)), runtime.NumCPU()
	var stretches sync.WaitGroup
	for n := range cores {
		stretches.Go(func() {
			for i := n * len(items) / cores; i < (n+1)*len(items)/cores; i++ {
				results[i] = each(items[i])
			}
		})
	}
	stretches.Wait()
	return results
}
