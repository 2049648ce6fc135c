package report

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// progress draws one live line for each task. It runs only while there are
// tasks, so that output is neither delayed nor reordered at other times.
type progress struct {
	terminal io.Writer

	mu    sync.Mutex
	bars  *mpb.Progress
	tasks int
}

func (p *progress) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bars != nil {
		return p.bars.Write(text)
	}
	return p.terminal.Write(text)
}

// Task is one live line. In a pipe it is nil, and its methods do nothing.
type Task struct {
	progress *progress
	bar      *mpb.Bar
	status   atomic.Pointer[string]
	done     sync.Once
}

// Start shows a live line, with a spinner and the time so far, until Done.
func (c *Console) Start(label string) *Task {
	p := c.progress
	if p == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tasks++
	if p.bars == nil {
		p.bars = mpb.New(mpb.WithOutput(p.terminal), mpb.WithAutoRefresh(), mpb.WithRefreshRate(100*time.Millisecond))
	}
	task, started := &Task{progress: p}, time.Now()
	task.Status("")
	task.bar = p.bars.New(0, mpb.NopStyle(), mpb.PrependDecorators(
		decor.Spinner(nil),
		decor.Any(func(decor.Statistics) string {
			return fmt.Sprintf(" %s  %s  %s", Line(label), time.Since(started).Truncate(time.Second), *task.status.Load())
		}),
	))
	return task
}

// Status replaces what the line says. The text may be untrusted.
func (t *Task) Status(text string) {
	if t != nil {
		safe := Line(text)
		t.status.Store(&safe)
	}
}

// Done removes the line.
func (t *Task) Done() {
	if t == nil {
		return
	}
	t.done.Do(func() {
		p := t.progress
		p.mu.Lock()
		defer p.mu.Unlock()
		t.bar.Abort(true)
		p.tasks--
		if p.tasks == 0 {
			p.bars.Wait()
			p.bars = nil
		}
	})
}
