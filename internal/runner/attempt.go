package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/recheck/recheck/claim"
)

// attempt is a step that has been run, ready to be held against any of the claim's expectations.
type attempt struct {
	Step
	search *search
	// broken is set if the step ended in a way that says nothing about the claim.
	broken *Failure
}

// sought lists the texts of every expectation, so that one pass over the output serves them all.
func (c *Claim) sought() []string {
	texts := slices.Concat(c.Expect.StdoutContains, c.Expect.StdoutLacks)
	for _, control := range c.Controls {
		texts = slices.Concat(texts, control.Expect.StdoutContains, control.Expect.StdoutLacks)
	}
	return texts
}

// soughtAnchored is sought for the texts that may reach the output's start or end.
func (c *Claim) soughtAnchored() []string {
	texts := c.Expect.StdoutAnchored
	for _, control := range c.Controls {
		texts = slices.Concat(texts, control.Expect.StdoutAnchored)
	}
	return texts
}

// misses lists how the step falls short of expect, the replay aside.
func (a *attempt) misses(expect claim.Expect) []string {
	if a.broken != nil {
		return []string{a.broken.Reason}
	}
	misses := []string{} // a list in JSON, even when empty
	if *a.ExitCode != expect.ExitCode {
		misses = append(misses, fmt.Sprintf("expected exit code %d, saw %d", expect.ExitCode, *a.ExitCode))
	}
	for _, text := range expect.StdoutContains {
		if !a.search.saw(text) {
			misses = append(misses, fmt.Sprintf("expected stdout to contain %q, but it does not", text))
		}
	}
	for _, text := range expect.StdoutAnchored {
		// One miss is enough for a text that stdout_contains holds without its anchors.
		missed := func(part string) bool {
			return !a.search.saw(part) && strings.Trim(part, "\n") == strings.Trim(text, "\n")
		}
		if !a.search.sawAnchored(text) && !slices.ContainsFunc(expect.StdoutContains, missed) {
			misses = append(misses, fmt.Sprintf("expected stdout to contain %q, with its start and end as line breaks, but it does not", text))
		}
	}
	for _, text := range expect.StdoutLacks {
		if a.search.saw(text) {
			misses = append(misses, fmt.Sprintf("expected stdout to lack %q, but it is there", text))
		}
	}
	return misses
}

func (a *attempt) meets(expect claim.Expect) bool { return len(a.misses(expect)) == 0 }

// hold records the misses against expect, and reports whether there are none.
func (a *attempt) hold(expect claim.Expect) bool {
	a.Misses = a.misses(expect)
	return len(a.Misses) == 0
}

func (s *session) runSetup(ctx context.Context) error {
	for i, command := range s.claim.Setup {
		s.status(fmt.Sprintf("setup %d of %d", i+1, len(s.claim.Setup)))
		a, err := s.step(ctx, setupStep, command)
		if err != nil {
			return err
		}
		s.result.Setup = append(s.result.Setup, &a.Step)
		if a.hold(claim.Expect{}) {
			continue
		}
		failure := &Failure{Unverifiable, fmt.Sprintf("setup step %d (%s) failed", i+1, strings.Join(command, " ")),
			"the claim itself was not run; mend what the setup's output names"}
		if a.broken != nil {
			failure.Next = a.broken.Next
		}
		return failure
	}
	return nil
}

func (s *session) runCommand(ctx context.Context) (err error) {
	s.status("running the command")
	s.main, err = s.step(ctx, commandStep, s.claim.Command)
	if err != nil {
		return err
	}
	s.result.Main = &s.main.Step
	switch {
	case s.main.hold(s.claim.Expect):
		return nil
	case s.main.broken != nil:
		return &Failure{Unverifiable, "the command " + s.main.broken.Reason, s.main.broken.Next}
	}
	drift := &Failure{Drift, "the command missed expect", "-v shows more of its output, and --keep DIR saves its files"}
	if excused := s.excuseDrift(drift); excused != nil {
		return excused
	}
	if relayed := s.main.relayedEnd(); relayed != nil && *s.main.ExitCode != s.claim.Expect.ExitCode {
		return relayed
	}
	return drift
}
