package runner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/env/machine"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// providerFor chooses where a claim's tools come from.
func (r *Runner) providerFor(c *Claim) env.Provider {
	return &machine.Provider{
		Claim: c.Manifest, Clone: c.Clone, Python: r.Python,
		UsesPython: c.uses(claimpath.Python), InstallInPlace: r.Sandbox.Mode == sandbox.Off,
	}
}

// checkNeeds names all that the claim needs and cannot get: in the error or, if the user ignores needs, in a note.
func checkNeeds(ctx context.Context, c *Claim, provider env.Provider, ignore bool) (notes []string, err error) {
	var missing []string
	if needed := c.Needs.OS; len(needed) > 0 && !slices.Contains(needed, thisOS()) {
		missing = append(missing, fmt.Sprintf("os %s (this is %s)", strings.Join(needed, " or "), thisOS()))
	}
	missing = append(missing, provider.Missing(ctx)...)
	reason := "needs " + strings.Join(missing, "; ")
	switch {
	case len(missing) == 0:
		return nil, ctx.Err()
	case ignore:
		return []string{"run with --ignore-needs, though it " + reason}, ctx.Err()
	}
	return nil, obstacle.New(reason, "provide what is missing, or try anyway with --ignore-needs")
}

func thisOS() string {
	if runtime.GOOS == "darwin" {
		return "macos"
	}
	return runtime.GOOS
}

// lacksGPU reports whether the claim needs a GPU and this machine plainly has none.
// It excuses a miss, and never stops a run, since there are devices that it does not know.
func lacksGPU(c *Claim) bool {
	if runtime.GOOS != "linux" || !strings.HasPrefix(c.Needs.Hardware, "gpu") {
		return false
	}
	for _, pattern := range []string{"/dev/nvidia*", "/dev/kfd", "/dev/dxg", "/dev/dri/renderD*", "/dev/accel*"} {
		if devices, _ := filepath.Glob(pattern); len(devices) > 0 {
			return false
		}
	}
	return os.Getenv("CUDA_VISIBLE_DEVICES") == "" && os.Getenv("SLURM_JOB_GPUS") == ""
}
