// Package controls shows that a comparison could have failed. It derives altered
// copies of the reference from the policy, and puts each through the comparison
// that gave the verdict.
//
// It finds the values that rules select by itself, and shares with the engine only
// the readers of formats. So a rule that the engine applies to the wrong value shows
// up as a control that misbehaves.
package controls

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/recheck/recheck/internal/comparison/engine"
)

// The outcomes of a control.
const (
	accepted      = "accepted"
	rejected      = "rejected"
	misbehaved    = "misbehaved"
	notApplicable = "not applicable"
)

// maxWorkers bounds memory, since each worker holds a member's payload.
const maxWorkers = 6

// Run adds the controls to a report whose verdict is Match, and makes the verdict
// Unproven if one misbehaves. progress may be nil.
func Run(ctx context.Context, session *engine.Session, report *engine.Report, progress func(engine.Progress)) error {
	e, err := survey(ctx, session, report)
	if err != nil {
		return err
	}
	p := &plan{evidence: e}
	p.inventory()
	p.content()
	p.bindings()
	p.varying()
	p.wholeFiles()
	p.pixels()
	p.agreement()
	p.order()
	p.unread()
	p.syntax()
	p.positives()
	groups, err := p.run(ctx, progress)
	if err != nil {
		return err
	}
	report.Controls = tally(groups, p.sampled, e.leavesValues())
	if slices.ContainsFunc(report.Controls.List, func(c engine.Control) bool { return c.Outcome == misbehaved }) {
		report.Verdict = engine.Unproven
	}
	return nil
}

// A plan is the controls to run, in groups that share what they load.
type plan struct {
	*evidence
	groups  []func(*controlGroup)
	sampled []string
}

func (p *plan) add(group func(*controlGroup)) { p.groups = append(p.groups, group) }

func (p *plan) run(ctx context.Context, progress func(engine.Progress)) ([]controlGroup, error) {
	groups := make([]controlGroup, len(p.groups))
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(min(runtime.GOMAXPROCS(0), maxWorkers))
	var mu sync.Mutex
	done := 0
	for i, group := range p.groups {
		workers.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			groups[i] = controlGroup{evidence: p.evidence}
			group(&groups[i])
			if progress != nil {
				mu.Lock()
				defer mu.Unlock()
				done++
				progress(engine.Progress{Stage: "controls", Done: done, Total: len(p.groups)})
			}
			return groups[i].err
		})
	}
	return groups, workers.Wait()
}

func tally(groups []controlGroup, sampled []string, leavesValues bool) *engine.Controls {
	all := &engine.Controls{Sampled: sampled}
	meaningTried := false
	for _, b := range groups {
		all.List = append(all.List, b.results...)
		all.Sampled = append(all.Sampled, b.sampled...)
		meaningTried = meaningTried || b.meaningTried
	}
	for _, control := range all.List {
		switch control.Outcome {
		case accepted:
			all.Positives++
		case rejected:
			all.Negatives++
		}
	}
	if !meaningTried {
		all.List = append(all.List, engine.Control{Label: "content: any change of meaning", Want: "reject", Outcome: misbehaved,
			Detail: "none could be made, since the policy leaves no content to compare"})
	} else if !leavesValues {
		all.List = append(all.List, engine.Control{Label: "content: any change of a value", Want: "reject", Outcome: misbehaved,
			Detail: "none could be made, since the policy leaves no number or string to compare"})
	}
	return all
}

// unread lists a rule's controls as not applicable where its file is too large.
func (p *plan) unread() {
	p.add(func(b *controlGroup) {
		for _, r := range p.rules {
			if r.unread != "" {
				b.record(engine.Control{Label: fmt.Sprintf("%s: the values in %s", r.name, r.unread), Want: "reject"}, errTooLarge)
			}
		}
	})
}
