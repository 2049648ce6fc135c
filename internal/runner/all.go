package runner

import "context"

// Observer hears of claims as they are rechecked.
type Observer interface {
	// Started returns where to send the claim's status, and what to call when it is over.
	// It may be called concurrently.
	Started(c *Claim) (status func(string), done func())
	// Finished is called for one result at a time, in the order of the claims.
	Finished(r *Result)
}

// CheckFunc rechecks one claim, as Runner.Check does.
type CheckFunc func(ctx context.Context, c *Claim, status func(string)) *Result

// All rechecks claims, at most jobs at a time, and returns the results in their order.
// Once ctx ends it starts no more, and leaves out those that it did not start.
func All(ctx context.Context, claims []*Claim, jobs int, check CheckFunc, observer Observer) []*Result {
	pending := make(chan chan *Result, len(claims))
	go func() {
		defer close(pending)
		slots := make(chan struct{}, jobs)
		for _, c := range claims {
			slots <- struct{}{}
			if ctx.Err() != nil {
				return
			}
			outcome := make(chan *Result, 1)
			pending <- outcome
			go func() {
				status, done := observer.Started(c)
				result := check(ctx, c, status)
				done()
				outcome <- result
				<-slots
			}()
		}
	}()

	results := make([]*Result, 0, len(claims))
	for outcome := range pending {
		result := <-outcome
		observer.Finished(result)
		results = append(results, result)
	}
	return results
}
