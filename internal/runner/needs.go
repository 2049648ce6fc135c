package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// checkNeeds names all that the claim needs and cannot get: in the error or, if the user ignores needs, in a note.
func checkNeeds(ctx context.Context, c *Claim, provider env.Provider, ignore bool) (notes []string, err error) {
	var missing []string
	if needed := c.Needs.OS; len(needed) > 0 && !slices.Contains(needed, thisOS()) {
		missing = append(missing, fmt.Sprintf("os %s (this is %s)", strings.Join(needed, " or "), thisOS()))
	}
	notes, err = reportMissing(append(missing, provider.Missing(ctx)...), ignore)
	return notes, cmp.Or(err, ctx.Err())
}

func reportMissing(missing []string, ignore bool) (notes []string, err error) {
	reason := "needs " + strings.Join(missing, "; ")
	switch {
	case len(missing) == 0:
		return nil, nil
	case ignore:
		return []string{"run with --ignore-needs, though it " + reason}, nil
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
