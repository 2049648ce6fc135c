package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/recheck/recheck/internal/comparison/normal"
	"github.com/recheck/recheck/internal/files/spool"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format/strictjson"
)

// A comparison is one run of the checks over two sides.
type comparison struct {
	*Session
	sides [2]*side
	// thorough is set for the comparison that a person reads.
	thorough bool
	// explaining is set for a comparison under another format, which only words the findings of the real one.
	explaining bool

	pairs  []*pair
	byName map[string]*pair
	opened []*file
	logs   *spool.Store
	// inflated counts each side's decompressed bytes, and links its authenticated digests.
	inflated, links [2]atomic.Int64

	mu       sync.Mutex
	findings []Finding
	omitted  int
	done     int
}

func (c *comparison) run(ctx context.Context, names []string) (*Report, error) {
	c.logs = spool.NewStore(logMemory)
	defer c.close()
	if err := (inventory{c}).takeInventory(names); err != nil {
		return nil, err
	}
	c.advance(0)
	if err := c.each(ctx, pairReader{c}.readPair); err != nil {
		return nil, err
	}
	for _, check := range []func(context.Context, *comparison) error{checkLinks, checkSame, checkPartners, checkTolerances, checkPixels, checkContent} {
		if err := check(ctx, c); err != nil {
			return nil, err
		}
	}
	return c.report(), ctx.Err()
}

func (c *comparison) close() {
	for _, f := range c.opened {
		f.closeArchive()
	}
	c.logs.Close()
}

// raise records a finding. It is the only way in which a check acts on the verdict.
func (c *comparison) raise(f Finding) {
	if c.disabled(Check(f.Kind)) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.findings = append(c.findings, f)
}

func (c *comparison) omit(n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.omitted += n
}

// A worker has room to load a small file of each side.
type worker [2][]byte

var workers = sync.Pool{New: func() any { return new(worker) }}

// maxWorkers bounds memory on a large machine.
const maxWorkers = 12

// each does something for every pair, several at a time.
func (c *comparison) each(ctx context.Context, do func(context.Context, *worker, *pair) error) error {
	return inParallel(ctx, len(c.pairs), func(ctx context.Context, w *worker, i int) error { return do(ctx, w, c.pairs[i]) })
}

func inParallel(ctx context.Context, n int, do func(context.Context, *worker, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(n, runtime.GOMAXPROCS(0), maxWorkers) {
		group.Go(func() error {
			w := workers.Get().(*worker)
			defer workers.Put(w)
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				if err := do(ctx, w, i); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

func (c *comparison) advance(steps int) {
	if !c.thorough || c.options.Progress == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.done += steps
	c.options.Progress(Progress{"compare", c.done, len(c.pairs)})
}

// failure says which file could not be compared.
func (c *comparison) failure(side int, name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %s: %w", sideNames[side], name, c.nameLimit(err))
}

func (s *Session) nameLimit(err error) error { return NameLimit(err, s.options.Limits) }

// NameLimit turns an error that says that one of the limits was passed into a *LimitError.
func NameLimit(err error, limits Limits) error {
	limits = limits.withDefaults()
	passed, _ := errors.AsType[*tree.LimitError](err)
	switch {
	case errors.Is(err, strictjson.ErrDepth):
		return &LimitError{"depth", int64(limits.Depth)}
	case errors.Is(err, strictjson.ErrToken):
		return fmt.Errorf("%w: the limit is 1 GiB; give the file the format \"bytes\"", err)
	case errors.Is(err, normal.ErrLine):
		return &LimitError{"line", int64(limits.Line)}
	case passed != nil && passed.Limit == tree.LimitMembers:
		return &LimitError{"members", passed.Max}
	case passed != nil && passed.Limit == tree.LimitBytes:
		return &LimitError{"bytes", passed.Max}
	}
	return err
}

func (l Limits) forTree() tree.Limits { return tree.Limits{Members: l.Members, Bytes: l.Bytes} }
