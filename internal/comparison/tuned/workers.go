package tuned

import (
	"context"
	"runtime"
	"sync"
)

// slots bounds how many helping goroutines there are in all members together, and so their memory.
var slots = make(chan struct{}, min(runtime.GOMAXPROCS(0), 16)-1)

// shareOut calls work in this goroutine and, once that has called recruit, in one more for each
// free slot. So a small member costs no goroutines. It returns the first error.
func shareOut(ctx context.Context, work func(ctx context.Context, recruit func()) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	run := func(recruit func()) {
		if err := work(ctx, recruit); err != nil {
			cancel(err)
		}
	}
	var helpers sync.WaitGroup
	run(sync.OnceFunc(func() {
		for range cap(slots) {
			select {
			case slots <- struct{}{}:
				helpers.Go(func() {
					defer func() { <-slots }()
					run(func() {})
				})
			default:
			}
		}
	}))
	helpers.Wait()
	return context.Cause(ctx)
}
