// Package parallel spreads a loop over the processor's cores.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// batch is how many indexes a worker claims at a time.
const batch = 64

// For calls do for each index below n, unless ctx ends first. A panic in do is
// raised again in the caller, where a server's recovery can see it.
func For(ctx context.Context, n int, do func(i int)) error {
	var (
		claimed  atomic.Int64
		panicked atomic.Value
		workers  sync.WaitGroup
	)
	for range min(runtime.GOMAXPROCS(0), n/batch+1) {
		workers.Go(func() {
			defer func() {
				if value := recover(); value != nil {
					panicked.Store(fmt.Sprintf("%v\n%s", value, debug.Stack()))
				}
			}()
			for ctx.Err() == nil {
				start := int(claimed.Add(batch)) - batch
				if start >= n {
					return
				}
				for i := start; i < min(start+batch, n); i++ {
					do(i)
				}
			}
		})
	}
	workers.Wait()
	if value := panicked.Load(); value != nil {
		panic(value)
	}
	return ctx.Err()
}
