package runner

import (
	"context"
	"errors"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/runner/verdict"
)

// Ask runs another command where the claim's would run, with its tools and in its sandbox, and returns what that printed.
func (p *PreparedClaim) Ask(ctx context.Context, command []string) (string, error) {
	step, err := p.run.executor.run(ctx, verdict.ControlStep, command)
	if err != nil {
		return "", err
	}
	switch judged := verdict.JudgeStep(&p.run.seen, verdict.ControlStep, step, claim.Expect{}); {
	case judged.Obstacle != nil:
		return "", judged.Obstacle
	case len(judged.Misses) > 0:
		return "", errors.New(judged.Misses[0])
	}
	return step.Stdout, nil
}
