package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/runner"
)

const claimsHelp = `A CLAIM is a manifest's path, a folder of manifests, or an id. The default is
recheck/*.json at the top of the enclosing clone.`

// selectionOptions choose among the claims that the arguments name.
type selectionOptions struct {
	// offline forbids fetching a URL.
	offline  bool
	hardware string
	ci       bool
}

func (o *selectionOptions) register(cmd *cobra.Command) {
	classes := claim.HardwareClasses()
	cmd.Flags().StringVar(&o.hardware, "hardware", "", "keep only claims of this `class`: "+strings.Join(classes, ", "))
	cmd.Flags().BoolVar(&o.ci, "ci", false, `skip claims marked "ci": false`)
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("hardware", cobra.FixedCompletions(classes, cobra.ShellCompDirectiveNoFileComp))
}

// selection is the claims to take, and those passed over with a reason.
type selection struct {
	claims  []*runner.Claim
	skipped []skippedClaim
	// origin is set if they came from a URL, and must be closed.
	origin *runner.Origin
}

type skippedClaim struct{ id, reason string }

func (s *selection) paths() []string {
	paths := make([]string, len(s.claims))
	for i, c := range s.claims {
		paths[i] = c.Path
	}
	return paths
}

// skip passes over each claim for which why gives a reason.
func (s *selection) skip(why func(*runner.Claim) string) {
	s.claims = slices.DeleteFunc(s.claims, func(c *runner.Claim) bool {
		reason := why(c)
		if reason != "" {
			s.skipped = append(s.skipped, skippedClaim{c.ID, reason})
		}
		return reason != ""
	})
}

func (o *selectionOptions) choose(ctx context.Context, console *report.Console, names []string) (*selection, error) {
	if classes := claim.HardwareClasses(); o.hardware != "" && !slices.Contains(classes, o.hardware) {
		return nil, fmt.Errorf("--hardware %q is not one of %s", o.hardware, strings.Join(classes, ", "))
	}
	claims, origin, err := findClaims(ctx, console, names, o.offline)
	if err != nil {
		return nil, err
	}
	chosen := &selection{origin: origin, claims: slices.DeleteFunc(claims, func(c *runner.Claim) bool {
		return o.hardware != "" && c.Needs.Hardware != o.hardware
	})}
	if o.ci {
		chosen.skip(func(c *runner.Claim) string {
			if c.CI {
				return ""
			}
			return c.CISkipReason
		})
	}
	return chosen, nil
}
