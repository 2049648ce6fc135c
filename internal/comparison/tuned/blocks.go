package tuned

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/recheck/recheck/internal/comparison/measure"
	"github.com/recheck/recheck/internal/comparison/normal"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/internal/text/plural"
)

// A Damage says that one side is not of its format. Nothing is known of the other.
type Damage struct {
	Side   int
	Result *normal.Result
}

func (d *Damage) Error() string { return d.Result.Faults[0].Message }

// A SideError is an error in reading one side.
type SideError struct {
	Side int
	Err  error
}

func (e *SideError) Error() string { return e.Err.Error() }
func (e *SideError) Unwrap() error { return e.Err }

// Blocks compares two views that offer their numbers in binary. Arrays that stand at one path on both sides,
// and that no rule but a tolerance reaches, are compared as they come. The rest of each view, in which
// a placeholder stands for each such array, is then read like any member. The error may be a *Damage.
func Blocks(ctx context.Context, jobs [2]normal.Job) (*Outcome, error) {
	var opened [2]*normal.Opened
	p := &blockPass{plan: jobs[reference].Plan, tally: jobs[reference].NewTally(), hidden: [2]map[int]int{{}, {}}}
	// The candidate comes first, since a control seldom alters the reference.
	for _, side := range []int{candidate, reference} {
		var err error
		opened[side], err = normal.Open(ctx, jobs[side])
		defer opened[side].Close()
		if err != nil {
			return nil, blame(opened[side], side, err)
		}
		view := opened[side].Blocks()
		if view == nil {
			return nil, nil
		}
		p.feeds[side] = startFeed(ctx, view, jobs[side].Store.NewBuffer())
		defer p.feeds[side].stop()
	}
	err := p.run(ctx)
	for _, f := range p.feeds {
		f.stop()
	}
	if failure, ok := errors.AsType[*sideError](err); ok && ctx.Err() == nil {
		side := slices.Index(p.feeds[:], failure.feed)
		return nil, blame(opened[side], side, failure.error)
	}
	if errors.Is(err, errUnsure) {
		return nil, nil
	} else if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	return p.readRest(ctx, jobs, opened)
}

func blame(opened *normal.Opened, side int, err error) error {
	result, err := opened.Blame(err)
	if err != nil {
		return &SideError{side, err}
	}
	return &Damage{side, result}
}

type blockPass struct {
	plan  normal.Plan
	feeds [2]*feed
	tally *measure.Tally
	// order counts the elements so far.
	order   int64
	unequal unequals
	// placeholders counts those that hold a number. hidden counts, for each side and rule, the further numbers that they stand for.
	placeholders int
	hidden       [2]map[int]int
}

func (p *blockPass) run(ctx context.Context) error {
	a, b := p.feeds[reference], p.feeds[candidate]
	for {
		if err := a.toArray(); err != nil {
			return err
		}
		if err := b.toArray(); err != nil || !a.inArray && !b.inArray {
			return err
		}
		var err error
		if rule, simple := p.ruleOf(a.path); simple && a.inArray && b.inArray && slices.Equal(a.path, b.path) {
			err = p.compareArrays(ctx, rule)
		} else {
			exact := len(p.plan.Rules) > 0
			err = cmp.Or(a.spell(exact), b.spell(exact))
		}
		if err != nil {
			return err
		}
	}
}

// ruleOf returns the tolerance for the elements of an array. It is not simple if any other rule may reach the array.
func (p *blockPass) ruleOf(array selector.Path) (rule int, simple bool) {
	rule = measure.NoRule
	for i, r := range p.plan.Rules {
		path := r.PathIn(p.plan.Format)
		if r.IsEvery() || !mayMeet(path, array) {
			continue
		}
		takesElements := len(path) == len(array)+1 && path[len(array)].Kind == selector.Wildcard &&
			!slices.ContainsFunc(path, func(s selector.Step) bool { return s.Index < 0 })
		if !takesElements || r.Tolerance == nil || r.Place.Match != "" || rule != measure.NoRule {
			return rule, false
		}
		rule = i
	}
	if rule == measure.NoRule {
		rule = p.plan.Every()
	}
	return rule, rule == measure.NoRule || p.plan.Rules[rule].Place.Count == 0
}

// mayMeet reports whether a rule's path may lead to a value, above it or into it.
func mayMeet(rule, value selector.Path) bool {
	for i := range min(len(rule), len(value)) {
		if step := rule[i]; step.Kind != selector.Wildcard && step.Index >= 0 && step != value[i] {
			return false
		}
	}
	return true
}

