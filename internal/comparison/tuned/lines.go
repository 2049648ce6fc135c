package tuned

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"github.com/recheck/recheck/internal/comparison/measure"
	"github.com/recheck/recheck/internal/comparison/normal"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/table"
	"github.com/recheck/recheck/internal/text/charset"
)

// Lines compares two texts or tables whose rules are all tolerances, for every number or for whole columns,
// if they differ in nothing but such numbers. Without rules it only counts: the Outcome has just a Tally.
func Lines(ctx context.Context, jobs [2]normal.Job) (*Outcome, error) {
	o, err := compareLines(ctx, jobs)
	if err != nil {
		return nil, ctx.Err() // The exact path meets any other error again, and words it.
	}
	return o, nil
}

// A layout is what is known of a member before its lines are read.
type layout struct {
	normal.Plan
	every, longest int
	// delimiter is 0 in a text. A table has the width of its header, which may give names.
	delimiter byte
	width     int
	names     []string
	// rules holds the rule for each cell of a row below the header, as far as any column has its own.
	rules []int
}

func compareLines(ctx context.Context, jobs [2]normal.Job) (*Outcome, error) {
	l, err := layoutOf(ctx, jobs)
	if err != nil {
		return nil, err
	}
	var chunks chunker
	var opened [2]*normal.Opened
	for side, job := range jobs {
		opened[side], err = normal.Open(ctx, job)
		defer opened[side].Close()
		if err != nil {
			return nil, err
		}
		chunks.sources[side] = opened[side]
	}
	all := l.newWorker()
	var mu sync.Mutex
	err = shareOut(ctx, func(ctx context.Context, recruit func()) error {
		w := l.newWorker()
		if err := w.work(ctx, &chunks, recruit); err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		all.tally.Join(w.tally)
		for i, n := range w.missing {
			all.missing[i] += n
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return all.outcome(opened)
}

func layoutOf(ctx context.Context, jobs [2]normal.Job) (*layout, error) {
	plan := jobs[reference].Plan
	l := &layout{Plan: plan, every: plan.Every(), longest: jobs[reference].Line}
	var columns []string
	for _, r := range plan.Rules {
		if r.Tolerance == nil || r.Place.Match != "" || r.Place.Count != 0 {
			return nil, errUnsure
		}
		if !r.IsEvery() {
			columns = append(columns, r.At)
		}
	}
	if plan.Format.Shape == format.Text {
		return l, nil
	}
	headerless := l.every != measure.NoRule && len(columns) == 0
	var readers [2]*table.Reader
	for side, job := range jobs {
		var err error
		readers[side], err = readHeader(ctx, job, columns, headerless)
		if err != nil {
			return nil, err
		}
	}
	header := readers[reference].Header
	l.delimiter, l.width = readers[reference].Delimiter, len(header)
	if !headerless || table.NamesColumns(header) {
		l.names = header
	}
	if l.delimiter != readers[candidate].Delimiter || l.width != len(readers[candidate].Header) {
		return nil, errUnsure
	}
	return l, l.findColumns(readers[candidate].Header)
}

func readHeader(ctx context.Context, job normal.Job, columns []string, headerless bool) (*table.Reader, error) {
	opened, err := normal.Open(ctx, job)
	if err != nil {
		opened.Close()
		return nil, err
	}
	defer opened.Close()
	reader := table.NewReader(opened, columns, job.Line)
	if headerless {
		reader = table.NewHeaderless(opened, job.Line)
	}
	reader.Piece = normal.WidestPiece // A wider table is left to the exact path, which does not hold a row whole.
	row, err := reader.Next()
	if err != nil || row.Part != table.Header || len(row.Raw) == 0 || row.More {
		return nil, errUnsure
	}
	return reader, nil
}

func (l *layout) findColumns(otherHeader []string) error {
	for i, r := range l.Rules {
		if r.IsEvery() {
			continue
		}
		at := slices.Index(l.names, r.At)
		if at < 0 || slices.Contains(l.names[at+1:], r.At) || !slices.Equal(l.names, otherHeader) {
			return errUnsure
		}
		for len(l.rules) <= at {
			l.rules = append(l.rules, l.every)
		}
		if l.rules[at] != l.every {
			return errUnsure
		}
		l.rules[at] = i
	}
	return nil
}

func (w *lineWorker) work(ctx context.Context, chunks *chunker, recruit func()) error {
	c := chunkPool.Get().(*chunk)
	defer chunkPool.Put(c)
	for ctx.Err() == nil {
		more, err := chunks.next(c)
		if !more {
			return err
		}
		if !c.last {
			recruit()
		}
		if !w.compareChunk(c) {
			return errUnsure
		}
	}
	return ctx.Err()
}

// compareChunk, like the worker's other methods, reports false where the exact path must decide.
func (w *lineWorker) compareChunk(c *chunk) bool {
	a, b := c.texts[reference], c.texts[candidate]
	for _, text := range c.texts {
		if w.delimiter == 0 && (bytes.IndexByte(text, 0) >= 0 || c.line == 1 && bytes.HasPrefix(text, []byte(charset.Mark))) {
			return false
		}
	}
	for w.line = c.line; len(a) > 0 && len(b) > 0; w.line++ {
		first, ending := cutLine(a)
		second, otherEnding := cutLine(b)
		if len(first) > w.longest || len(second) > w.longest || !w.endingsAgree(ending, otherEnding) {
			return false
		}
		if w.delimiter == 0 && !w.compareText(first, second) || w.delimiter != 0 && !w.compareRow(first, second) {
			return false
		}
		a, b = a[len(first)+ending:], b[len(second)+otherEnding:]
	}
	return len(a)+len(b) == 0
}

// cutLine returns the first line, and the size of its ending.
func cutLine(text []byte) (line []byte, ending int) {
	switch end := bytes.IndexByte(text, '\n'); {
	case end < 0:
		return text, 0
	case end > 0 && text[end-1] == '\r':
		return text[:end-1], 2
	default:
		return text[:end], 1
	}
}

func (l *layout) endingsAgree(a, b int) bool {
	return a == b || l.delimiter != 0 || len(l.Rules) == 0 || l.Format.AnyLineEnd && a > 0 && b > 0
}

// outcome gives both sides one digest, since nothing but masked numbers differs.
func (w *lineWorker) outcome(opened [2]*normal.Opened) (*Outcome, error) {
	o := &Outcome{Tally: w.tally}
	if len(w.Rules) == 0 {
		return o, nil
	}
	tallies := make([]normal.Tally, len(w.Rules))
	for i, r := range w.Rules {
		masked := w.tally.Rules[i].Pairs
		tallies[i] = normal.Tally{Selected: masked + w.missing[i], Masked: masked}
		if tallies[i].Selected == 0 && (!r.IsEvery() || !w.Globbed) {
			return nil, errUnsure
		}
	}
	for side := range o.Results {
		o.Results[side] = &normal.Result{Summed: true, Tallies: tallies}
		opened[side].Stamp(o.Results[side])
	}
	return o, nil
}
