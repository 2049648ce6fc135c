// Package compare answers one question: is a fresh run the same evidence as a
// reviewed one?
//
//	MATCH = valid(reference) and valid(candidate) and normal(reference) = normal(candidate)
//
// Each side is checked against the policy alone; then what the policy names is
// masked, and all else is compared. Nothing that was unreadable counts as equal.
package compare

import (
	"context"
	"time"

	"github.com/recheck/recheck/internal/comparison/controls"
	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/policy"
)

// Options tune a comparison. The zero value takes the default limits.
type Options struct {
	Limits Limits
	// Controls also puts altered copies of the reference through the comparison
	// if the sides match. If one misbehaves the verdict is Unproven.
	Controls bool
	// Progress, if set, is called as the work advances, by one goroutine at a time.
	Progress func(Progress)
}

// Run holds the candidate against the reference. Without a policy, only layout
// may differ. An error means that the sides could not be compared: the policy is
// wrong, a root or an @ member was not given, a file could not be read, or a limit
// was passed (see [LimitError]). Bad evidence is not an error but the verdict Invalid.
//
// Run returns within about a second once ctx is done. If a decoder is then still in a step that
// cannot be interrupted, that step ends in the background, and its result is dropped.
func Run(ctx context.Context, reference, candidate Side, p *policy.Policy, options Options) (*Report, error) {
	const grace = time.Second
	if progress := options.Progress; progress != nil {
		options.Progress = func(p Progress) {
			if ctx.Err() == nil {
				progress(p)
			}
		}
	}
	var report *Report
	ended := make(chan error, 1)
	go func() {
		var err error
		report, err = run(ctx, reference, candidate, p, options)
		ended <- err
	}()
	select {
	case err := <-ended:
		return report, err
	case <-ctx.Done():
	}
	select {
	case err := <-ended:
		return report, err
	case <-time.After(grace):
		return nil, ctx.Err()
	}
}

func run(ctx context.Context, reference, candidate Side, p *policy.Policy, options Options) (*Report, error) {
	session, err := engine.NewSession(reference, p, engine.Options{
		Limits:   options.Limits,
		Progress: options.Progress,
		Reuse:    options.Controls,
	})
	if err != nil {
		return nil, err
	}
	defer session.Close()
	report, err := session.Compare(ctx, candidate)
	if err != nil || !options.Controls || report.Verdict != Match {
		return report, err
	}
	if err := controls.Run(ctx, session, report, options.Progress); err != nil {
		return nil, err
	}
	return report, nil
}