func (p *blockPass) compareArrays(ctx context.Context, rule int) error {
	a, b := p.feeds[reference], p.feeds[candidate]
	w := &arrayWorker{tally: p.tally, rule: rule, at: a.path.String(), order: p.order}
	if rule != measure.NoRule {
		place := p.plan.Rules[rule].Place
		w.strict = place.Every == "" && !place.Optional
	}
	var lengths [2]int64
	if first, second := a.current.Array, b.current.Array; first != nil && second != nil && first.Len == second.Len {
		if err := p.compareAtRandom(ctx, w, [2]*format.Array{first, second}); err != nil {
			return err
		}
		first.Taken, second.Taken, lengths = true, true, [2]int64{first.Len, first.Len}
	}
	var tail [2]string
	for {
		if err := cmp.Or(a.fill(), b.fill()); err != nil {
			return err
		}
		if !a.inArray && !b.inArray {
			break
		}
		if n := min(a.block.Len(), b.block.Len()); n > 0 {
			w.compare(a.take(n), b.take(n), lengths[reference])
			lengths[reference], lengths[candidate] = lengths[reference]+int64(n), lengths[candidate]+int64(n)
			continue
		}
		for side, f := range p.feeds {
			if block := f.take(f.block.Len()); block.Len() > 0 {
				tail[side] = cmp.Or(tail[side], string(block.AppendElement(nil, 0, false)))
				w.alone(side, block)
				lengths[side] += int64(block.Len())
			}
		}
	}
	return p.finishArrays(w, lengths, tail)
}

// compareAtRandom shares the blocks out among workers, each of which reads its own.
func (p *blockPass) compareAtRandom(ctx context.Context, all *arrayWorker, arrays [2]*format.Array) error {
	var next atomic.Int64
	var mu sync.Mutex
	model := *all
	model.tally = all.tally.Fork()
	return shareOut(ctx, func(ctx context.Context, recruit func()) error {
		w := model
		w.tally = model.tally.Fork()
		rooms := roomPool.Get().(*[2]format.Room)
		defer roomPool.Put(rooms)
		if arrays[reference].Len > format.BlockLen {
			recruit()
		}
		for ctx.Err() == nil && !w.unsure {
			from := next.Add(format.BlockLen) - format.BlockLen
			n := min(format.BlockLen, arrays[reference].Len-from)
			if n <= 0 {
				break
			}
			var blocks [2]format.Block
			for side, array := range arrays {
				var err error
				blocks[side], err = array.Read(from, int(n), &rooms[side])
				if err != nil {
					return &sideError{p.feeds[side], err}
				}
			}
			w.compare(blocks[reference], blocks[candidate], from)
		}
		mu.Lock()
		defer mu.Unlock()
		all.join(&w)
		return nil
	})
}

var roomPool = sync.Pool{New: func() any { return new([2]format.Room) }}

// finishArrays writes the placeholder, which holds a number if the arrays do.
func (p *blockPass) finishArrays(w *arrayWorker, lengths [2]int64, tail [2]string) error {
	longest, shortest := max(lengths[0], lengths[1]), min(lengths[0], lengths[1])
	numbers := [2]int64{lengths[0] - w.missing[0], lengths[1] - w.missing[1]}
	named := w.rule != measure.NoRule && !p.plan.Rules[w.rule].IsEvery()
	// Whether a rule selects anything decides whether a side is valid, which one placeholder could not show for both.
	if w.unsure || w.rule != measure.NoRule && (numbers[0] == 0) != (numbers[1] == 0) || named && numbers[0] == 0 && longest > 0 {
		return errUnsure
	}
	if longest > shortest {
		message := fmt.Sprintf("the array has %s in the reference, and %d in the candidate", plural.Count(int(lengths[0]), "element"), lengths[1])
		w.unequal.add(w.place(shortest), message, tail)
	}
	p.unequal.join(&w.unequal)
	p.tally.Values += int(longest)
	p.order += longest
	placeholder := "[]"
	if w.rule != measure.NoRule && numbers[0] > 0 {
		placeholder, p.placeholders = "[0.0]", p.placeholders+1
		for side := range p.hidden {
			p.hidden[side][w.rule] += int(numbers[side]) - 1
		}
	}
	for _, f := range p.feeds {
		if _, err := io.WriteString(f.rest, placeholder); err != nil {
			return err
		}
	}
	return nil
}

func (p *blockPass) readRest(ctx context.Context, jobs [2]normal.Job, opened [2]*normal.Opened) (*Outcome, error) {
	o := &Outcome{Unequal: p.unequal.differences(), Omitted: p.unequal.count - len(p.unequal.first)}
	valid := true
	for side, f := range p.feeds {
		job := &jobs[side]
		job.Altered, job.Review = true, nil
		job.Source = normal.Source{Open: func() (io.ReadCloser, error) {
			return io.NopCloser(io.MultiReader(strings.NewReader(normal.ViewMarker), f.rest.Reader())), nil
		}}
		result, err := normal.Read(ctx, *job)
		if err != nil {
			return nil, &SideError{side, err}
		}
		opened[side].Stamp(result)
		o.Results[side], valid = result, valid && len(result.Faults) == 0
	}
	o.Rest = &jobs
	equal := o.Results[reference].Sum == o.Results[candidate].Sum
	if valid && (!equal || p.plan.HasTolerance() || p.unequal.count > 0) {
		rest, err := normal.Measure(ctx, jobs, o.Results, equal)
		if err != nil {
			return nil, err
		}
		o.Tally = p.tally
		if rest != nil {
			rest.Values -= p.placeholders
			o.Tally.Join(rest)
		}
	}
	for side, result := range o.Results {
		for i := range result.Tallies {
			result.Tallies[i].Masked += p.hidden[side][i]
			result.Tallies[i].Selected += p.hidden[side][i]
		}
	}
	return o, nil
}
