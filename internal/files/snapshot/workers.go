package snapshot

import (
	"runtime"
	"sync"
)

// workerPool works through tasks that may add more, on every processor. A task is
// about one folder, too little to pay for waking a goroutine of its own.
type workerPool struct {
	mu      sync.Mutex
	changed sync.Cond
	waiting []func() error
	busy    int
	err     error
}

// add queues a task. Its error is that of run.
func (c *workerPool) add(task func() error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting = append(c.waiting, task)
	c.changed.Signal()
}

// run does the tasks in the order that they were added, until none is left or one fails.
func (c *workerPool) run() error {
	c.changed.L = &c.mu
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 16) - 1 {
		helpers.Go(c.work)
	}
	c.work()
	helpers.Wait()
	return c.err
}

func (c *workerPool) work() {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.changed.Broadcast()
	for c.err == nil && (len(c.waiting) > 0 || c.busy > 0) {
		if len(c.waiting) == 0 {
			c.changed.Wait()
			continue
		}
		task := c.waiting[0]
		c.waiting, c.busy = c.waiting[1:], c.busy+1
		c.mu.Unlock()
		err := task()
		c.mu.Lock()
		c.busy--
		if c.err == nil {
			c.err = err
		}
	}
}
