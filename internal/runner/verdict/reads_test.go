package verdict

import (
	"strings"
	"testing"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/sandbox/trace"
)

func TestALostTraceCountsAgainstAControl(t *testing.T) {
	step := func(used bool, lost string) *Step {
		return &Step{Files: &trace.Files{Incomplete: lost}, Opened: Opened{Mutated: map[string]bool{"data": used}}}
	}
	for name, c := range map[string]struct {
		setup         []*Step
		main, control *Step
		want          string
	}{
		"both read it":         {nil, step(true, ""), step(true, ""), ""},
		"setup read it":        {[]*Step{step(true, "")}, step(false, ""), step(true, ""), ""},
		"neither read it":      {nil, step(false, ""), step(false, ""), ""},
		"only the control":     {nil, step(false, ""), step(true, ""), "never did"},
		"the main run's lost":  {nil, step(false, "full"), step(true, ""), "was lost"},
		"the control's lost":   {nil, step(false, ""), step(false, "full"), "was lost"},
		"seen before the loss": {nil, step(true, "full"), step(true, "full"), ""},
		"nothing is traced":    {nil, step(false, "never"), step(false, "never"), ""},
	} {
		control := &Control{Declared: claim.Control{Mutate: &claim.Mutation{File: "data"}}, Changed: c.control}
		got := unfairReads(&Observations{Setup: c.setup, Command: c.main}, control)
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestALostTraceKeepsOnlyAClaimWithReadsFromPassing(t *testing.T) {
	o := &Observations{
		Claim:   &claim.Manifest{},
		Command: &Step{Files: &trace.Files{Incomplete: "the queue was full"}}, PinsRechecked: true, Stored: &Stored{},
	}
	if d := Decide(o); d.Verdict != Match {
		t.Errorf("without reads: got %+v", d)
	}
	o.Claim.Reads = []string{}
	if d := Decide(o); trace.Supported && (d.Verdict != Unverifiable || !strings.Contains(d.Reason, "the queue was full")) {
		t.Errorf("with reads: got %+v", d)
	}
}
