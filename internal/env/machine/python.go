package machine

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/env/python"
	"github.com/recheck/recheck/internal/sandbox/process"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// choosePython sets {python} if the claim has a use for it, and returns the needs that it does not meet.
func (p *Provider) choosePython(ctx context.Context) (missing []string) {
	needs := p.Claim.Needs
	hasNeeds := needs.Python != "" || len(needs.Packages) > 0
	if !hasNeeds && !p.UsesPython {
		return nil
	}
	p.interpreter = cmp.Or(p.Python, "python3") // what cannot start, should the user ignore needs
	found, err := python.Find(ctx, p.Python)
	if err != nil {
		return []string{fmt.Sprintf("python (%v)", err)}
	}
	p.interpreter = found
	shell := &env.Shell{Env: p.probeEnvironment()}
	if !hasNeeds {
		// This is several times quicker than a script. The version is only for the record.
		said, _ := shell.Output(ctx, found, "-V")
		if version, ok := strings.CutPrefix(strings.TrimSpace(string(said)), "Python "); ok {
			p.version = version
		}
		return nil
	}
	facts, err := python.Ask(ctx, shell, found, needs.Packages)
	if err != nil {
		return []string{fmt.Sprintf("python (%v)", err)}
	}
	p.libraries, p.version, p.packages = facts.Libraries, facts.Version.String(), facts.Packages
	return facts.Unmet(needs, found, "; choose another with --python")
}

// probeEnvironment lacks the user's PYTHONPATH if the commands will. The manifest's own is
// not put in its place, since the probe is not confined.
func (p *Provider) probeEnvironment() []string {
	if _, replaced := p.Claim.Env["PYTHONPATH"]; replaced {
		return process.Unsetenv(os.Environ(), "PYTHONPATH")
	}
	return os.Environ()
}

// addThrowawayPython gives setup an environment over the chosen interpreter to install in.
func (p *Provider) addThrowawayPython(ctx context.Context, site env.Site, e *env.Environment) error {
	site.Status("making a Python environment")
	libraries, err := python.AddThrowaway(ctx, &env.Shell{Dir: site.Private}, filepath.Join(site.Scratch, "python"), e)
	switch {
	case err != nil && site.Mechanism.Confines():
		e.Notes = append(e.Notes, fmt.Sprintf("%s made no throwaway environment (%v), so setup cannot install packages", p.interpreter, err))
	case err != nil:
		return obstacle.New(fmt.Sprintf("%s made no throwaway environment for setup: %v", p.interpreter, err),
			"choose another with --python, or let setup install in this one with --sandbox=off")
	}
	p.libraries = append(p.libraries, libraries...)
	return nil
}
